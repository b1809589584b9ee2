import re

import pytest
from support import LOG, Workspace

LAYOUTS = [
    ("guardian", ["MEMORY.md", "memory/permanent/a.md"]),
    ("guardian", ["memory/MEMORY.md", "memory/sessions/a.md"]),
    ("guardian", ["MEMORY.md", "sessions/session_2026-03-19_a.md"]),
    ("openclaw", [LOG]),
    ("openclaw", ["MEMORY.md", "SOUL.md"]),
    ("openclaw", [LOG, "memory/permanent/a.md"]),
    ("claude-code", [".claude/memory/MEMORY.md", ".claude/memory/a.md"]),
    ("claude-code", [".claude/agent-memory/reviewer/MEMORY.md"]),
    ("claude-code", ["MEMORY.md", "a.md"]),
    ("aget", [".aget/version.json", "sessions/a.md", "permanent/a.md"]),
    ("aget", ["sessions/SESSION_2026-03-19_a.md"]),
    ("maenifold", ["memory/thinking/sequential/a.md"]),
    ("serena", [".serena/memories/a.md"]),
    ("cline", ["memory-bank/progress.md"]),
    ("notes", [".obsidian/app.json", "a.md"]),
]


@pytest.mark.parametrize(("layout", "paths"), LAYOUTS)
def test_layout_is_detected_from_any_subfolder(ws, layout, paths):
    ws.write(dict.fromkeys(paths, "# Note\n"))
    at_root = ws.json("check")
    assert at_root["layout"] == layout
    assert ws.json("check", cwd=(ws / paths[-1]).parent) == at_root


def test_no_memory_is_exit_2_with_the_places_tried(ws):
    said = (
        ws.write({"README.md": "# Program\n", "docs/guide.md": "# Guide\n"}).guardian("check", code=2).stderr
    )
    assert "MEMORY.md" in said
    assert "guardian init" in said


def test_any_named_folder_of_markdown_is_notes(plain):
    plain.write({"vault/a.md": "[[b]]\n", "vault/b.md": "[[a]]\n"})
    assert plain.json("check", "vault")["layout"] == plain.json("-C", "vault", "check")["layout"] == "notes"


def test_several_memories_are_all_shown_and_one_can_be_chosen(ws):
    ws.write({".serena/memories/a.md": "a\n", "memory-bank/progress.md": "b\n"})
    assert [one["layout"] for one in ws.json("status")["memories"]] == ["serena", "cline"]
    assert len(ws.json("graph")["nodes"]) == 2
    ws.guardian("snapshot")
    assert len(ws.json("snapshot", "list")["snapshots"]) == 2
    assert ws.json("-C", "memory-bank", "check")["layout"] == "cline"


def test_a_code_projects_own_markdown_is_not_memory(ws):
    ws.write({"MEMORY.md": "# Memory\n", "package.json": "{}", "README.md": "r\n", "docs/guide.md": "g\n"})
    assert ws.json("check")["totals"]["files"] == 1


def test_claude_code_memory_is_found_from_its_project_and_its_worktrees(ws, home, tmp_path):
    memory = home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(ws.root)) / "memory"
    Workspace(memory).write({"MEMORY.md": "- [Gone](gone.md)\n"})
    ws.commit({"src/a.py": ""})
    ws.git("worktree", "add", "-q", tmp_path / "linked")
    for folder in ("src", tmp_path / "linked", memory):
        assert [(f["rule"], f["path"]) for f in ws.json("check", cwd=folder)["findings"]] == [
            ("dead-link", "MEMORY.md")
        ]


def test_claude_codes_setting_names_the_memory_folder(ws, home):
    Workspace(home / "elsewhere").write({"MEMORY.md": "# Memory\n"})
    ws.write({".claude/settings.local.json": '{"autoMemoryDirectory": "~/elsewhere"}'})
    assert ws.json("check")["root"] == str(home / "elsewhere")


def test_all_prints_one_line_for_each_memory_of_the_user(plain, home):
    Workspace(home).write(
        {
            ".claude/projects/-etc/memory/MEMORY.md": "# Fine\n",
            ".claude/projects/-usr/memory/MEMORY.md": "- [Gone](gone.md)\n",
            ".openclaw/workspace/MEMORY.md": "# Fine\n",
        }
    )
    lines = plain.guardian("check", "--all", code=1).stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [
        ["ok", "claude-code"],
        ["critical", "claude-code"],
        ["ok", "openclaw"],
    ]


def test_init_makes_a_clean_memory_and_a_second_run_changes_nothing(ws):
    ws.guardian("init")
    made = ws.files()
    assert {
        "MEMORY.md",
        ".guardian.yaml",
        "memory/sessions/.gitkeep",
        "memory/archive/.gitkeep",
    } <= made.keys()
    assert ws.json("check")["findings"] == []
    ws.guardian("init")
    assert ws.files() == made


@pytest.mark.parametrize(("layout", "paths"), LAYOUTS)
def test_init_keeps_every_existing_file_and_the_layout(ws, layout, paths):
    before = ws.write(dict.fromkeys(paths, "# Mine\n")).files()
    ws.guardian("init")
    assert before.items() <= ws.files().items()
    assert ws.json("check")["layout"] == layout


def test_demo_has_something_for_every_command(plain):
    plain.guardian("init", "--demo", ".")
    assert {finding.rule for finding in plain.findings()} == {"dead-link", "duplicate", "stale-session"}
    assert [event["still_missing"] for event in plain.json("recover")["events"]] == [True]
    assert "not empty" in plain.guardian("init", "--demo", ".", code=2).stderr


def test_a_mistyped_memory_folder_is_no_pass(plain):
    plain.write({".guardian.yaml": "paths: {memory: memroy}\n", "memory/2026-03-19.md": "x\n"})
    assert "memroy" in plain.guardian("check", code=2).stderr
