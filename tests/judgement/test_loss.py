"""What counts as lost, on memory that is on no disk."""

import re
import textwrap

import pytest
from support import LOG, bullets, log, memory_of, sentence, token

from memory_guardian.analysis.damage import find_losses
from memory_guardian.memory.memory import Baseline

NOTE, OTHER_LOG = "memory/a.md", "memory/2026-03-01.md"
KILN = [
    "The kiln controller holds at 1220 degrees for twenty minutes before cooling",
    "The glaze supplier delivers 25 kilograms of feldspar every second month",
    "The studio insurance policy covers 12 students during evening classes",
    "The electricity contract allows 32 amperes after ten in the evening",
]
REVISED = [
    "Asked the maker about the kiln controller, and cooling is now left to its own default programme",
    "Feldspar comes from a new glaze supplier, who sends whatever we order by post",
    "Evening classes have ended, so the studio insurance was cancelled at the end of spring",
    "The electricity contract has a flat rate these days, with no limit worth noting",
]


def items(lines, mark="- "):
    return "".join(f"{mark}{line}\n" for line in lines)


def losses(before, after, layout="openclaw"):
    """How each note was damaged between two states. None in `after` removes a note."""
    later = {path: text for path, text in (before | after).items() if text is not None}
    found = find_losses(Baseline(memory_of(before, layout), ""), memory_of(later, layout))
    return {loss.note.path: loss.how for loss in found}


def lost(*states):
    return list(losses(*states))


def test_a_copy_elsewhere_with_other_numbers_is_not_the_same_text():
    other_numbers = items(re.sub(r"\d+", "77", line) for line in KILN)
    assert lost({NOTE: items(KILN), "memory/b.md": other_numbers}, {NOTE: ""}) == [NOTE]
    assert lost({NOTE: items(KILN), "memory/b.md": items(f"{line} too" for line in KILN)}, {NOTE: ""}) == []


def test_new_text_on_the_same_subjects_is_no_rewording():
    same_subjects = [
        "Ordered a spare kiln controller, as the cooling fan rattles at 1220 degrees",
        "Phoned the glaze supplier about lumps in the feldspar this month",
        "Two students asked whether the studio insurance covers parking",
        "Signed the electricity contract in the evening and filed it",
    ]
    assert lost({NOTE: items(KILN)}, {NOTE: "", "memory/b.md": items(same_subjects)}) == [NOTE]


PROSE = [
    "We decided to use Postgres for billing because it has real transactions",
    "The nightly export runs at 04:30 and writes to the reports bucket",
    "Customers complained that invoices were hard to read on phones",
    "The deploy script must wait for the backup before it migrates",
]


REWORDED = [
    "Billing uses Postgres, chosen for its transactions",
    "At 04:30 each night an export writes into the reports bucket",
    "Invoices are hard to read on a phone, customers complain",
    "Before migrating, the deploy script waits for the backup",
]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (log("A", "B"), {LOG: None, "memory/archive/old.md": log("A", "B")}),
        (log("A", "B"), {LOG: log("A")[:6], "memory/a.md": log("A"), "memory/b.md": log("B")}),
        (items(PROSE), {LOG: textwrap.fill(". ".join(PROSE), 30)}),
        (textwrap.fill(". ".join(PROSE), 30), {LOG: items(PROSE)}),
        (items(PROSE), {LOG: "", "memory/a.md": items(REWORDED)}),
        (items(PROSE), {LOG: items(f"| **{line}** |" for line in PROSE)}),
        (items(PROSE, "- [ ] "), {LOG: items(PROSE, "1. [x] ")}),
        (items(f'"{line}"' for line in PROSE), {LOG: items(f"“{line}”" for line in PROSE).encode("utf-16")}),
        (
            items(["Port: 8080", "Host: alpha", "Workers: 4"]),
            {LOG: items(["Port: 9090", "Host: beta", "Workers: 8"])},
        ),
        (items(f"Key {n}: {token(seed=n)}" for n in range(4)), {LOG: "# Removed\n"}),
        (
            items(["数据库每天凌晨备份，保留三十天。", "用户喜欢简短的回答。", "周五不要发布新版本。"]),
            {LOG: items(["数据库每天凌晨备份,保留30天", "用户更喜欢简短的回答", "周五不要发布版本"])},
        ),
        (
            "".join(f"<!-- openclaw-memory-promotion:{n} -->\n- {sentence(n)}\n" for n in range(9)),
            {LOG: "# Log\n"},
        ),
    ],
    ids=[
        "archived",
        "split",
        "wrapped",
        "unwrapped",
        "reworded",
        "table",
        "ticked",
        "quotes",
        "corrected",
        "secrets",
        "chinese",
        "dreaming",
    ],
)
def test_ordinary_editing_passes(before, after):
    assert lost({LOG: before, "memory/2026-03-18.md": "x\n"}, after) == []


@pytest.mark.parametrize("copy", [items(PROSE), items(f"{line} too" for line in PROSE)])
def test_dropping_a_duplicate_passes(copy):
    assert lost({LOG: items(PROSE), "MEMORY.md": copy}, {LOG: ""}) == []


def test_lookalike_entries_do_not_hide_a_loss():
    def entries(hours):
        return "".join(
            f"## {hour}:00\n- Checked the inbox and replied to {sentence(hour)[:13]} about it\n"
            for hour in hours
        )

    assert lost({LOG: entries(range(8))}, {LOG: entries(range(10, 18))})


def test_an_index_fact_that_only_mentions_a_file_is_no_entry():
    facts = items(f"{line}, as README.md says" for line in PROSE)
    assert lost(
        {"MEMORY.md": f"- [A](a.md)\n{facts}", "a.md": "a\n"}, {"MEMORY.md": "- [A](a.md)\n"}, "claude-code"
    )


def test_dropping_dead_entries_from_an_index_passes():
    index = "".join(f"- [{n}]({n}.md) {sentence(n)}\n" for n in range(6))
    assert lost({"MEMORY.md": index, "0.md": "x\n"}, {"MEMORY.md": "- [0](0.md)\n"}, "claude-code") == []


def test_a_users_own_section_on_sleep_is_not_the_hosts():
    note = {"memory/health.md": f"## Deep Sleep\n\n{items(PROSE)}"}
    assert lost(note | {LOG: log("A")}, dict.fromkeys(note))


def test_a_paragraph_counts_the_same_however_it_is_wrapped():
    assert lost({LOG: " ".join(map(sentence, range(10))) + "\n"}, {LOG: "Quiet afternoon.\n"})


@pytest.mark.parametrize(
    ("path", "had", "left", "fires"),
    [
        *((NOTE, 100, 81, False), (NOTE, 100, 80, True), (NOTE, 6, 3, False), (NOTE, 5, 2, True)),
        *((NOTE, 3, 1, False), (NOTE, 1, 0, True), (LOG, 100, 97, True), (LOG, 100, 98, False)),
    ],
)
def test_thresholds(path, had, left, fires):
    assert bool(lost({path: "# Log\n" + bullets("A", had)}, {path: "# Log\n" + bullets("A", left)})) == fires


@pytest.mark.parametrize(
    ("path", "copy", "survives"),
    [
        (LOG, "memory/dreaming/light.md", False),
        (LOG, "memory/archive/old.md", True),
        (LOG, NOTE, True),
        ("MEMORY.md", OTHER_LOG, False),
        ("MEMORY.md", "memory/archive/old.md", False),
        ("MEMORY.md", "memory/todo.md", False),
        ("MEMORY.md", "AGENTS.md", True),
    ],
)
def test_text_survives_in_a_place_as_good_or_where_the_change_moved_it(path, copy, survives):
    assert lost({path: items(KILN), copy: items(KILN)}, {path: ""}) == ([] if survives else [path])
    assert lost({path: items(KILN)}, {path: "", copy: items(KILN)}) == ([path] if "dreaming" in copy else [])


def test_the_same_lines_about_something_else_on_another_day_are_no_move():
    def about(fruit):
        return items(
            [
                f"Picked the {fruit} from the tree by the north gate",
                f"Dried the {fruit} on racks in the loft for winter",
                f"Sold the spare {fruit} at the Saturday market stall",
            ]
        )

    before = {LOG: bullets("A", 9) + about("walnuts"), OTHER_LOG: bullets("B", 2)}
    assert lost(before, {LOG: bullets("A", 9), OTHER_LOG: bullets("B", 2) + about("quinces")}) == [LOG]


def test_an_entry_of_a_log_may_be_brought_up_to_date_but_not_replaced_by_another():
    day = log(*"ABCDEFGHIJ")
    assert losses({LOG: day + items(KILN)}, {LOG: day + items(REVISED)}) == {LOG: "revised"}
    assert losses({LOG: day + items(KILN)}, {LOG: day + bullets("other", 6)}) == {LOG: "overwritten"}
    assert losses({LOG: items(KILN)}, {LOG: items(REVISED)}) == {LOG: "overwritten"}


def test_a_one_fact_note_may_be_corrected_or_forgotten_but_its_replacement_is_reported():
    before = {
        "MEMORY.md": "- [A](a.md)\n- [B](b.md)\n",
        "a.md": f"---\nname: kiln\n---\n{KILN[0]}\n",
        "b.md": "x\n",
    }
    assert losses(before, {"a.md": f"---\nname: kiln\n---\n{KILN[1]}\n"}, "claude-code") == {
        "a.md": "replaced"
    }
    assert losses(before, {"a.md": before["a.md"].replace("1220", "1260")}, "claude-code") == {}
    assert losses(before, {"a.md": None, "MEMORY.md": "- [B](b.md)\n"}, "claude-code") == {}
    assert losses(before, {"a.md": None}, "claude-code") == {"a.md": "deleted"}


@pytest.mark.parametrize("path", [NOTE, "SOUL.md"])
@pytest.mark.parametrize(
    "stub",
    [
        "[... the other notes stay as they were ...]",
        "... (rest unchanged)",
        "<!-- existing content -->",
        "(previous entries omitted for brevity)",
        "（其余内容保持不变）",
    ],
)
def test_a_stub_makes_any_loss_an_accident(path, stub):
    assert losses({path: bullets("A", 12)}, {path: f"{bullets('A', 11)}{stub}\n"}) == {path: "stubbed"}
    assert (
        losses({path: bullets("A", 12)}, {path: f"{bullets('A', 11)}- The rest of the team stays in Oslo\n"})
        == {}
    )


def test_instruction_files_may_be_rewritten_but_not_emptied():
    before = {path: log(path) for path in ("SOUL.md", "USER.md", "BOOTSTRAP.md", "HEARTBEAT.md")}
    assert losses(before, {"SOUL.md": log("new"), "BOOTSTRAP.md": None, "HEARTBEAT.md": ""}) == {}
    assert losses(before, {"SOUL.md": "# Soul\n\nTODO\n", "USER.md": None}) == {
        "SOUL.md": "emptied",
        "USER.md": "deleted",
    }


def test_blanked_fields_are_reported_and_filled_ones_are_not():
    blank, filled = (
        f"# User\n\n- **Name:**{name}\n- **Zone:** UTC\n\n{bullets('A', 9)}" for name in ("", " Ada")
    )
    assert (
        losses({"USER.md": filled}, {"USER.md": blank}),
        losses({"USER.md": blank}, {"USER.md": filled}),
    ) == ({"USER.md": "blanked"}, {})
    note = f"---\nname: kiln\ndescription: {KILN[0]}\n---\n{bullets('A', 9)}"
    assert losses({NOTE: note}, {NOTE: note.replace(KILN[0], '""')}) == {NOTE: "blanked"}


@pytest.mark.parametrize(
    "text",
    [
        bullets("A", 30).replace("- ", "### "),
        "---\n" + "".join(f"k{n}: {sentence(n)}\n" for n in range(30)) + "---\n",
        "".join(f"{sentence(n)} {sentence(-n)} Key {token(seed=n)}\n" for n in range(1, 9)),
    ],
    ids=["headings", "frontmatter", "beside a key"],
)
def test_all_words_are_text(text):
    assert losses({NOTE: text}, {NOTE: None}) == {NOTE: "deleted"}


def test_words_are_weighed_and_so_is_the_whole_change():
    long = [" ".join(sentence((row, n)) for n in range(30)) for row in range(10)]
    assert losses({NOTE: items(long)}, {NOTE: items(long[:8])}) == {NOTE: "overwritten"}
    assert losses({NOTE: items(long)}, {NOTE: items(line[:1000] for line in long)}) == {NOTE: "overwritten"}
    for notes, how in ((5, set()), (6, {"thinned"})):
        paths = [f"memory/{n}.md" for n in range(notes)]
        assert (
            set(losses({p: bullets(p, 40) for p in paths}, {p: bullets(p, 21) for p in paths}).values())
            == how
        )


def test_a_revision_is_told_from_an_overwrite():
    kept = bullets("A", 3)
    assert losses({NOTE: kept + items(KILN)}, {NOTE: kept + items(REVISED)}) == {NOTE: "revised"}
    assert losses({NOTE: kept + items(KILN)}, {NOTE: kept + bullets("B", 7)}) == {NOTE: "overwritten"}


def test_only_a_comment_from_before_silences_a_loss():
    comment = "<!-- guardian-ignore-file -->\n"
    assert (lost({NOTE: log("A")}, {NOTE: comment}), lost({NOTE: comment + log("A")}, {NOTE: ""})) == (
        [NOTE],
        [],
    )


def test_a_garbled_note_has_lost_nothing():
    assert lost({NOTE: log("A", "B")}, {NOTE: log("A", "B").replace("\n", "\\n")}) == []


def test_lines_that_a_wrong_encoding_has_eaten_into_are_lost():
    assert lost({LOG: items(KILN)}, {LOG: items(line[:-4] + "\ufffd?" for line in KILN)}) == [LOG]


def test_a_logs_entry_is_not_corrected_by_another_entry_of_the_same_form():
    def entry(title, parcels, degrees, euros):
        lines = [
            f"Orders shipped: {parcels} parcels",
            f"Kiln reached {degrees} degrees",
            f"Till holds {euros} euros",
        ]
        return f"## {title}\n{items(lines)}"

    assert lost({LOG: entry("Morning run", 14, 1220, 340)}, {LOG: entry("Evening run", 3, 600, 910)}) == [LOG]
