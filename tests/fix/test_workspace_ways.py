"""A fix respects how a workspace works: its host, its scripts, git's filters and the owner's own notes."""

import pytest
from support import DECISION, LESSON, LOG, bullets, log, memory_of, sections, sentence

from memory_guardian.analysis.health.budget import context_budget
from memory_guardian.api import proposals
from memory_guardian.api.fix import Wishes, examine, propose_fix
from memory_guardian.api.remember import propose_remembering
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place

OLD, RECENT = "memory/2026-01-05.md", "memory/2026-03-01.md"
BASE = {"SOUL.md": "# Soul\n", "MEMORY.md": "# Memory\n", LOG: log("A")}


def test_a_log_that_the_host_still_reads_stays_and_red_from_such_logs_is_no_error(ws):
    ws.commit(BASE | {OLD: log("O"), RECENT: "- x\n" * 5_100})
    ws.guardian("fix", "--yes")
    assert not (ws / OLD).exists()
    assert (ws / RECENT).exists()
    ws.guardian("check")


def test_an_archived_logs_links_lead_where_they_did(ws):
    links = "![a](img/a.png), [plan](../docs/plan.md), [next](2026-01-06.md), "
    links += "[now](2026-03-19.md), `[x](img/a.png)`"
    ws.commit(BASE | {OLD: links, "memory/2026-01-06.md": "x\n", "memory/img/a.png": "", "docs/plan.md": ""})
    ws.guardian("fix", "--yes")
    assert ws.read("memory/archive/2026-01-05.md") == (
        "![a](../img/a.png), [plan](../../docs/plan.md), [next](2026-01-06.md), [now](../2026-03-19.md), "
        "`[x](img/a.png)`"
    )


def test_text_never_leaves_the_cover_of_a_git_filter(ws):
    for step in ("clean", "smudge"):
        ws.git("config", f"filter.crypt.{step}", "tr a-z n-za-m")
    rules = "MEMORY.md filter=crypt\nmemory/*.md filter=crypt\n"
    ws.commit(BASE | {".gitattributes": rules, OLD: f"- {DECISION}\n", "MEMORY.md": sections("ABCD", 90)})
    assert "filter crypt" in ws.guardian("fix", "--yes", "--commit", "--ignore", "orphan").said
    assert ws.findings("not-loaded") == []
    assert "filter crypt" in ws.guardian("promote", "--yes", code=2).said
    assert ws.git("grep", "-e", "invoice", "-e", bullets("A", 1)[2:-2], "HEAD", code=1) == ""


@pytest.mark.parametrize(
    ("line", "rule", "path"),
    [
        ('cat "$HOME/agent/memory/2026-*.md"', "stale-session", OLD),
        ("grep -c '^## ' memory/report.md", "file-too-long", "memory/report.md"),
    ],
)
def test_what_a_script_names_moves_only_when_its_rule_is_selected(ws, line, rule, path):
    text = sections("ABCDEFGH", 50)
    ws.commit(BASE | {path: text, "scripts/report.sh": f"{line}\necho x >> memory/$(date +%F).md\n"})
    assert "scripts/report.sh" in ws.guardian("fix", "--yes").said
    assert ws.read(path) == text
    ws.guardian("fix", "--yes", "--select", rule)
    assert path in ws.git("status", "--short")


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"AGENTS.md": "- Write lessons in `memory/notes/til.md`.\n"}, "memory/notes/til.md"),
        ({"AGENTS.md": "- Lessons go in memory/lessons.md\n"}, "memory/lessons.md"),
        ({"memory/learnings.md": "# Learnings\n"}, "memory/learnings.md"),
        ({"AGENTS.md": "Keep long-term notes in `kept/`.\n", "kept/a.md": "x\n"}, "kept/lessons.md"),
        ({"AGENTS.md": "When you learn lessons, update TOOLS.md.\n"}, "memory/permanent/lessons.md"),
    ],
)
def test_a_fact_goes_where_the_owner_keeps_such_facts(plain, files, path):
    plain.write(BASE | files | {OLD: f"## Lessons\n\n- {LESSON}\n"}).guardian("promote", "--yes")
    assert LESSON in plain.read(path)


def test_of_two_paths_on_a_line_the_deleted_one_is_still_reported_once_the_other_is_re_pointed(ws):
    ws.commit({"MEMORY.md": "- See src/a.py and src/b.py.\n", "src/a.py": bullets("a", 9), "src/b.py": "b\n"})
    ws.commit({"src/a.py": None, "src/c.py": bullets("a", 9), "src/b.py": None})
    ws.guardian("fix", "--yes")
    [finding] = ws.findings("stale-path")
    assert "src/b.py was deleted" in finding.message


def test_hermes_can_open_its_overflow_from_any_folder_and_remember_names_it(plain):
    plain.write({"memories/USER.md": "Tea", "memories/MEMORY.md": "\n§\n".join(map(sentence, range(45)))})
    plain.guardian("fix", "--yes")
    assert f"More entries: {plain / 'memories/memory-more.md'}" in plain.read("memories/MEMORY.md")
    place = Place(plain.root, current_date(), plain.root)
    assert propose_remembering(place, "Glaze " * 80, "lesson")[1] == "memories/memory-more.md"


def test_status_counts_the_instruction_files():
    budget = context_budget(
        memory_of({"MEMORY.md": "x", "AGENTS.md": "a" * 12_000, "SOUL.md": "s" * 10_000}, "openclaw")
    )
    assert budget[-1].tokens == 5_500


def test_a_section_that_a_person_keeps_is_marked_and_stays(plain):
    plain.write(BASE | {"MEMORY.md": "# M\n" + sections([f"Trip 2026-01-0{day}" for day in range(1, 9)], 45)})
    verdict = examine(Place(plain.root, current_date(), plain.root))
    first, *_ = propose_fix(verdict, Wishes()).unloaded
    assert first == ("MEMORY.md", "Trip 2026-01-01")
    proposals.apply(propose_fix(verdict, Wishes(keep=[first])).proposal)
    assert f"## Trip 2026-01-01\n<!-- guardian-keep -->\n\n{bullets(first[1], 45)}" in plain.read("MEMORY.md")


def test_logs_that_a_script_lists_with_pathlib_stay(ws):
    ws.commit(BASE | {OLD: log("O"), "scripts/report.py": 'logs = Path("memory").glob("*.md")\n'})
    assert "scripts/report.py" in ws.guardian("fix", "--yes").stdout
    assert (ws / OLD).exists()


def test_the_places_that_the_owner_names_for_lessons_and_old_logs_are_used(ws):
    told = "- When you learn a lesson, write it to `notes/learnings.md`.\n- Old logs go in `memory/old/`.\n"
    places = {"notes/learnings.md": "# Learnings\n", "memory/old/2025-01-01.md": log("Z")}
    ws.commit(BASE | places | {"AGENTS.md": told, OLD: f"## Lessons\n\n- {LESSON}\n"})
    ws.guardian("promote", "--yes", "--archive")
    assert LESSON in ws.read("notes/learnings.md")
    assert (ws / "memory/old/2026-01-05.md").exists()
