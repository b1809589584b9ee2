"""The real Claude Code, driven by a scripted model."""

import json
import re

import pytest
from model import ScriptedModel
from support import LESSON, PROJECT, Workspace, log

QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)
OFFLINE = dict.fromkeys(QUIET, "1") | {"ANTHROPIC_API_KEY": "dummy"}


@pytest.fixture
def memory(ws, home):
    ws.commit({"src/a.py": ""})
    folder = home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(ws.root)) / "memory"
    return Workspace(folder).write(
        {"MEMORY.md": "- [A](a.md)\n", "a.md": log("A", "B"), "2026-03-19.md": log("L")}
    )


def session(ws, *calls, cwd="", tools="Read,Write,Edit,Bash", options=()):
    with ScriptedModel(calls) as model:
        command = ["claude", "-p", "hello", "--permission-mode", "default", "--allowedTools", tools, *options]
        ws.run(command, cwd=cwd, env=OFFLINE | {"ANTHROPIC_BASE_URL": model.url})
        model.shutdown()
    return model


def overwrite(path, text):
    return ("Read", {"file_path": str(path)}), ("Write", {"file_path": str(path), "content": text})


def entries(text):
    return re.findall(r"(?m)^(?:> )?- (entry\d+x)", text)


def install_plugin(ws):
    ws.run(["claude", "plugin", "install", "memory-guardian", "--marketplace", PROJECT], env=OFFLINE)


@pytest.mark.parametrize("how", ["settings", "plugin", "both"])
def test_from_a_subfolder_an_overwritten_log_keeps_both_texts_and_the_model_is_told_once(ws, memory, how):
    if how != "plugin":
        ws.guardian("init", "--agent", "claude-code")
    if how != "settings":
        install_plugin(ws)
    model = session(ws, *overwrite(memory / "2026-03-19.md", log("M")), cwd="src")
    assert memory.read("2026-03-19.md") == log("L", "M")
    assert (model.heard(2).count("altered that write"), "memory-guardian" in model.heard(0)) == (1, True)


def test_an_overwritten_note_is_refused_once(ws, memory):
    ws.guardian("init", "--agent", "claude-code")
    read, write = overwrite(memory / "a.md", log("C"))
    model = session(ws, read, write, write)
    assert ("stopped this write" in model.heard(2), "Guardian" in model.heard(3)) == (True, False)
    assert memory.read("a.md") == log("C")


def test_damage_by_a_failing_shell_command_is_told_and_its_repair_needs_no_leave(ws, memory):
    ws.guardian("init", "--agent", "claude-code")
    told = session(ws, ("Bash", {"command": f"rm {memory / 'a.md'}; false"})).heard(1)
    repair = re.search(r"Bring it back: (.*)", told)[1]
    session(
        ws, ("Bash", {"command": f"{repair} --yes"}), ("Bash", {"command": "guardian snapshot"}), tools="Read"
    )
    assert memory.read("a.md") == log("A", "B")
    assert "manual" not in ws.guardian("snapshot", "list").stdout


@pytest.mark.parametrize(
    "index",
    [
        "".join(f"- entry{n}x\n" for n in range(300)),
        "".join(f"- entry{n}x {'y' * 190}\r\n" for n in range(150)),
        "---\nname: a\n---\n" + "".join(f"<!-- c -->\n\n- entry{n}x {'😀' * 90}\r\n" for n in range(150)),
        "".join(f"<!-- c -->- entry{n}x {'y' * 190}\n" for n in range(150)),
    ],
    ids=["lines", "crlf", "comments", "inline"],
)
def test_not_loaded_names_the_line_at_which_the_host_cuts(ws, memory, index):
    memory.write({"MEMORY.md": index})
    (finding,) = memory.findings("not-loaded")
    before_the_cut = "\n".join(index.splitlines()[: finding.line - 1]).replace("<!-- c -->", "")
    assert entries(session(ws).heard(0)) == entries(before_the_cut)


def test_the_mcp_server_remembers_and_finds(ws, memory):
    servers = json.dumps({"mcpServers": {"guardian": {"command": "guardian", "args": ["mcp"]}}})
    calls = ("mcp__guardian__remember", {"text": LESSON}), ("mcp__guardian__search", {"query": "backup"})
    model = session(ws, *calls, tools="mcp__guardian", options=["--mcp-config", servers])
    assert ("Remembered in" in model.heard(1), LESSON in model.heard(2)) == (True, True)
    assert "lessons.md" in memory.read("MEMORY.md")
