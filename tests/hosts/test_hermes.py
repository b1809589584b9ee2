"""The real Hermes, driven by a scripted model."""

from support import LESSON, sentence, token

HOST = "hermes"
FACTS = [sentence(number) for number in range(8)]


def test_file_tools_and_secrets_are_stopped_and_a_commands_damage_is_told_at_the_next_turn(host):
    host.know(FACTS)
    host.guard()
    file = str(host.memory / host.loaded)
    model = host.session(
        ("write_file", {"path": file, "content": LESSON}),
        ("patch", {"mode": "replace", "path": file, "old_string": host.text(FACTS), "new_string": "x"}),
        *host.add(f"The shop's key is {token()}"),
        ("terminal", {"command": f"cp /dev/null {file}"}),
    )
    assert ["stopped this write" in model.heard(turn) for turn in (1, 2, 3, 4)] == [True, True, True, False]
    assert "MEMORY.md: emptied" in host.prompt()


def test_one_stray_byte_turns_its_memory_off_until_fix(host):
    host.memory.write({host.loaded: host.text(FACTS).encode() + b" Caf\xe9."})
    assert FACTS[0] not in host.prompt()
    host.owner.guardian("fix", "--yes")
    assert FACTS[0] in host.prompt()
