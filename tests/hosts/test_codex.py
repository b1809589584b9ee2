"""The real Codex, whose memory a second agent generates in the background."""

import json

from drivers import wait_until
from support import LESSON, log, sentence, token

HOST = "codex"
FACTS = [sentence(number) for number in range(8)]


def test_its_memory_writer_may_rewrite_but_not_save_a_secret_and_recover_reaches_the_prompt(host, model):
    host.know(FACTS)
    host.memory.write({host.note: LESSON})
    host.guard()

    def holding_the_main_turn(request):
        if not host.is_memory_writer(request):
            wait_until(lambda: model.requests[2:])
        return host.is_memory_writer(request)

    calls = [*host.overwrite(f"v1\n- {LESSON}"), *host.overwrite(f"Key: {token()}", "memories/MEMORY.md")]
    model.follow(calls, when=holding_the_main_turn)
    host.talk()
    assert "Guardian" not in model.heard(1)
    assert "stopped this write" in model.heard(2)
    assert FACTS[0] not in host.prompt()
    host.owner.guardian("recover", "--lost", host.loaded, "--yes")
    prompt = host.prompt()
    assert [fact for fact in (LESSON, *FACTS) if fact not in prompt] == []


def test_a_patch_from_a_model_that_calls_its_tools_in_code_is_stopped_too(host):
    host.know(FACTS)
    host.guard()
    host.user.write({host.settings: host.own_settings().replace("gpt-5.5", "gpt-6-sol")})
    ((_, patch),) = host.overwrite(LESSON)
    model = host.session(("exec", f"text(await tools.apply_patch({json.dumps(patch)}))"))
    assert "stopped this write" in model.heard(1)
    assert FACTS[0] in host.memory.read(host.loaded)


def test_not_loaded_equals_the_hosts_cut_and_fix_leaves_the_summary_to_the_host(host):
    facts = [sentence(number) for number in range(250)]
    host.know(facts)
    before = host.memory.write({"memories/kiln.md": log("K")}).read(host.loaded)
    host.owner.guardian("fix", "--yes", code=None)
    assert host.memory.read(host.loaded) == before
    found, prompt = {one.path: one for one in host.memory.findings("not-loaded")}, host.prompt()
    cut = [line for line, fact in enumerate(facts, 2) if fact not in prompt]
    assert (cut[0], cut[-1]) == (found[host.loaded].line, found[host.loaded].end_line)
    assert "memories/kiln.md" in found
    assert "kiln.md" not in prompt
