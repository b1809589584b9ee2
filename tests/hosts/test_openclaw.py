"""The real OpenClaw, driven by a scripted model. A turn takes a minute or more, so one holds every step."""

import json
import re
import shlex
import uuid

from model import ScriptedModel
from support import LOG, Workspace, log

OFFLINE = dict.fromkeys(("OPENCLAW_NO_AUTO_UPDATE", "DO_NOT_TRACK", "OPENCLAW_DISABLE_BONJOUR"), "1")


def settings(url):
    provider = {"baseUrl": url, "apiKey": "dummy", "api": "anthropic-messages"}
    provider["models"] = [{"id": "m", "name": "m", "contextWindow": 200_000, "maxTokens": 8_000}]
    return {
        "update": {"checkOnStart": False},
        "agents": {"defaults": {"model": {"primary": "scripted/m"}}},
        "memory": {"search": {"provider": "none"}},
        "tools": {"toolSearch": False},
        "models": {"providers": {"scripted": provider}},
    }


def test_the_plugin_guards_writes_edits_and_commands_and_not_loaded_equals_the_hosts_cut(home):
    long = "".join(f"- entry{n}x {'y' * 90}\n" for n in range(300))
    ws = Workspace(home / ".openclaw/workspace").write(
        {"SOUL.md": "Be kind.\n", "MEMORY.md": long, LOG: log("A"), "memory/kiln.md": log("K")}
    )
    calls = [
        ("write", {"path": LOG, "content": log("B")}),
        ("write", {"path": "memory/kiln.md", "content": "- x\n"}),
        ("edit", {"path": "memory/kiln.md", "edits": [{"oldText": log("K")[6:], "newText": "- x\n"}]}),
        ("exec", {"command": "rm memory/kiln.md"}),
        ("exec", {"command": "true"}),
    ]
    with ScriptedModel(calls) as model:
        user = Workspace(home).write({".openclaw/openclaw.json": json.dumps(settings(model.url))})
        said = user.guardian("init", "--agent", "openclaw").stdout
        user.run(shlex.split(re.search(r"openclaw plugins install.*", said)[0]), env=OFFLINE)
        turn = [
            "--local",
            "--agent",
            "main",
            "--session-id",
            str(uuid.uuid4()),
            "--message",
            "hello",
            "--json",
        ]
        user.run(["openclaw", "agent", *turn], env=OFFLINE)
        model.shutdown()
    assert ws.read(LOG) == log("A", "B")
    expected = ("altered that write", "stopped this write", "stopped this write", "kiln.md: deleted")
    assert [text in model.heard(turn) for turn, text in enumerate(expected, 1)] == [True] * 4
    assert "Guardian" not in model.heard(5)
    assert "Agent hook: on" in ws.guardian("hook", "status").stdout
    (finding,) = ws.findings("not-loaded")
    cut = set(range(300)) - {int(number) for number in re.findall(r"entry(\d+)x y{90}", model.heard(0))}
    assert (min(cut) + 1, max(cut) + 1) == (finding.line, finding.end_line)
