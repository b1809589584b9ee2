"""The real OpenClaw, driven by a scripted model. A turn takes a minute or more, so one holds every step."""

import json
import os
import re
import shlex
import signal
import subprocess
import time
import uuid
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from urllib.request import urlopen

from model import ScriptedModel
from support import LOG, Workspace, bullets, log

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
        install_plugin(user)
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


def install_plugin(user):
    said = user.guardian("init", "--agent", "openclaw").stdout
    user.run(shlex.split(re.search(r"openclaw plugins install.*", said)[0]), env=OFFLINE)


def wait_until(is_done, seconds=400):
    for _ in range(seconds):
        with suppress(OSError):
            if is_done():
                return
        time.sleep(1)
    raise TimeoutError


@contextmanager
def gateway(user, model):
    config = settings(model.url)
    config["models"]["catalogRefresh"] = {"enabled": False}
    config["gateway"] = {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "made-up"}}
    config["agents"]["defaults"]["compaction"] = {"memoryFlush": {"forceFlushTranscriptBytes": "1kb"}}
    install_plugin(user.write({".openclaw/openclaw.json": json.dumps(config)}))
    with subprocess.Popen(
        ["openclaw", "gateway", "run"],
        env=os.environ | OFFLINE,
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            wait_until(lambda: urlopen("http://127.0.0.1:18789/readyz", timeout=5))
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def send(user, message):
    params = {"sessionKey": "agent:main:main", "message": message, "idempotencyKey": str(uuid.uuid4())}
    call = ["gateway", "call", "chat.send", "--timeout", "200000", "--params", json.dumps(params)]
    user.run(["openclaw", *call], env=OFFLINE)


def is_flush(request):
    return [tool["name"] for tool in request["tools"]] == ["read", "write"]


def test_the_gateways_memory_flush_appends_to_the_log_once_and_in_silence(home):
    today, user = f"memory/{datetime.now(UTC):%Y-%m-%d}.md", Workspace(home)
    ws = Workspace(home / ".openclaw/workspace").write({"SOUL.md": "Be kind.\n", today: log("A", "B")})
    calls = [("write", {"path": today, "content": bullets("flushed", 3)})]
    with ScriptedModel(calls, when=is_flush) as model, gateway(user, model):
        send(user, bullets("A long first message", 40))
        wait_until(lambda: model.requests)
        send(user, "hello")
        wait_until(lambda: sum(map(is_flush, model.requests)) > 1)
        model.shutdown()
    assert ws.read(today) == log("A", "B") + bullets("flushed", 3)
    answered = [turn for turn, request in enumerate(model.requests) if is_flush(request)][1]
    assert model.heard(answered).strip() == f"Appended content to {today}."
