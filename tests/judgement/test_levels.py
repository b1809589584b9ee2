"""Which findings are errors or warnings, and which are only notes."""

import pytest
from support import LOG, bullets, found, log, token

FACT = "- The staging database is backed up every night to the cold storage bucket.\n"
INDEX = "- [A](a.md)\n"


def levels(files, rule, layout="claude-code"):
    return {finding.path: finding.severity for finding in found(files, rule, layout=layout)}


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": FACT, "a.md": FACT},
        {"a.md": FACT + "- Restores are tried monthly.\n" + FACT},
        {"a.md": log("A") + log("A")},
    ],
    ids=["between notes", "statement", "passage"],
)
def test_a_duplicate_is_a_note(files):
    assert set(levels(files, "duplicate").values()) == {"note"}


def test_a_contradiction_is_a_note():
    files = {"a.md": "- The API listens on port 8080\n", "b.md": "- The API listens on port 9090\n"}
    assert levels(files, "contradiction") == {"b.md": "note"}


def test_an_orphan_is_a_warning_only_in_a_folder_that_the_index_covers():
    listed = {"MEMORY.md": "- [A](topics/a.md)\n", "topics/a.md": "A\n"}
    assert levels(listed | {"b.md": "B\n", "topics/c.md": "C\n", "pages/d.md": "D\n"}, "orphan") == {
        "b.md": "warning",
        "topics/c.md": "warning",
        "pages/d.md": "note",
    }


def test_an_orphan_is_a_note_where_the_host_searches_memory():
    files = {"MEMORY.md": FACT, "memory/kiln.md": "Kiln\n"}
    assert levels(files, "orphan", "openclaw") == {"memory/kiln.md": "note"}


def test_an_unindexed_note_is_a_warning_only_in_a_folder_that_the_index_covers():
    files = {"MEMORY.md": INDEX, "a.md": "A\n", "b.md": "[C](c.md), [D](pages/d.md)\n"}
    files |= {"c.md": "C\n", "pages/d.md": "D\n"}
    assert levels(files, "unindexed") == {"c.md": "warning", "pages/d.md": "note"}


@pytest.mark.parametrize("line", ["Read [the plan](plan.md).\n", "Read `memory/plan.md` first.\n"])
def test_a_dead_link_is_a_warning_only_in_the_main_file(line):
    assert levels({"MEMORY.md": line, "memory/kiln.md": line}, "dead-link", "openclaw") == {
        "MEMORY.md": "warning",
        "memory/kiln.md": "note",
    }


def test_a_link_to_a_note_that_moved_is_a_warning():
    files = {"MEMORY.md": INDEX, "a.md": "Read [the plan](plan.md).\n", "old/plan.md": "Plan\n"}
    assert levels(files, "dead-link") == {"a.md": "warning"}


@pytest.mark.parametrize(
    ("value", "level"),
    [
        ("admin123", "note"),
        ("MySecret2024!", "note"),
        ("admin83920174", "error"),
        ("Admin@Kiln24", "error"),
        ("test" + token("", 12), "error"),
    ],
)
def test_only_a_stock_password_is_a_note(value, level):
    assert levels({"a.md": f"- Password: {value}\n"}, "secret") == {"a.md": level}


def test_entries_between_horizontal_rules_are_not_garbled():
    entries = (f"---\nDate: 2026-03-0{day}\n\nLessons:\n- Fire slowly\n---\n\n" for day in (1, 2))
    assert found({"a.md": "".join(entries)}, "garbled") == []


@pytest.mark.parametrize(("day", "level"), [("2026-03-10", "error"), ("2026-01-10", "note")])
def test_memory_that_was_deleted_whole_long_ago_is_a_note(ws, day, level):
    ws.commit({"MEMORY.md": bullets("M", 9), LOG: log("A")}, date="2026-01-05")
    ws.commit({"MEMORY.md": None, LOG: None}, date=day)
    assert {finding.severity for finding in ws.findings("lost-content")} == {level}


def test_a_path_is_not_stale_as_an_origin_or_in_a_drawn_tree(ws):
    lines = "- Jobs run in `lib/jobs.py`\n- The queue was extracted from `lib/queue.py`\n"
    lines += "\n```\n├── lib/tree.py\n```\n"
    code = {f"lib/{name}.py": name for name in ("jobs", "queue", "tree")}
    ws.commit({"MEMORY.md": lines, LOG: log("A"), "lib/kept.py": "", **code})
    ws.commit(dict.fromkeys(code))
    assert ws.places("stale-path") == [("MEMORY.md", 1)]
