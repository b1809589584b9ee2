import json
import re
import shlex
import sys

import pytest
from support import LOG, Workspace, log, sentence, token

LOCAL = ".claude/settings.local.json"


@pytest.fixture
def memory(ws, home):
    folder = home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(ws.root)) / "memory"
    return Workspace(folder).write({"MEMORY.md": "- [A](a.md)\n", "a.md": log("A", "B")})


def send(ws, event, tool=None, path=None, **tool_input):
    """The hook's output, for a payload of the shape that Claude Code 2.1 sends."""
    payload = {"session_id": "1", "transcript_path": "t.jsonl", "cwd": str(ws.root), "hook_event_name": event}
    if tool:
        named = {"file_path": str(path)} if path else {}
        payload |= {
            "permission_mode": "default",
            "tool_name": tool,
            "tool_input": named | tool_input,
            "tool_use_id": "toolu_1",
        }
    else:
        payload |= {"source": "startup"} if event == "SessionStart" else {"tool_calls": []}
    done = ws.guardian("hook", "agent", stdin=json.dumps(payload))
    assert done.stderr == ""
    return done.stdout


def answer(*arguments, **tool_input):
    return json.loads(send(*arguments, **tool_input) or "{}").get("hookSpecificOutput", {})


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
    said = answer(ws, "PostToolUse", "Write", memory / path)
    assert (
        said["hookEventName"],
        rule in said["additionalContext"],
        token() in said["additionalContext"],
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
    before = ws.write({LOCAL: json.dumps(mine)}).files()
    assert "hook agent" in ws.guardian("init", "--agent", "claude-code", stdin="n\n", code=2).stdout
    assert ws.files() == before
    for _ in range(2):
        ws.guardian("init", "--agent", "claude-code", "--yes")
    merged = json.loads(ws.read(LOCAL))
    assert (merged["model"], len(merged["hooks"]["SessionStart"])) == ("x", 1)
    assert merged["hooks"]["PostToolUse"][:-1] == mine["hooks"]["PostToolUse"]
    assert not any(
        word in str(merged["permissions"]) for word in ("guardian *", "--to", "--accept", "promote *")
    )
    assert ws.git("check-ignore", LOCAL) == LOCAL
    assert "name: memory-guardian" in ws.read(".claude/skills/memory-guardian/SKILL.md")


def test_broken_settings_are_left_alone(ws):
    before = ws.write({LOCAL: "{,}"}).files()
    assert "line 1" in ws.guardian("init", "--agent", "claude-code", "--yes", code=2).stderr
    assert ws.files() == before


def test_init_finds_openclaws_new_workspace_from_home_and_takes_a_snapshot(home):
    workspace = Workspace(home / ".openclaw/workspace").write({"SOUL.md": log("S")})
    assert "openclaw plugins install" in Workspace(home).guardian("init", "--agent", "openclaw").stdout
    assert "guardian check" in workspace.read("skills/memory-guardian/SKILL.md")
    assert ((home / ".openclaw/guardian-plugin/index.js").exists(), (home / "memory").exists()) == (
        True,
        False,
    )
    assert workspace.write({"SOUL.md": ""}).places("lost-content") == [("SOUL.md", None)]


def test_outside_git_a_loss_stays_reported_until_it_is_accepted(ws, memory):
    send(ws, "SessionStart")
    send(ws, "PostToolUse", "Write", memory.write({"a.md": log("C")}) / "a.md")
    assert "lost-content" in send(ws, "SessionStart")
    ws.guardian("check", code=1)
    ws.guardian("snapshot")
    assert send(ws, "SessionStart") == ""


def test_a_write_over_a_log_keeps_both_texts_and_two_hooks_say_so_once(ws):
    ws.commit({LOG: log("A")})
    first, second = (answer(ws, "PreToolUse", "Write", ws / LOG, content=log("B")) for _ in range(2))
    assert (
        first["updatedInput"]
        == second["updatedInput"]
        == {"file_path": str(ws / LOG), "content": log("A", "B")}
    )
    assert ("both" in first["additionalContext"], "additionalContext" in second) == (True, False)
    assert "permissionDecision" not in first


@pytest.mark.parametrize(
    ("tool", "call", "result"),
    [
        ("Write", {"content": log("C")}, log("C")),
        ("Edit", {"old_string": log("A", "B")[6:], "new_string": ""}, "# Log\n"),
        (
            "Edit",
            {"old_string": "# Log", "new_string": f"# Log\n{token()}"},
            f"# Log\n{token()}{log('A', 'B')[5:]}",
        ),
    ],
    ids=["overwrite", "edit", "secret"],
)
def test_a_damaging_write_is_refused_once_and_then_goes_through_in_silence(ws, memory, tool, call, result):
    refusal = answer(ws, "PreToolUse", tool, memory / "a.md", **call)
    assert (refusal["permissionDecision"], token() in str(refusal)) == ("deny", False)
    assert send(ws, "PreToolUse", tool, memory / "a.md", **call) == ""
    memory.write({"a.md": result})
    assert send(ws, "PostToolBatch") == ""
    assert "Section A" in ws.guardian("search", "--lost", sentence(("A", 0))).stdout + result


def test_appends_and_corrections_pass_in_silence(ws, memory):
    assert send(ws, "PreToolUse", "Write", memory / "a.md", content=log("A", "B", "C")) == ""
    assert (
        send(ws, "PreToolUse", "Edit", memory / "a.md", old_string=sentence(("A", 1)), new_string="Other")
        == ""
    )


def test_a_loss_by_a_command_is_told_once_whatever_snapshot_came_between(ws):
    ws.commit({"SOUL.md": "", "MEMORY.md": ""})
    send(ws.write({"memory/日記.md": log("A")}), "SessionStart")
    ws.write({"memory/日記.md": "", LOG: "x\n"}).guardian("snapshot")
    told = answer(ws, "PostToolBatch")["additionalContext"]
    assert (send(ws, "PostToolBatch"), ws.places("lost-content")) == ("", [("memory/日記.md", None)])
    ws.guardian(*shlex.split(re.search("Bring it back: guardian (.*)", told)[1]), "--yes")
    assert (ws.read("memory/日記.md"), send(ws, "PostToolBatch"), ws.places("lost-content")) == (
        log("A"),
        "",
        [],
    )


def test_a_switch_of_branches_and_guardians_own_writes_are_no_news(ws):
    ws.commit({LOG: log("A"), "memory/2026-01-01.md": log("Old")})
    ws.git("branch", "old")
    ws.commit({LOG: log("A", "B", "C")})
    send(ws, "SessionStart")
    ws.git("checkout", "-q", "old")
    ws.write({LOG: log("A", "D")}).guardian("promote", "--yes", "--delete")
    assert send(ws, "PostToolBatch") == ""


def test_a_subagents_first_overwrite_is_caught_even_by_the_released_settings(ws, home):
    note = Workspace(home / ".claude/agent-memory/helper").write({"MEMORY.md": log("B")}) / "MEMORY.md"
    payload = {"hook_event_name": "PostToolUse", "cwd": str(ws.root), "tool_name": "Write"}
    payload |= {"tool_input": {"file_path": str(note)}, "tool_response": {"originalFile": log("A")}}
    assert "lost-content" in ws.guardian("hook", "agent", stdin=json.dumps(payload)).stdout


def test_with_nothing_changed_a_batch_loads_almost_nothing_and_new_memory_is_noticed(ws):
    send(ws, "SessionStart")
    send(ws.write({".claude/agent-memory/new/MEMORY.md": log("A")}), "PostToolBatch")
    payload = json.dumps({"hook_event_name": "PostToolBatch", "cwd": str(ws.root)})
    imports = ws.run(
        [sys.executable, "-X", "importtime", "-m", "memory_guardian", "hook", "agent"], stdin=payload
    )
    assert not re.search(r"\| +(git|dataclasses)$", imports.stderr, re.MULTILINE)
    assert "lost-content" in send(ws.write({".claude/agent-memory/new/MEMORY.md": ""}), "PostToolBatch")


def test_openclaws_flush_appends_so_its_text_is_left_as_it_is_and_only_a_secret_stops_it(hooked):
    def flush(text):
        payload = {"hook_event_name": "PreToolUse", "session_id": "internal-session-effects-1", "cwd": "."}
        payload |= {"tool_name": "Write", "tool_input": {"file_path": LOG, "content": text}}
        return hooked.guardian("hook", "agent", stdin=json.dumps(payload)).stdout

    assert flush(f"- {sentence(1)}\n") == ""
    assert "deny" in flush(f"- Key: {token()}\n")
