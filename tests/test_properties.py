"""Seeded properties of parsing and editing. `pytest --hypothesis-profile=fuzz` runs many more examples."""

import contextlib
import json
from datetime import date

from hypothesis import given
from hypothesis import strategies as st
from support import memory_of, sentence, token

from memory_guardian import rules
from memory_guardian.analysis.damage import find_losses
from memory_guardian.analysis.fates import text_lines
from memory_guardian.analysis.line_table import LineTable, Permanence
from memory_guardian.asking.brief import answer_in
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import require_declared
from memory_guardian.edits.put_back import lines_to_restore
from memory_guardian.edits.reinsert import merged
from memory_guardian.errors import GuardianError
from memory_guardian.git import history
from memory_guardian.git.repo import open_repo
from memory_guardian.memory.memory import Baseline
from memory_guardian.memory.tree import file_of
from memory_guardian.promotion import brief
from memory_guardian.promotion.document import reviews_in
from memory_guardian.promotion.review import review_of
from memory_guardian.text.dates import find_date, find_time
from memory_guardian.text.decoding import decode
from memory_guardian.text.entries import EntryFormat
from memory_guardian.text.secrets import mask
from memory_guardian.text.splice import Edit, raw_lines, splice

PIECES = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\t",
        " ",
        "  ",
        "- ",
        "1. ",
        "> ",
        "# ",
        "## ",
        "---",
        "===",
        "```",
        "~~~",
        "`",
        "|",
        "|-|",
    ),
    *(
        "[",
        "]",
        "[[",
        "]]",
        "](",
        ")",
        "[r]: ",
        "<",
        ">",
        "<!--",
        "-->",
        "*",
        "_",
        "\\",
        "/",
        "../",
        "%",
        "#",
        "@",
        "mem:",
        ":",
    ),
    *(
        "a.md",
        "memory/",
        "name",
        "password: ",
        "2026-02-30",
        "<<<<<<< ",
        "\0",
        "\x0c",
        "\u2028",
        "İ",
        "字",
        "😀",
        "ﬁ",
        "\ufeff",
    ),
    *("<!-- guardian-ignore -->", token(), sentence(1), sentence(2)),
]
markdown = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
LINES = [
    "",
    "# Title",
    "# Other",
    "## A",
    "## B",
    "### C",
    "```",
    "| a | b |",
    "|---|---|",
    "---",
    *(m + sentence(n) for n in range(9) for m in ("", "- ", "  - ")),
]
notes = st.lists(st.sampled_from(LINES), max_size=20).map("\n".join)


@given(markdown, markdown)
def test_any_text_can_be_checked_and_reviewed(index, note):
    memory = memory_of({"MEMORY.md": index, "a.md": note, "sessions/2026-01-01.md": note})
    for finding in rules.run(memory, rules.choose()):
        assert finding.line is None or 1 <= finding.line <= len(
            memory.notes[finding.path].file.data.splitlines()
        )
    session = memory.sessions[0]
    assert all(
        1 <= c.line <= c.unit.block.end_line <= len(session.lines)
        for c in review_of(memory, session).candidates
    )


@given(markdown, markdown, st.sampled_from(["claude-code", "openclaw"]))
def test_any_text_can_be_fixed_with_nothing_lost_undeclared(index, note, layout):
    draft = Draft(memory_of({"MEMORY.md": index, "memory/a.md": note, "memory/2026-03-19.md": note}, layout))
    rules.mend(draft, rules.choose())
    assert require_declared(draft.plan("Fix")) is None


@given(st.lists(st.sampled_from([*PIECES, "\n§\n", "§"])).map("".join))
def test_a_list_of_entries_reads_back(text):
    entries = EntryFormat("§")
    assert entries.split(entries.joined(entries.split(text))) == entries.split(text)


@given(
    st.lists(
        st.sampled_from(['{"keep":', '{"id":', '"category":', '"lesson"', *"[]{},19-", "null", "1e9", "```"])
    )
)
def test_a_reviewers_answer_is_recorded_or_refused(pieces):
    choices = {}
    with contextlib.suppress(GuardianError):
        if answer := answer_in("".join(pieces), "keep"):
            brief.record(answer, [("a.md", "digest", 3)], choices, "It")
    assert set(choices.get("digest", {})) <= {3}


@given(markdown)
def test_every_view_of_a_note_counts_lines_alike(text):
    note = memory_of({"a.md": text}).notes["a.md"]
    assert len(note.lines) == note.line_count
    assert len(note.lines) <= min(len(note.plain_lines), len(note.masked_lines))
    assert note.flaw or len(raw_lines(note.file.data)) == len(note.lines)


@given(
    st.binary(max_size=60) | markdown.map(str.encode) | markdown.map(lambda text: text.encode("utf-16")),
    st.integers(0, 5),
)
def test_an_insertion_keeps_every_other_line(data, at):
    flaw = decode(data)[1]
    if not (flaw and flaw.severe):
        old = raw_lines(data)
        at = min(at, len(old))
        assert splice(data, []) == data
        assert raw_lines(splice(data, [Edit(at, at, ["new"])])) == [*old[:at], "new", *old[at:]]


@given(notes, notes)
def test_a_merge_only_inserts_and_leaves_nothing_missing(old, new):
    before, after = memory_of({"a.md": old}), memory_of({"a.md": new})
    for loss in find_losses(Baseline(before, ""), after):
        current = after.notes["a.md"]
        result = memory_of({"a.md": merged(loss.note, lines_to_restore(loss, current, ()), current)}).notes[
            "a.md"
        ]
        remaining = iter(result.lines)
        assert all(line in remaining for line in after.notes["a.md"].lines if line)
        assert {loss.note.plain_lines[number - 1] for number in loss.lines} <= result.plain_set


@given(st.lists(st.tuples(st.sampled_from(["a.md", "b.md", "c.md"]), notes), max_size=6))
def test_a_line_table_that_followed_a_history_agrees_with_a_new_one(writes):
    memory, followed, ever = memory_of({}), LineTable(), set()
    for path, text in writes:
        memory = memory.with_files([(path, file_of(text.encode()) if text else None)])
        held = set().union(*(note.plain_set for note in memory.notes.values()))
        ever |= held
        assert followed.absent(memory, ever, Permanence.LASTING) == ever - held
        assert followed.unsaid(memory, ever, Permanence.LASTING) == LineTable().unsaid(
            memory, ever, Permanence.LASTING
        )


@given(notes, notes)
def test_appending_is_never_a_loss_and_emptying_always_is(old, more):
    before = memory_of({"a.md": old})
    assert find_losses(Baseline(before, ""), memory_of({"a.md": f"{old}\n{more}"})) == []
    assert bool(find_losses(Baseline(before, ""), memory_of({"a.md": ""}))) == bool(
        text_lines(before.notes["a.md"])
    )


@given(markdown, markdown)
def test_a_token_is_masked_wherever_it_stands(before, after):
    assert token(seed=5) not in mask(f"{before} {token(seed=5)} {after}")


@given(
    st.dates(date(1990, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%Y_%m_%d", "%d %B %Y", "%b-%d-%Y"]),
)
def test_dates_read_back(day, form):
    assert find_date(f"notes-{day.strftime(form)}-x.md") == day


@given(st.text("0123456789-:TWZ+. /", max_size=30))
def test_any_time_has_a_zone(text):
    when = find_time(text)
    assert when is None or when.tzinfo


@given(
    st.lists(
        st.sampled_from(
            [
                "limits",
                "rules",
                "paths",
                "exclude",
                "file_lines",
                "layout",
                ": ",
                ":",
                "\n",
                "  ",
                "- ",
                "[",
                "]",
                "{",
                "}",
                "9",
                "*",
                "&",
                "'",
                "---",
                "!!",
            ]
        )
    )
)
def test_a_config_parses_or_is_refused_with_its_line(pieces):
    try:
        assert memory_of({}, config="".join(pieces)).config.limits.file_lines >= 0
    except GuardianError as error:
        assert error.cause.split(":")[1].isdigit()


KEYS = st.sampled_from(["schema", "sessions", "path", "sha256", "candidates", "line", "keep"])


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers(0, 2) | st.text(max_size=3),
        lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    )
)
def test_a_promotion_document_is_read_or_refused(sessions):
    with contextlib.suppress(GuardianError):
        assert (
            reviews_in(json.dumps({"schema": 1, "sessions": sessions}).encode(), "file", memory_of({})) == []
        )


def test_git_output_with_hostile_names_and_messages(ws):
    names = ["memory/:100644 a.md", "memory/\x01a\n.md", "memory/R100.md", "memory/a\tb.md"]
    ws.commit(dict.fromkeys(names, "x\n"), f"\x01{'a' * 40}\x01 subject\n\n:100644 100644")
    (commit,) = history.commits(open_repo(ws.root), ["HEAD"], ["memory"])
    assert sorted(difference.path for difference in commit.differences) == sorted(names)
