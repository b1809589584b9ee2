import json
import re
import sys

import pytest
from support import LOG, Workspace, log, token


@pytest.fixture
def memory(ws, home):
    folder = home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(ws.root)) / "memory"
    return Workspace(folder).write({"MEMORY.md": "- [A](a.md)\n", "a.md": log("A", "B")})


def send(ws, event, tool=None, path=None):
    payload = {"session_id": "1", "transcript_path": "t.jsonl", "cwd": str(ws.root), "hook_event_name": event}
    payload |= (
        {"tool_name": tool, "tool_input": {"file_path": str(path)}, "tool_response": {}}
        if tool
        else {"source": "startup"}
    )
    done = ws.guardian("hook", "agent", stdin=json.dumps(payload))
    assert done.stderr == ""
    return done.stdout


def test_session_start_snapshots_and_speaks_only_of_damage(ws, memory):
    assert send(ws, "SessionStart") == send(ws, "SessionStart") == ""
    assert len(ws.json("snapshot", "list")["snapshots"]) == 1
    memory.write({"a.md": None})
    assert "lost-content" in send(ws, "SessionStart")


@pytest.mark.parametrize(
    ("path", "text", "rule"),
    [
        ("a.md", log("C"), "lost-content"),
        ("b.md", token(), "secret"),
        ("MEMORY.md", "- [A](a.md)\n" * 201, "not-loaded"),
    ],
    ids=range(3),
)
def test_a_damaging_write_is_reported_once(ws, memory, path, text, rule):
    send(ws, "SessionStart")
    memory.write({path: text})
    answer = json.loads(send(ws, "PostToolUse", "Write", memory / path))["hookSpecificOutput"]
    assert (
        answer["hookEventName"],
        rule in answer["additionalContext"],
        token() in answer["additionalContext"],
    ) == ("PostToolUse", True, False)
    assert send(ws, "PostToolUse", "Edit", memory / path) == ""


def test_text_that_no_commit_ever_held_comes_back(ws):
    ws.commit({LOG: log("A")})
    for text in (log("A", "B", "C"), log("A", "D")):
        said = send(ws.write({LOG: text}), "PostToolUse", "Write", ws / LOG)
    assert "lost-content" in said
    ws.guardian("recover", "--lost", "--yes")
    assert ws.read(LOG) == log("A", "B", "C", "D")


def test_another_branchs_notes_are_not_lost(ws):
    ws.commit({LOG: log("A")})
    ws.git("checkout", "-qb", "side")
    ws.commit({LOG: log("A", "B", "C")})
    send(ws, "SessionStart")
    ws.git("checkout", "-q", "main")
    assert ws.json("recover")["events"] == []


def test_a_read_is_recorded_outside_the_notes(ws):
    ws.commit({"MEMORY.md": "[[a]]\n", "a.md": "x\n"}, date="2025-01-01")
    before = ws.state()
    send(ws, "PostToolUse", "Read", ws / "a.md")
    files = {file["path"]: (file["source"], file["weight"]) for file in ws.json("status")["decay"]["files"]}
    assert (files["a.md"], files["MEMORY.md"][0], ws.state()) == (("read", 1.0), "git", before)


@pytest.mark.parametrize(
    "stdin",
    [
        "",
        "{",
        "[]",
        "null",
        "[" * 100_000,
        '{"hook_event_name": "PostToolUse", "tool_input": 3}',
        '{"hook_event_name": "SessionStart", "cwd": "\\u0000"}',
    ],
    ids=range(7),
)
def test_it_never_fails(ws, stdin):
    assert ws.guardian("hook", "agent", stdin=stdin).stdout == ""


@pytest.mark.parametrize("path", ["code.py", "docs/guide.txt"])
def test_a_file_outside_memory_loads_almost_nothing(ws, path):
    ws.guardian("init")
    payload = json.dumps(
        {"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": {"file_path": str(ws / path)}}
    )
    imports = ws.run(
        [sys.executable, "-X", "importtime", "-m", "memory_guardian", "hook", "agent"], stdin=payload
    ).stderr
    assert "agent_gate" in imports
    assert not re.search(r"\| +(typer|yaml|git|dataclasses)$", imports, re.MULTILINE)


def test_init_merges_hooks_after_a_preview_and_only_once(ws):
    mine = {
        "model": "x",
        "hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]},
    }
    before = ws.write({".claude/settings.json": json.dumps(mine)}).files()
    assert "hook agent" in ws.guardian("init", "--agent", "claude-code", stdin="n\n", code=2).stdout
    assert ws.files() == before
    for _ in range(2):
        ws.guardian("init", "--agent", "claude-code", "--yes")
    merged = json.loads(ws.read(".claude/settings.json"))
    assert (merged["model"], len(merged["hooks"]["SessionStart"])) == ("x", 1)
    assert merged["hooks"]["PostToolUse"][:-1] == mine["hooks"]["PostToolUse"]
    assert "name: memory-guardian" in ws.read(".claude/skills/memory-guardian/SKILL.md")


def test_broken_settings_are_left_alone(ws):
    before = ws.write({".claude/settings.json": "{,}"}).files()
    assert "line 1" in ws.guardian("init", "--agent", "claude-code", "--yes", code=2).stderr
    assert ws.files() == before


def test_init_teaches_openclaw(ws):
    ws.write({LOG: "x\n"}).guardian("init", "--agent", "openclaw")
    assert "guardian check" in ws.read("skills/memory-guardian/SKILL.md")


def test_outside_git_a_loss_stays_reported_until_it_is_accepted(ws, memory):
    send(ws, "SessionStart")
    send(ws, "PostToolUse", "Write", memory.write({"a.md": log("C")}) / "a.md")
    assert "lost-content" in send(ws, "SessionStart")
    ws.guardian("check", code=1)
    ws.guardian("snapshot")
    assert send(ws, "SessionStart") == ""
