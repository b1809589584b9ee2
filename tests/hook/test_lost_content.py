import shlex
import textwrap

import pytest
from support import LOG, bullets, log, sentence, token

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


def items(lines, mark="- "):
    return "".join(f"{mark}{line}\n" for line in lines)


def lost(ws, before, after):
    ws.commit(before)
    return ws.write(after).findings("lost-content")


def test_an_overwrite_of_the_same_size_names_what_went_and_the_way_back(ws):
    (finding,) = lost(ws, {LOG: log("A", "B", "C")}, {LOG: log("D", "E", each=6)})
    assert all(f"Section {name}" in finding.message for name in "ABC")
    ws.guardian(*shlex.split(finding.hint.partition("guardian ")[2]), "--yes")
    assert ws.read(LOG) == log("A", "B", "C") + log("D", "E", each=6).removeprefix("# Log\n")


@pytest.mark.parametrize(
    ("had", "left", "fires"),
    [(100, 81, False), (100, 80, True), (6, 3, False), (5, 2, True), (3, 1, False), (1, 0, True)],
)
def test_thresholds(ws, had, left, fires):
    assert (
        bool(lost(ws, {LOG: "# Log\n" + bullets("A", had)}, {LOG: "# Log\n" + bullets("A", left)})) == fires
    )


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
def test_ordinary_editing_passes(ws, before, after):
    assert lost(ws, {LOG: before, "memory/2026-03-18.md": "x\n"}, after) == []


@pytest.mark.parametrize("copy", [items(PROSE), items(f"{line} too" for line in PROSE)])
def test_dropping_a_duplicate_passes(ws, copy):
    assert lost(ws, {LOG: items(PROSE), "MEMORY.md": copy}, {LOG: ""}) == []


def test_lookalike_entries_do_not_hide_a_loss(ws):
    def entries(hours):
        return "".join(
            f"## {hour}:00\n- Checked the inbox and replied to {sentence(hour)[:13]} about it\n"
            for hour in hours
        )

    assert lost(ws, {LOG: entries(range(8))}, {LOG: entries(range(10, 18))})


def test_dropping_dead_entries_from_an_index_passes(ws):
    index = "".join(f"- [{n}]({n}.md) {sentence(n)}\n" for n in range(6))
    assert lost(ws, {"MEMORY.md": index, "0.md": "x\n"}, {"MEMORY.md": "- [0](0.md)\n"}) == []


def test_working_state_is_only_a_warning(ws):
    names = ("memory-bank/activeContext.md", "memory-bank/projectbrief.md")
    found = lost(ws, {name: log(name) for name in names}, dict.fromkeys(names, log("new")))
    assert [finding.severity for finding in found] == ["warning", "error"]


def test_a_sparse_checkout_has_lost_nothing(ws):
    ws.commit({LOG: log("A"), "memory/old/a.md": log("B")})
    ws.git("sparse-checkout", "set", "--no-cone", "/" + LOG)
    assert ws.findings("lost-content") == []


def test_rev_judges_a_commit_and_base_reports_only_what_is_new(ws):
    base = ws.commit({"MEMORY.md": "- [Old](old.md)\n- [A](a.md)\n", "a.md": log("A")})
    bad = ws.commit({"a.md": log("B"), "MEMORY.md": "# Moved down\n\n- [Old](old.md)\n- [A](a.md)\n"})
    ws.commit({"code.py": ""})
    assert [f["rule"] for f in ws.json("check", "--rev", bad)["findings"]] == ["lost-content", "dead-link"]
    assert [f["rule"] for f in ws.json("check", "--base", base, code=1)["findings"]] == ["lost-content"]
    assert ws.json("check", "--base", bad, code=0)["findings"] == []


def test_base_is_not_blamed_for_what_it_gained_since(ws):
    ws.commit({LOG: log("A")})
    ws.git("branch", "topic")
    ws.commit({LOG: log("A", "B", "C")})
    ws.git("checkout", "-q", "topic")
    assert ws.json("check", "--base", "main", code=0)["findings"] == []


def test_an_index_fact_that_only_mentions_a_file_is_no_entry(ws):
    facts = items(f"{line}, as README.md says" for line in PROSE)
    assert lost(ws, {"MEMORY.md": f"- [A](a.md)\n{facts}", "a.md": "a\n"}, {"MEMORY.md": "- [A](a.md)\n"})


def test_a_users_own_section_on_sleep_is_not_the_hosts(ws):
    note = {"memory/health.md": f"## Deep Sleep\n\n{items(PROSE)}"}
    assert lost(ws, note | {LOG: log("A")}, dict.fromkeys(note))


def test_a_paragraph_counts_the_same_however_it_is_wrapped(ws):
    assert lost(ws, {LOG: " ".join(map(sentence, range(10))) + "\n"}, {LOG: "Quiet afternoon.\n"})


@pytest.mark.parametrize("path", ["memory/2026-03-18-school-board.md", "memory/permanent/advisory-board.md"])
def test_a_log_or_a_permanent_note_is_no_task_board(ws, path):
    assert [f.severity for f in lost(ws, {LOG: "x\n", path: log("A")}, {path: log("B")})] == ["error"]
