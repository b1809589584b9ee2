"""The real OpenClaw, through its gateway. That is slow to start, so each test holds many steps."""

import json
import re
import uuid
from datetime import UTC, datetime

from drivers import wait_until
from support import LOG, bullets, log

HOST = "openclaw"


def patch(body):
    return "apply_patch", {"input": f"*** Begin Patch\n{body}*** End Patch"}


def test_the_plugin_guards_writes_patches_and_commands_and_not_loaded_equals_the_hosts_cut(host):
    long = "".join(f"- entry{n}x {'y' * 90}\n" for n in range(300))
    notes = {f"memory/{name}.md": log(name, each=7) for name in ("kiln", "glaze", "clay")}
    ws = host.memory.write({"MEMORY.md": long, LOG: log("A"), **notes})
    host.guard()
    six_lines = "".join(f"-{line}\n" for line in bullets("glaze", 6).splitlines())
    edit = {"oldText": bullets("kiln", 7), "newText": "- x\n"}
    steps = [
        (("write", {"path": LOG, "content": log("B")}), "altered that write"),
        (("write", {"path": "memory/kiln.md", "content": "- x\n"}), "stopped this write"),
        (("edit", {"path": "memory/kiln.md", "edits": [edit]}), "stopped this write"),
        (patch(f"*** Update File: memory/glaze.md\n@@\n{six_lines}"), "stopped this write"),
        (patch("*** Delete File: memory/clay.md\n"), "stopped this write"),
        (patch("*** Update File: memory/kiln.md\n@@\n+- One more line.\n"), ""),
        (("exec", {"command": "rm memory/kiln.md"}), "kiln.md: deleted"),
        (("exec", {"command": "true"}), ""),
    ]
    model = host.session(*(call for call, _ in steps))
    for turn, (_, words) in enumerate(steps, 1):
        assert words in model.heard(turn) if words else "Guardian" not in model.heard(turn), turn
    assert ws.read(LOG) == log("A", "B")
    assert "Agent hook: on" in ws.guardian("hook", "status").stdout
    (finding,) = ws.findings("not-loaded")
    cut = set(range(300)) - {int(number) for number in re.findall(r"entry(\d+)x y{90}", model.heard(0))}
    assert (min(cut) + 1, max(cut) + 1) == (finding.line, finding.end_line)


def send(host, message):
    params = {"sessionKey": "agent:main:main", "message": message, "idempotencyKey": str(uuid.uuid4())}
    call = ["gateway", "call", "chat.send", "--timeout", "200000", "--params", json.dumps(params)]
    host.user.run(["openclaw", *call])


def is_flush(request):
    return [tool["name"] for tool in request["tools"]] == ["read", "write"]


def test_the_memory_flush_appends_to_the_log_once_and_in_silence(host, model):
    today = f"memory/{datetime.now(UTC):%Y-%m-%d}.md"
    ws = host.memory.write({today: log("A", "B")})
    host.set_defaults(compaction={"memoryFlush": {"forceFlushTranscriptBytes": "1kb"}})
    host.guard()
    host.start()
    model.follow([("write", {"path": today, "content": bullets("flushed", 3)})], when=is_flush)
    send(host, bullets("A long first message", 40))
    wait_until(lambda: model.every_request)
    send(host, "hello")
    wait_until(lambda: model.requests[1:])
    assert ws.read(today) == log("A", "B") + bullets("flushed", 3)
    assert model.heard(1).strip() == f"Appended content to {today}."


def test_a_heartbeat_tells_of_damage_and_a_plugin_that_outlives_the_package_is_quiet(host, model):
    ws = host.memory.write({"memory/kiln.md": log("K")})
    host.set_defaults(heartbeat={"every": "1m", "target": "none"})
    host.guard()
    ws.write({"memory/kiln.md": None})
    model.follow((), last_words="NO_REPLY")
    host.start()
    wait_until(lambda: model.requests)
    assert "kiln.md: deleted" in model.heard(0)

    host.stop()
    host.set_defaults(heartbeat={"every": "0m"})
    host.user.write({".openclaw/guardian-plugin/command.json": '["/gone/python"]'})
    assert "guardian" not in host.session(*host.overwrite(log("N"), "memory/new.md")).heard(1).lower()
    assert ws.read("memory/new.md") == log("N")
