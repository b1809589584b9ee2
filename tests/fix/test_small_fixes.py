"""Repeats, conflicts, frontmatter, secrets, links and listings."""

import re

import pytest
from support import bullets, fixed, found, token

FACT = "- The staging database is backed up every night to the cold storage bucket.\n"
ENTRY = f"\n## 09:00 Backup\n\n{FACT}- Done\n"
CONFLICT = "<<<<<<< HEAD\n- ours\n=======\n- theirs\n>>>>>>> other\n"
TODAYS = "sessions/2026-03-19.md"


@pytest.mark.parametrize(
    ("path", "text", "left", "copies"),
    [
        ("MEMORY.md", bullets("A", 3) * 5, bullets("A", 3), "5"),
        (
            "MEMORY.md",
            f"# M\n{ENTRY}\n## Other\n\n- x\n{ENTRY}",
            f"# M\n{ENTRY}\n## Other\n\n- x\n",
            "repeats",
        ),
        (TODAYS, "# Log\n" + ENTRY * 800, "# Log\n" + ENTRY, "800"),
    ],
    ids=["in a row", "a section", "runaway"],
)
def test_a_repeat_is_one_finding_with_its_count_and_collapses(path, text, left, copies):
    [finding] = found({path: text}, "duplicate")
    assert (f"{copies} copies" if copies.isdigit() else copies) in finding.message
    assert fixed({path: text}, "duplicate")[path] == left


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MEMORY.md", f"## Laptop\n\n{FACT}\n## Server\n\n{FACT}"),
        ("MEMORY.md", f"Never:\n\n{FACT}\nAlways:\n\n{FACT}"),
        (TODAYS, f"## 09:00\n\n{FACT}\n## 10:00\n\n{FACT}"),
    ],
    ids=["subjects", "lead-ins", "times"],
)
def test_a_copy_in_another_context_stays(path, text):
    assert fixed({path: text}, "duplicate")[path] == text


def test_a_conflict_keeps_both_sides_in_a_log_and_is_left_in_a_note():
    after = fixed({TODAYS: CONFLICT, "MEMORY.md": CONFLICT})
    assert (after[TODAYS], after["MEMORY.md"]) == ("- ours\n- theirs\n", CONFLICT)


def test_a_value_with_a_colon_is_quoted():
    after = fixed({"a.md": '---\nname: a\ndescription: Use when: "x"\n---\nText\n'}, "frontmatter")
    assert after["a.md"] == '---\nname: a\ndescription: "Use when: \\"x\\""\n---\nText\n'


@pytest.mark.parametrize("path", ["MEMORY.md", "TOOLS.md", "memory/archive/old.md"])
def test_a_secret_moves_out_of_any_note(path):
    after = fixed({path: f"- Deploy with {token()} only\n"}, "secret", layout="openclaw")
    assert re.fullmatch(r"- Deploy with \[CREDENTIAL_\w+ in credentials.env\] only\n", after[path])
    assert token() in after["memory/permanent/credentials.env"]


def test_a_link_is_repointed_only_where_there_is_no_doubt():
    files = {
        "MEMORY.md": "[[a]] `x/` `y/`\n",
        "a.md": "[b](b.md) [c](c.md)\n",
        "x/b.md": "b",
        "x/c.md": "c",
        "y/c.md": "c",
    }
    assert fixed(files, "dead-link")["a.md"] == "[b](x/b.md) [c](c.md)\n"


def test_a_dead_entry_is_kept_in_the_archive():
    after = fixed({"MEMORY.md": "- [A](a.md)\n- [Gone](gone.md) — cone six\n", "a.md": "a\n"})
    assert after["MEMORY.md"] == "- [A](a.md)\n"
    assert after["archive/dead-index-entries.md"].endswith("- [Gone](gone.md) — cone six\n")


def test_on_openclaw_orphans_go_in_a_catalogue_that_one_line_names():
    notes = {f"memory/topic-{number}.md": f"# Topic {number}\n" for number in range(400)}
    after = fixed(notes | {"MEMORY.md": "# Memory\n\n- A fact\n"}, layout="openclaw")
    assert len([line for line in after["MEMORY.md"].splitlines() if line]) == 3
    assert found(after, "orphan", "file-too-long", layout="openclaw") == []


def test_date_folders_are_flattened():
    after = fixed({"sessions/2026-03-19/session_0930.md": "x\n"}, layout="aget")
    assert after["sessions/session_2026-03-19_0930.md"] == "x\n"
    assert "sessions/2026-03-19/session_0930.md" not in after


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MEMORY.md", f"# People\n\n## User 1\n\n{FACT}\n## User 2\n\n{FACT}"),
        (
            "MEMORY.md",
            f"# M\n\n## Entry\n\n- Ada\n\n### Access\n\n{FACT}\n## Entry\n\n- Bo\n\n### Access\n\n{FACT}",
        ),
        ("MEMORY.md", f"# Steps\n\n- Close it.\n{FACT}- Open it.\n{FACT}"),
        (TODAYS, f"# Log\n\n{FACT}{FACT}- Twice in all.\n"),
        (TODAYS, f"# Log\n{ENTRY}\n## Lunch\n\n- Soup\n{ENTRY}"),
    ],
    ids=["two people", "two parents", "two steps", "two events", "two entries"],
)
def test_a_repeat_that_may_mean_something_stays(path, text):
    assert fixed({path: text}, "duplicate")[path] == text
