"""Seeded properties of merging, forgetting and auditing, on notes of every shape."""

import json
from collections import Counter

from hypothesis import example, given
from hypothesis import strategies as st
from support import memory_of

from memory_guardian.asking.brief import answer_in
from memory_guardian.audit.answer import take
from memory_guardian.audit.brief import brief_for, statements_in
from memory_guardian.audit.ledger import Ledger
from memory_guardian.audit.marks import mark
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import require_declared
from memory_guardian.forgetting.mentions import mentions_in
from memory_guardian.forgetting.plan import forget_into
from memory_guardian.forgetting.query import query_of
from memory_guardian.merge.notes import merge, with_markers

OPENINGS = ("- ", "  - ", "1. ", "", "# ", "## ", "### ", "> ", "| ", "key: ", "    ", "<!-- ", "[r]: ", "**")
WORDS = ("kiln", "glaze is blue", "Zed came by", "zed | 4 |", "order 12 ships", "東京", "done:", "[a](a.md)")
MARKUP = ("", "", "", "---", "===", "```", "|---|---|", "§", "-->", "<details>", "</details>")
LINES = st.sampled_from(MARKUP) | st.builds(str.__add__, st.sampled_from(OPENINGS), st.sampled_from(WORDS))
NOTES = st.lists(LINES, max_size=14)
EDITS = st.lists(st.tuples(st.integers(0, 14), st.integers(0, 1), st.lists(LINES, max_size=3)), max_size=3)
ENCODINGS = st.sampled_from(("utf-8", "utf-8-sig", "utf-16"))
ENDS = st.sampled_from(("\n", "\r\n"))


def _edited(lines, edits):
    lines = list(lines)
    for at, removed, added in edits:
        lines[at : at + removed] = added
    return lines


def _worded(lines):
    return Counter(line.rstrip() for line in lines if any(map(str.isalnum, line)))


@given(NOTES, EDITS, EDITS, ENCODINGS, ENDS)
def test_a_merge_keeps_every_added_line_and_invents_none(base, our_edits, their_edits, encoding, end):
    versions = [base, _edited(base, our_edits), _edited(base, their_edits)]
    result = merge("a.md", *("".join(line + end for line in lines).encode(encoding) for lines in versions))
    if result:
        old, ours, theirs = map(_worded, versions)
        now = _worded(result.data(with_markers).decode(encoding).splitlines())
        assert not (ours | theirs).keys() - old.keys() - now.keys()
        assert now.keys() <= {*ours, *theirs, "<<<<<<< ours", ">>>>>>> theirs"}


@given(NOTES, ENCODINGS, ENDS)
@example(["    kiln", "    Zed came by"], "utf-8", "\n")
def test_forget_removes_the_words_and_no_line_that_it_did_not_list(lines, encoding, end):
    memory = memory_of({"MEMORY.md": "".join(line + end for line in lines).encode(encoding)})
    note, query, draft = memory.notes["MEMORY.md"], query_of("zed"), Draft(memory)
    mentions = list(mentions_in(note, memory.layout, query))
    forget_into(draft, query, mentions)
    require_declared(draft.plan("Forget"))
    listed = {number for mention in mentions for number in mention.numbers}
    unlisted = _worded(line for number, line in enumerate(note.lines, 1) if number not in listed)
    assert not query.matches(draft.note("MEMORY.md").text)
    assert not unlisted - _worded(draft.note("MEMORY.md").lines)


VALUES = st.sampled_from(
    (*WORDS, "outdated", "done", "conflict", "1", "", None, True, 1.5, [], {})
) | st.integers(0, 6)
VERDICTS = st.fixed_dictionaries(
    {
        "id": st.integers(1, 3) | VALUES,
        "words": st.sampled_from(WORDS) | VALUES,
        "evidence": st.integers(1, 5),
    },
    optional={"verdict": st.just("outdated") | VALUES, "quote": st.sampled_from(WORDS) | VALUES},
)


@given(NOTES, st.lists(VERDICTS | VALUES, max_size=8))
def test_any_audit_answer_is_applied_or_rejected_and_loses_no_word(lines, wrong):
    memory = memory_of({"MEMORY.md": "\n".join(lines), "sessions/2026-03-19.md": "- " + "\n- ".join(WORDS)})
    brief, ledger, draft = (
        brief_for(memory, statements_in([memory.notes["MEMORY.md"]])),
        Ledger(),
        Draft(memory),
    )
    rejected = take(memory, brief.entries, answer_in(json.dumps({"wrong": wrong}), "wrong"), ledger)
    assert len(rejected) + len(ledger.verdicts) <= len(wrong)
    for verdict in ledger.verdicts:
        mark(draft, verdict)
    require_declared(draft.plan("Audit"))
    kept = " ".join(plain for note in draft.memory.long_term for plain in note.plain_lines)
    kept += " ".join(draft.note("archive/outdated.md").plain_lines)
    assert set(" ".join(memory.notes["MEMORY.md"].plain_lines).split()) <= set(kept.split())
