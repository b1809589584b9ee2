"""The real Gemini CLI, driven by a scripted model."""

from support import LESSON, bullets, log

HOST = "gemini"


def test_its_memories_for_every_project_are_guarded_and_a_commands_damage_is_told(host):
    saved = host.user.write({".gemini/GEMINI.md": f"## Gemini Added Memories\n{bullets('g', 8)}"})
    host.memory.write({"MEMORY.md": "- [A](a.md)\n", "a.md": log("A")})
    host.guard()
    file = str(saved / ".gemini/GEMINI.md")
    edit = {"file_path": file, "instruction": "Shorten", "old_string": bullets("g", 8), "new_string": ""}
    model = host.session(
        ("replace", edit),
        *host.overwrite(LESSON, file),
        ("run_shell_command", {"command": f"rm {host.memory / 'a.md'}"}),
    )
    assert bullets("g", 7) in model.heard(0)
    assert "stopped this write" in model.heard(1)
    assert "stopped this write" in model.heard(2)
    assert "a.md: deleted" in model.heard(3)
