"""Commits that nobody watches, and the watcher."""

import os
import re
import shutil
import subprocess
import time
from threading import Event, Timer

import pytest
from support import GUARDIAN, LOG, TODAY, bullets, log, token

from memory_guardian.api.places import memories_at
from memory_guardian.api.watch import watch
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place

NOTE = "memory/kiln.md"


@pytest.fixture
def mending(ws, tmp_path):
    ws.commit({"SOUL.md": "# Soul\n", "MEMORY.md": "# Memory\n", LOG: log("A"), NOTE: log("K")})
    ws.guardian("hook", "install", "--mend", "--notify", f"cat >> '{tmp_path}/it said'")
    return ws


def test_each_refusal_saves_what_was_not_committed_and_a_second_points_to_mend(hooked):
    new = f"memory/{TODAY}.md"
    assert "--mend" not in hooked.stage({LOG: log("X")}).try_commit(code=1).stderr
    assert "hook install --mend" in hooked.stage({new: log("N")}).try_commit(code=1).stderr
    assert all(
        f"2 commits refused since {TODAY}" in hooked.guardian(*c).stdout
        for c in (["status"], ["hook", "status"])
    )
    hooked.write({new: log("M")}).guardian("recover", "--lost", "--yes")
    hooked.try_commit("-a")
    assert (hooked.read(new), hooked.json("hook", "status")["refusals"]) == (log("N", "M"), None)


@pytest.mark.parametrize("how", [(), ("-a",), ("--", LOG)])
def test_a_log_is_merged_and_a_secret_moved_in_that_very_commit(mending, how, tmp_path):
    text = {LOG: log("B") + f"- Key {token()}\n"}
    (mending.write if how else mending.stage)(text).try_commit(*how)
    committed = mending.git("show", f"HEAD:{LOG}")
    assert (committed.startswith(log("A", "B")), token() in committed) == (True, False)
    assert token() in mending.read("memory/permanent/credentials.env")
    assert mending.git("status", "--short", "--untracked-files=no") == ""
    assert "both the old and the new text" in (tmp_path / "it said").read_text()


def test_what_is_not_staged_stays_out_of_the_commit(mending):
    mending.stage({LOG: log("B")}).write({LOG: log("B", "C")}).try_commit()
    assert (mending.git("show", f"HEAD:{LOG}") + "\n", mending.read(LOG)) == (
        log("A", "B"),
        log("A", "B", "C"),
    )


@pytest.mark.parametrize("way_out", ["--lost", "--accept"])
def test_other_damage_is_committed_and_named_until_it_is_settled(mending, way_out):
    mending.stage({NOTE: "- x\n"}).try_commit()
    mending.stage({LOG: log("A", "B")}).try_commit()
    assert mending.places("lost-content") == [(NOTE, None)]
    mending.guardian("recover", way_out, "--yes")
    assert mending.places("lost-content") == []


def test_a_secret_that_cannot_be_moved_still_refuses(mending, tmp_path):
    mending.stage({"memory/app.json": token()}).try_commit(code=1)
    said = (tmp_path / "it said").read_text()
    assert ("app.json" in said, token() in said) == (True, False)


def test_hook_status_shows_each_guard_and_when_it_ran(mending):
    mending.stage({"a": ""}).try_commit()
    status = mending.json("hook", "status")
    assert [(one["guard"], one["is_on"], bool(one["last_ran"])) for one in status["guards"]] == [
        ("commit", True, True),
        ("agent", False, False),
        ("watch", False, False),
    ]
    assert (status["mend"], status["notify"].endswith("it said'")) == (True, True)


def test_the_watcher_mends_a_log_reports_a_note_and_lets_a_branch_switch_pass(ws, tmp_path):
    def until(holds):
        deadline = time.monotonic() + 30
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def snapshots():
        return len(list((ws / ".git/guardian").glob("*/refs/snapshots/*")))

    ws.commit({LOG: log("A"), NOTE: log("K")})
    ws.git("branch", "old")
    ws.commit({NOTE: log("K", "L", "M")})
    told = tmp_path / "told"
    with subprocess.Popen(
        [*GUARDIAN, "watch", "--mend", "--notify", f"cat >> {told}"], cwd=ws.root, stdout=subprocess.PIPE
    ) as watcher:
        try:
            assert watcher.stdout.readline()
            assert "watched already" in ws.guardian("watch", code=2).stderr
            ws.git("checkout", "-q", "old")
            git_state = ws.state()[1:]
            ws.write({"memory/new/deep.md": log("D")})
            until(lambda: snapshots() > 1)
            ws.write({LOG: log("B"), "memory/new/deep.md": ""})
            until(lambda: told.exists() and "deep.md" in told.read_text())
        finally:
            watcher.terminate()
    assert (watcher.returncode, ws.read(LOG), ws.state()[1:]) == (0, log("A", "B"), git_state)
    assert NOTE not in told.read_text()


def test_installing_again_keeps_the_options(hooked):
    hooked.guardian("hook", "install", "--mend")
    assert "keep their earlier options" in hooked.guardian("hook", "install").stdout
    assert hooked.json("hook", "status")["mend"]


def test_the_hint_for_committed_damage_works_after_the_commit_and_marks_the_text_once(hooked):
    hooked.commit({"MEMORY.md": log("M", "N", "O")})
    hooked.guardian("hook", "install", "--mend")
    said = hooked.stage({"MEMORY.md": "# Log\n\n- New\n"}).try_commit().said
    hooked.guardian(*re.search(r"guardian (recover --lost .*MEMORY.md)", said)[1].split(), "--yes")
    assert bullets("O", 4) in hooked.read("MEMORY.md")
    assert re.findall(r"Restored: (.*),", hooked.read("MEMORY.md")) == ["this section and the next 2"]


def test_installing_says_that_ignored_notes_need_the_watcher(hooked):
    hooked.write({".gitignore": "*-20.md\n", "memory/2026-03-20.md": "x\n"})
    assert "guardian watch --mend" in hooked.guardian("hook", "install").stdout


def test_the_watcher_outlasts_a_remade_folder_an_odd_name_and_a_slow_rewrite(hooked):
    stop, told = Event(), []
    memories = memories_at(Place(hooked.root, current_date(), hooked.root))
    looks = watch(memories, may_mend=False, today=current_date, stop=stop)
    next(looks)
    shutil.rmtree(hooked / "memory")
    hooked.write({LOG: log("A", "B", "C"), os.fsdecode(b"memory/caf\xe9.md"): "x\n"})
    told += next(looks).findings
    with (hooked / LOG).open("w") as slowly:
        Timer(2.5, lambda: (slowly.write(log("A", "B", "C", "D")), slowly.close())).start()
        told += next(looks).findings
    assert told == []
    hooked.write({LOG: ""})
    assert next(news for news in looks if news.findings).findings[0].path == LOG
    looks.close()
