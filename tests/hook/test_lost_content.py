import shlex

import pytest
from support import LOG, bullets, log


def lost(ws, before, after):
    ws.commit(before)
    return ws.write(after).findings("lost-content")


def test_an_overwrite_of_the_same_size_names_what_went_and_the_way_back(ws):
    (finding,) = lost(ws, {LOG: log("A", "B", "C")}, {LOG: log("D", "E", each=6)})
    assert all(f"Section {name}" in finding.message for name in "ABC")
    ws.guardian(*shlex.split(finding.hint.partition("guardian ")[2]), "--yes")
    assert ws.read(LOG) == log("A", "B", "C") + log("D", "E", each=6).removeprefix("# Log\n")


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


@pytest.mark.parametrize("path", ["memory/2026-03-18-school-board.md", "memory/permanent/advisory-board.md"])
def test_a_log_or_a_permanent_note_is_no_task_board(ws, path):
    assert [f.severity for f in lost(ws, {LOG: "x\n", path: log("A")}, {path: log("B")})] == ["error"]


def test_working_state_is_learnt_from_history_but_never_for_a_log_or_the_main_file(ws):
    paths = ["MEMORY.md", LOG, "memory/weather.md"]
    for version in "ABC":
        ws.commit({path: log(version + path) for path in paths})
    found = ws.write({path: log("D" + path) for path in paths}).findings("lost-content")
    assert [finding.severity for finding in found] == ["error", "error", "warning"]
    assert {event["path"] for event in ws.json("recover")["events"]} == set(paths[:2])


@pytest.mark.parametrize(
    "config",
    [
        None,
        "paths: {memory: elsewhere}\n",
        "paths: {memory: brain}\nrules: {lost-content: 'off'}\n",
        "version: 1\n",
    ],
)
def test_a_commit_cannot_silence_its_own_loss_through_the_settings(ws, config):
    base = ws.commit(
        {".guardian.yaml": "paths: {memory: brain}\n", "brain/a.md": log("A"), "elsewhere/b.md": "b\n"}
    )
    ws.guardian("hook", "install")
    ws.stage({".guardian.yaml": config, "brain/a.md": None})
    assert "brain/a.md: deleted" in ws.try_commit(code=1).stderr
    if config and "paths" in config:
        ws.commit({})
        assert [f["path"] for f in ws.json("check", "--base", base, code=1)["findings"]] == ["brain/a.md"]


def test_memory_whose_config_was_deleted_with_it_is_recovered(ws):
    ws.commit({".guardian.yaml": "paths: {memory: brain}\n", "brain/a.md": log("A")})
    ws.commit({".guardian.yaml": None, "brain/a.md": None})
    ws.guardian("recover", "--lost", "--yes")
    assert ws.read("brain/a.md") == log("A")


def test_memory_may_move_to_another_folder_and_is_guarded_there(ws):
    ws.commit({LOG: log("A"), "MEMORY.md": log("M")})
    ws.guardian("hook", "install")
    (ws / "agent").mkdir()
    ws.git("mv", "memory", "MEMORY.md", "agent")
    ws.try_commit()
    ws.stage({f"agent/{LOG}": ""}).try_commit(code=1)


def test_broken_settings_stop_only_a_commit_to_memory(ws):
    ws.commit({LOG: log("A")})
    ws.guardian("hook", "install")
    ws.commit({".guardian.yaml": "oops: [\n"})
    ws.stage({"code.py": ""}).try_commit()
    assert ".guardian.yaml" in ws.stage({LOG: ""}).try_commit(code=1).stderr


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_merge_that_drops_what_one_side_added_is_stopped_and_found(ws, side):
    ws.commit({LOG: "x\n", "MEMORY.md": bullets("old", 30)})
    ws.git("checkout", "-qb", "other")
    ws.commit({"MEMORY.md": bullets("old", 30) + bullets("theirs", 4)})
    ws.git("checkout", "-q", "main")
    ws.commit({"MEMORY.md": bullets("old", 30) + bullets("ours", 4)})
    ws.guardian("hook", "install")
    ws.write({".git/info/attributes": None})  # the merge driver would keep both sides
    ws.git("merge", "-X", side, "--no-edit", "other", code=1)
    ws.try_commit("--no-verify")
    ws.guardian("recover", "--lost", "--yes")
    assert all(bullets(tag, 4) in ws.read("MEMORY.md") for tag in ("ours", "theirs"))


def test_the_hint_for_a_range_brings_back_what_went_little_by_little(ws):
    base = ws.commit({LOG: "x\n", "MEMORY.md": bullets("A", 100)})
    for left in range(90, 40, -10):
        ws.commit({"MEMORY.md": bullets("A", left)})
    (finding,) = ws.json("check", "--base", base, "--select", "lost-content")["findings"]
    ws.guardian(*shlex.split(finding["hint"].partition("guardian ")[2]), "--yes")
    assert bullets("A", 100) in ws.read("MEMORY.md")
