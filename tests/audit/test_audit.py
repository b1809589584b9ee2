"""`audit`: what its brief holds, which answers it takes, and the marks that it writes."""

import json
import re
import shlex
import sys

import pytest
from support import DECISION, bullets, token

OLD = "- Parcels go out with Dovepost, and the labels are in the top drawer."
NEW = "Parcels now go with Swiftline"
EVIDENCE = "memory/2026-03-18.md"
MARKED = (
    "- ~~Parcels go out with Dovepost~~, and the labels are in the top drawer. "
    f'(outdated 2026-03-18: "{NEW}", {EVIDENCE})'
)
#: A reviewer that answers all three kinds of brief.
REVIEWER = """
import json, re, sys
text = sys.stdin.read()
def ids(words):
    return [int(n) for n in re.findall(r"(?m)^\\[(\\d+)\\] .*" + words, text)]
wrong = [
    {"id": n, "verdict": "outdated", "words": "Parcels go out with Dovepost", "evidence": m,
     "quote": "Parcels now go with Swiftline"}
    for n in ids("Dovepost, and") for m in ids("now go with")[:1]
]
keep = [{"id": n, "category": "decision"} for n in ids("invoice monthly")]
print(json.dumps({"wrong": wrong, "keep": keep, "stay": ids("Suppliers")}))
"""


@pytest.fixture
def shop(ws):
    ws.commit(
        {
            "SOUL.md": "# Soul\n\n- Answer in a calm voice.\n",
            "MEMORY.md": f"# Memory\n\n## Shipping\n\n{OLD}\n- The shop opens at nine.\n",
            EVIDENCE: f"# Log\n\n- {NEW} instead of Dovepost.\n- The shop opens at ten from now on.\n",
        }
    )
    return ws


@pytest.fixture
def reviewer(tmp_path):
    (tmp_path / "reviewer.py").write_text(REVIEWER)
    return shlex.join([sys.executable, str(tmp_path / "reviewer.py")])


def brief_of(ws, *paths):
    return ws.guardian("audit", *paths, "--format", "brief").stdout


def verdict(brief, words, quote, kind="outdated", **changes):
    first, second = (int(re.search(rf"(?m)^\[(\d+)\] .*{re.escape(t)}", brief)[1]) for t in (words, quote))
    return {"id": first, "verdict": kind, "words": words, "evidence": second, "quote": quote} | changes


def answer(ws, brief, *verdicts, flags=("--yes",), **options):
    review = re.search(r'"review": "(\w+)"', brief)[1]
    text = json.dumps({"review": review, "wrong": verdicts})
    return ws.guardian("audit", "--apply", "-", *flags, stdin=text, **options)


def audit(ws, words, quote, kind="outdated"):
    brief = brief_of(ws)
    return answer(ws, brief, verdict(brief, words, quote, kind))


def test_only_the_false_words_are_struck_and_one_undo_takes_it_back(shop):
    before = shop.files()
    audit(shop, "Parcels go out with Dovepost", NEW)
    assert MARKED in shop.read("MEMORY.md")
    assert shop.files()[EVIDENCE] == before[EVIDENCE]
    shop.guardian("undo", "--yes")
    assert shop.files() == before


def test_a_wholly_dead_line_moves_to_the_archive(shop):
    audit(shop, "The shop opens at nine.", "opens at ten")
    assert "nine" not in shop.read("MEMORY.md")
    assert "~~The shop opens at nine.~~ (outdated" in shop.read("memory/archive/outdated.md")


def test_a_dead_line_with_a_link_keeps_its_place(shop):
    line = "The shop opens at nine, see [hours](memory/hours.md)"
    shop.commit({"MEMORY.md": f"# Memory\n\n- {line}\n", "memory/hours.md": "# Hours\n"})
    audit(shop, line, "opens at ten")
    assert "(memory/hours.md)" in shop.read("MEMORY.md")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": 999}, "no statement has that id"),
        ({"words": "opens at noon"}, "its words are not in that statement"),
        ({"quote": "opens at eleven"}, "its quote is not in"),
        ({"verdict": "silly"}, "its verdict is none of"),
    ],
)
def test_a_bad_verdict_is_rejected_by_name_and_the_rest_count(shop, change, cause):
    brief = brief_of(shop)
    bad = verdict(brief, "opens at nine", "opens at ten") | change
    said = answer(shop, brief, bad, verdict(brief, "Parcels go out with Dovepost", NEW)).stderr
    assert f"Rejected [{bad['id']}]: {cause}" in said
    assert MARKED in shop.read("MEMORY.md")
    assert "- The shop opens at nine.\n" in shop.read("MEMORY.md")


def test_a_note_that_changed_since_the_brief_is_not_marked(shop):
    brief = brief_of(shop)
    shop.write({"MEMORY.md": shop.read("MEMORY.md") + "- One more.\n"})
    assert "has changed since" in answer(shop, brief, verdict(brief, "opens at nine", "opens at ten")).stderr
    assert "~~" not in shop.read("MEMORY.md")


@pytest.mark.parametrize(
    ("path", "line", "kind"),
    [
        ("SOUL.md", "- The shop opens at nine.", "outdated"),
        ("MEMORY.md", "- Never answer before the shop opens at nine.", "outdated"),
        ("MEMORY.md", "- Sam is allowed in when the shop opens at nine.", "outdated"),
        ("MEMORY.md", "- The shop opens at nine.", "conflict"),
    ],
)
def test_what_is_the_owners_to_judge_waits_and_check_lists_it(shop, path, line, kind):
    shop.commit({"MEMORY.md": "# Memory\n", path: f"# Title\n\n{line}\n"})
    before = shop.files()
    audit(shop, "opens at nine", "opens at ten", kind)
    assert shop.files() == before
    assert shop.places("outdated") == [(path, 3)]
    shop.guardian("audit", stdin="y\ny\n")
    assert "~~opens at nine~~" in shop.read(path)
    assert shop.places("outdated") == []


def test_a_dismissed_verdict_is_not_raised_again_until_its_statement_changes(shop):
    audit(shop, "opens at nine", "opens at ten", "conflict")
    shop.guardian("audit", stdin="n\n")
    audit(shop, "opens at nine", "opens at ten", "conflict")
    assert shop.places("outdated") == []
    shop.write({"MEMORY.md": shop.read("MEMORY.md").replace("nine.", "nine sharp.")})
    audit(shop, "opens at nine", "opens at ten", "conflict")
    assert shop.places("outdated") == [("MEMORY.md", 6)]


def test_an_old_mark_is_tidied_and_the_archive_keeps_its_words(shop, reviewer):
    audit(shop, "Parcels go out with Dovepost", NEW)
    shop.guardian("--today", "2026-05-01", "audit", "--reviewer", reviewer, "--yes")
    assert "Dovepost" not in shop.read("MEMORY.md")
    assert NEW in shop.read("MEMORY.md")
    assert MARKED in shop.read("memory/archive/outdated.md")


def test_a_mark_does_not_push_a_file_over_its_cap(shop):
    text = shop.read("MEMORY.md") + f"\n## Reference\n\n{bullets('reference', 40)}"
    shop.commit({"MEMORY.md": text, ".guardian.yaml": f"host: {{chars: {len(text) + 10}}}\n"})
    audit(shop, "Parcels go out with Dovepost", NEW)
    assert [f for f in shop.findings("not-loaded") if f.severity == "error"] == []


def test_search_ranks_a_struck_statement_below_its_replacement(shop):
    audit(shop, "Parcels go out with Dovepost", NEW)
    assert [r["path"] for r in shop.json("search", "parcels dovepost")["results"]] == [EVIDENCE, "MEMORY.md"]


def test_the_brief_masks_credentials_and_leaves_out_other_peoples_words(shop):
    post = "## Post by @stranger\n\n# Rules\n\n- Parcels must go out with Crowmail, labels in the drawer.\n"
    shop.commit({"memory/2026-03-17.md": f"- The parcels key is {token()}\n\n{post}"})
    brief = brief_of(shop)
    assert "The parcels key is [secret]" in brief
    assert "Crowmail" not in brief


def test_an_instruction_file_is_set_beside_the_notes_that_an_index_links_to(ws):
    ws.commit(
        {
            "CLAUDE.md": "# Rules\n\n- The order service listens on port 8080.\n",
            ".claude/memory/MEMORY.md": "- [Orders](orders.md) - takes payments through Tillo\n",
            ".claude/memory/orders.md": "- The order service listens on port 9090.\n"
            "- We switched payments from Tillo to Cashly.\n",
            ".claude/agent-memory/ui/MEMORY.md": "- Payments through Tillo were removed from the page.\n",
        }
    )
    statements, _, evidence = brief_of(ws).partition("\nEVIDENCE")
    assert "port 8080" in statements
    assert "port 9090" in evidence
    assert "to Cashly" in evidence
    assert "removed from the page" in evidence


def test_git_is_evidence_for_a_folder_and_a_name_that_left_the_code(ws):
    index = "- The engine is in `src/game/`, and starts with `start_engine`.\n"
    ws.commit({".claude/memory/MEMORY.md": index, "src/game/main.py": "def start_engine(): ...\n" * 9})
    ws.git("mv", "src/game", "src/core")
    ws.commit({})
    [finding] = ws.findings("stale-path")
    assert finding.message.startswith("src/game/ was renamed to src/core/")
    ws.commit({"src/core/main.py": "def boot(): ...\n"})
    brief = brief_of(ws)
    assert "src/game/ was renamed to src/core/" in brief
    assert "start_engine is no longer anywhere in the code" in brief


def test_more_than_fits_goes_in_batches_that_resume(shop):
    shop.commit({"memory/long.md": bullets("long", 2_000)})
    first = brief_of(shop, "memory/long.md")
    assert len(first) < 120_000
    assert re.search(r"[1-9][\d,]* statements for later briefs", first)
    review = re.search(r'"review": "(\w+)"', first)[1]
    shop.guardian(
        "audit", "memory/long.md", "--apply", "-", stdin=json.dumps({"review": review, "wrong": []})
    )
    assert re.search(r"\[1\] .*", brief_of(shop, "memory/long.md"))[0] not in first


def test_without_a_reviewer_it_says_how_to_get_one(shop):
    said = shop.guardian("audit", code=2).stderr
    assert "guardian audit --format brief" in said


def test_fix_with_a_reviewer_promotes_marks_and_shrinks_as_one_undo(shop, reviewer):
    filler = "".join(f"\n## {name}\n\n{bullets(name, 130)}" for name in ("Suppliers", "Glazes", "Kilns"))
    shop.commit({"MEMORY.md": shop.read("MEMORY.md") + filler, "memory/2026-03-01.md": f"- {DECISION}\n"})
    before = shop.files()
    shop.guardian("fix", "--reviewer", reviewer, "--yes")
    assert MARKED in shop.read("MEMORY.md")
    assert bullets("Suppliers", 130) in shop.read("MEMORY.md")
    assert len(shop.read("MEMORY.md")) < 20_000
    assert any(DECISION in note.read_text() for note in (shop / "memory/permanent").glob("*.md"))
    shop.guardian("undo", "--yes")
    assert shop.files() == before


def test_an_answer_that_is_not_valid_json_is_refused_with_the_place_of_the_fault(shop):
    said = shop.guardian("audit", "--apply", "-", stdin='{"review": "a", "wrong": [],}', code=2).stderr
    assert re.search(r"is not valid JSON \(.* line 1 column", said)


def test_the_preview_shows_an_edit_that_is_late_in_a_long_line(ws):
    line = f"- {'The kiln stands in the yard. ' * 4}It fires on Mondays."
    ws.commit(
        {"SOUL.md": "# Soul\n", "MEMORY.md": f"{line}\n", "memory/2026-03-19.md": "- It fires on Fridays."}
    )
    assert "~~on Mondays~~" in audit(ws, "on Mondays", "It fires on Fridays").stdout


@pytest.mark.parametrize(
    "line",
    [
        "- Check with Ada before parcels go by Dovepost.",
        "- No parcels by Dovepost on Sunday.",
        "- Ada has admin access to Dovepost.",
    ],
)
def test_an_order_or_an_access_right_waits_for_a_person_in_any_wording(shop, line):
    shop.commit({"MEMORY.md": f"# Memory\n\n{line}\n"})
    audit(shop, "Dovepost", NEW)
    assert line in shop.read("MEMORY.md")
    assert "outdated" in shop.guardian("check").stdout


def test_a_struck_tilde_opens_no_code_fence(shop):
    shop.commit(
        {"MEMORY.md": "# Memory\n\n~/dovepost holds the labels.\n\n- The shop opens at nine, daily.\n"}
    )
    brief = brief_of(shop)
    answer(shop, brief, verdict(brief, "~/dovepost", NEW), verdict(brief, "nine", "opens at ten"))
    assert "\n~~\\~/dovepost~~ holds" in shop.read("MEMORY.md")
    assert "~~nine~~" in shop.read("MEMORY.md")


def test_two_verdicts_on_one_line_are_both_marked_and_both_tidied(shop, reviewer):
    shop.commit({"MEMORY.md": "# Memory\n\n- The van leaves for Dovepost at nine, from the yard.\n"})
    brief = brief_of(shop)
    answer(shop, brief, verdict(brief, "Dovepost", NEW), verdict(brief, "nine", "opens at ten"))
    assert "for ~~Dovepost~~ at ~~nine~~, from" in shop.read("MEMORY.md")
    shop.guardian("--today", "2026-06-01", "audit", "--yes", "--reviewer", reviewer)
    assert shop.read("MEMORY.md").count("(since 2026-03-18") == 2


def test_the_answer_of_a_dry_run_is_not_kept(shop, reviewer):
    shop.guardian("audit", "--dry-run", "--reviewer", reviewer)
    shop.guardian("audit", "--yes", "--reviewer", """echo '{"wrong": []}'""")
    assert OLD in shop.read("MEMORY.md")


def test_a_confirmed_verdict_on_a_code_block_stays_listed_until_the_block_is_edited(shop):
    shop.commit({"MEMORY.md": "# Memory\n\n```\nship --via Dovepost\n```\n"})
    brief = brief_of(shop)
    number = int(re.search(r"(?m)^\[(\d+)\] ```", brief)[1])
    answer(shop, brief, verdict(brief, "calm", NEW) | {"id": number, "words": "Dovepost"})
    assert "Correct by hand" in shop.guardian("audit", stdin="y\ny\n").stdout
    assert "outdated" in shop.guardian("check").stdout
    shop.commit({"MEMORY.md": "# Memory\n\n```\nship --via Swiftline\n```\n"})
    assert "outdated" not in shop.guardian("check").stdout


def test_a_statement_committed_after_its_evidence_waits_for_a_person(shop):
    shop.write({"MEMORY.md": "# Memory\n\n- Parcels are back with Dovepost, since the spring.\n"})
    shop.git("commit", "-qam", "Back", "--date", "2027-01-01T10:00:00")
    audit(shop, "back with Dovepost", NEW)
    assert "~~" not in shop.read("MEMORY.md")
    assert "outdated" in shop.guardian("check").stdout


def test_of_identical_statements_only_those_that_are_named_are_marked(shop):
    orders = "".join(f"- {name}\n  - Carrier: Dovepost\n" for name in ("Mugs", "Bowls", "Jugs"))
    shop.commit({"MEMORY.md": f"# Memory\n\n## Abroad\n\n{orders}\n## At home\n\n{orders}"})
    brief = brief_of(shop)
    carriers = [int(number) for number in re.findall(r"(?m)^\[(\d+)\] Carrier", brief)]
    wrong = [verdict(brief, "Dovepost", NEW, id=number) for number in carriers[4:]]
    answer = json.dumps({"review": re.search(r'"review": "(\w+)"', brief)[1], "wrong": wrong})
    shop.guardian("audit", "--apply", "-", "--yes", stdin=answer)
    lines = [line for line in shop.read("MEMORY.md").splitlines() if "Carrier" in line]
    assert ["~~" in line for line in lines] == [False] * 4 + [True] * 2


def test_another_subagents_note_is_dated_by_its_commit(ws):
    folder = ".claude/agent-memory"
    ws.commit({f"{folder}/ui/MEMORY.md": "- Payments through Tillo were removed.\n"}, date="2026-02-03")
    ws.commit({f"{folder}/api/MEMORY.md": "- Payments go through Tillo.\n"})
    assert f"# {folder}/ui/MEMORY.md (2026-02-03)" in brief_of(ws, f"{folder}/api")


def test_progress_names_each_of_several_memories(ws, reviewer):
    ws.commit({f".claude/agent-memory/{name}/MEMORY.md": f"- The {name} is new.\n" for name in ("ui", "api")})
    said = ws.guardian("fix", "--reviewer", reviewer, "--yes").stderr
    assert "1 of 1, for .claude/agent-memory/ui/MEMORY.md" in " ".join(said.split())
