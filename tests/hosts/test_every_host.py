"""What holds in each of the seven real hosts, driven by a scripted model."""

import json
import re
import shlex

import pytest
from drivers import DRIVERS
from support import LESSON, sentence

FACTS = [sentence(number) for number in range(8)]
OLD, NEW = "Parcels go out with Dovepost", "Parcels now go with Swiftline"
#: The hosts that cut or refuse past a cap, with a number of facts that passes it.
OVER_THE_CAP = {"claude-code": 220, "openclaw": 380, "hermes": 45}


def heard_after_calls(model):
    return "\n".join(model.heard(turn) for turn in range(1, len(model.requests)))


def but(*others):
    """Run a test for every host but these, whose own files test what they do instead."""
    return pytest.mark.parametrize("host", [name for name in DRIVERS if name not in others], indirect=True)


@but()
def test_memory_is_found_and_a_days_writing_passes_in_silence(host):
    host.know(FACTS)
    assert host.owner.json("check")["layout"] == host.layout
    host.guard()
    assert FACTS[0] in host.prompt()
    assert ("memory-guardian" in host.model.heard(0)) == bool(host.agent), "the skill is offered"
    assert "Guardian" not in heard_after_calls(host.session(*host.add(LESSON)))
    assert LESSON in host.owner.guardian("search", "backup").stdout
    assert host.memory.findings("lost-content") == []


@but("nanobot", "serena")
def test_an_overwrite_is_stopped_and_goes_through_when_the_agent_insists(host):
    host.know(FACTS)
    host.guard()
    calls = host.overwrite(LESSON)
    model = host.session(*calls, calls[-1])
    assert "stopped this write" in model.heard(len(calls))
    assert "Guardian" not in model.heard(len(calls) + 1)
    assert host.memory.read(host.loaded).strip() == LESSON


@but("codex")
def test_after_recover_audit_and_fix_the_prompt_holds_what_guardian_says(host):
    host.know([f"{OLD}, and the labels are in the top drawer.", *FACTS])
    host.owner.guardian("snapshot")
    host.know([f"{NEW} instead of Dovepost."])
    host.owner.guardian("recover", "--lost", "--yes")
    prompt = host.prompt()
    assert [fact for fact in (OLD, NEW, *FACTS) if fact not in prompt] == []

    audit = ("audit", host.loaded) if host.layout == "serena" else ("audit",)
    brief = host.owner.guardian(*audit, "--format", "brief").stdout
    old, new = (int(re.search(rf"(?m)^\[(\d+)\] .*{words}", brief)[1]) for words in (OLD, NEW))
    verdict = {"id": old, "verdict": "outdated", "words": OLD, "evidence": new, "quote": NEW}
    answer = {"review": re.search(r'"review": "(\w+)"', brief)[1], "wrong": [verdict]}
    host.owner.guardian(*audit, "--apply", "-", "--yes", stdin=json.dumps(answer))
    assert f"~~{OLD}~~, and the labels" in host.prompt()

    many = [
        f"2026-01-{1 + n // 20:02}: {sentence(('many', n))}"
        for n in range(OVER_THE_CAP.get(host.layout, 400))
    ]
    host.know(many)
    host.owner.guardian("snapshot")
    host.owner.guardian("fix", "--yes")
    prompt, kept = host.prompt(), host.memory.read(host.loaded)
    assert [line for line in kept.splitlines() if line not in prompt] == []
    assert many[-1] in kept
    assert (many[0] in kept) == (host.layout not in OVER_THE_CAP)


@but()
def test_the_printed_mcp_line_serves_the_hosts_memory_and_removal_leaves_the_host_as_it_was(host):
    host.know(FACTS)
    before = host.own_settings()
    host.add_server(host.guard())
    search, remember = (host.mcp_prefix + tool for tool in ("search", "remember"))
    model = host.session((search, {"query": FACTS[3]}), (remember, {"text": LESSON}))
    assert FACTS[3] in model.heard(1)
    assert "Remembered in" in model.heard(2)
    assert LESSON in host.memory.read(re.search(r"Remembered in (\S+\.md)", model.heard(2))[1])

    host.stop()
    said = host.owner.guardian("uninstall", "--all", "--yes").stdout
    for command in re.findall(r"openclaw plugins uninstall.*", said):
        host.user.run(shlex.split(command))
        host.owner.guardian("uninstall", "--all", "--yes")
    assert host.own_settings() == before
    assert "memory-guardian" not in host.prompt()
    assert host.mcp_prefix.rstrip("._") not in json.dumps(host.model.requests[0]["tools"])
