"""Findings that an owner would act on, and look-alikes that they would shrug at."""

import pytest
from support import found

FACT = "The staging database is backed up every night to the cold storage bucket."
MESH = "- Mesh VPN for remote access from anywhere\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": f"- {FACT}\n", "sessions/2026-03-19.md": f"- {FACT}\n"},
        {"a.md": f"## Summary\n\n- {FACT}\n\n## Backups\n\n- {FACT[:-1]} too.\n"},
        {"a.md": f"## Laptop\n\n{MESH}\n## Server\n\n{MESH}"},
        {"a.md": "None (no changes)\n", "b.md": "None (no changes)\n"},
        {"sessions/2026-03-19.md": f"user: {FACT}\n\nassistant: {FACT}\n\n" * 4},
        {
            "a.md": (
                "- All fixes are in the single commit e3175ba\n- All fixes are in the single commit c8f0ffd\n"
            )
        },
        {"a.md": "| Pattern | Means |\n|---|---|\n| `a/*` | children |\n| `a/**` | everything |\n"},
    ],
    ids=["log", "summary", "subjects", "stock line", "transcript", "hashes", "symbols"],
)
def test_neither_a_duplicate_nor_a_contradiction(files):
    assert found(files, "duplicate", "contradiction") == []


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.md": (
                "| Tool | Choice |\n|---|---|\n| Browser | Firefox |\n| Shell | fish |\n"
                "| Browser | Vivaldi |\n"
            )
        },
        {
            "a.md": "## Web\n\n- Default search engine: Kagi\n",
            "b.md": "## Setup\n\n- **Default search engine:** Qwant\n",
        },
    ],
    ids=["rows", "labels"],
)
def test_one_name_with_two_values_is_a_contradiction(files):
    assert [finding.rule for finding in found(files, "duplicate", "contradiction")] == ["contradiction"]


def test_a_missing_index_is_one_finding():
    notes = {f"memory/permanent/{n}.md": "We keep these in `permanent/`.\n" for n in range(40)}
    [finding] = found(notes, "orphan", "unindexed", layout="guardian")
    assert (finding.path, "40 notes" in finding.message) == ("MEMORY.md", True)


def test_a_template_is_no_orphan():
    assert found({"MEMORY.md": "# M\n", "templates/day.md": "x", "review-template.md": "x"}) == []


def test_links_in_a_vault():
    files = {"a.md": "[[Unwritten idea]] [x](Target.md)\n", "sub/Target.md": "[[a]]\n"}
    assert [finding.severity for finding in found(files, layout="notes")] == ["note"]


def test_the_examples_in_serenas_seeded_note_are_not_dead():
    assert (
        found({".serena/memories/memory_maintenance.md": "As in `mem:frontend/core`.\n"}, layout="serena")
        == []
    )


def test_a_bullet_that_starts_with_a_file_name_is_no_entry_and_a_see_is_a_warning():
    [finding] = found({"MEMORY.md": "- Firing.md, cone six, slow cooling\n\nSee glazes.md\n"})
    assert (finding.rule, finding.severity, finding.line) == ("dead-link", "warning", 3)


def test_what_the_host_generates_does_not_count_toward_the_zone():
    assert found({"memory/dreaming/rem/2026-03-19.md": "- x\n" * 6_000}, layout="openclaw") == []


def test_records_of_different_years_and_a_planned_note_raise_no_warning():
    years = {
        f"{year}.md": f"The harbour office kept no written records from {year}.\n" for year in (1959, 1960)
    }
    notes = years | {"plans.md": "| [Workflow](workflow.md) | Planned |\n"}
    assert [finding.severity for finding in found(notes, "contradiction", "dead-link")] == ["note"]
