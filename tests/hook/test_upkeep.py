"""Upkeep with nobody there: old records rolled out under --mend, the weekly job, and the agent's reminder."""

import json
import os
import plistlib
import shlex
import sys
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import pytest
from interrupt import interrupt
from support import bullets, log, sections

from memory_guardian.api.watch import look
from memory_guardian.guard.schedule import Job, Scheduler, files_of, line_to_add
from memory_guardian.workspace.discovery import Place, discover

RULES = "# Memory\n\n## Rules\n\n- Never fire the kiln unattended.\n"
OVER_CAP = RULES + sections((date(2026, 1, 1) + timedelta(days) for days in range(40)), each=10)
ONLY_RULES = RULES + bullets("rule", 400)


@pytest.fixture
def mending(hooked):
    hooked.guardian("hook", "install", "--mend", "--notify", "cat >> .git/told")
    return hooked


def all_lines(ws):
    return [line for path in ws.root.rglob("*.md") for line in path.read_text().splitlines()]


def session_start(ws, today="2026-03-20"):
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(ws.root)})
    return ws.guardian("hook", "agent", stdin=event, env={"GUARDIAN_TODAY": today}).stdout


@pytest.mark.parametrize("was_over_before", [False, True])
def test_a_commit_rolls_the_oldest_records_out(mending, was_over_before):
    mending.commit({"MEMORY.md": OVER_CAP if was_over_before else RULES})
    said = mending.write({"MEMORY.md": OVER_CAP + "- One more.\n"}).try_commit("-a").said
    assert "oldest dated records moved" in said
    assert mending.git("status", "--short") == ""
    assert not (mending / ".git/told").exists()
    loaded = mending.read("MEMORY.md")
    assert 15_000 < len(loaded) <= 18_000
    assert "Never fire" in loaded
    assert "## 2026-01-01" not in loaded
    lines = all_lines(mending)
    assert all(lines.count(line) == 1 for line in OVER_CAP.splitlines() if line.startswith("- "))


def test_a_rollout_commits_no_unstaged_writing(mending):
    mending.stage({"MEMORY.md": OVER_CAP}).write({"MEMORY.md": OVER_CAP + "- Not ready.\n"}).try_commit()
    assert mending.git("show", "HEAD:MEMORY.md") == OVER_CAP.rstrip()
    assert len(mending.read("MEMORY.md")) <= 18_000


def test_where_only_judgement_helps_the_owner_and_the_agent_are_told_once(mending):
    assert "not-loaded" in mending.write({"MEMORY.md": ONLY_RULES}).try_commit("-a").said
    assert mending.write({"MEMORY.md": ONLY_RULES + "- Always sweep.\n"}).try_commit("-a").said == ""
    assert mending.read(".git/told").count("Memory Guardian, in") == 1
    assert "not-loaded" in session_start(mending)
    assert session_start(mending) == ""


def test_the_watcher_rolls_out_and_yields_to_an_undo(hooked):
    def watch_once():
        return look(discover(Place(hooked.root, date(2026, 3, 20), hooked.root)), may_mend=True)

    hooked.write({"MEMORY.md": OVER_CAP})
    news = watch_once()
    assert news.rolled == ("MEMORY.md",)
    assert news.findings == ()
    hooked.guardian("undo", "--yes")
    assert watch_once().rolled == ()
    assert hooked.read("MEMORY.md") == OVER_CAP


def test_the_agent_hears_of_overdue_upkeep_at_most_once_a_week(hooked):
    assert session_start(hooked) == ""
    assert "upkeep is overdue" in session_start(hooked, "2026-04-10")
    assert session_start(hooked, "2026-04-16") == ""
    assert "upkeep is overdue" in session_start(hooked, "2026-04-17")


@pytest.fixture
def systemctl(tmp_path, monkeypatch):
    """A stand-in for systemctl that only records its arguments. Returns the record's path."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {folder}/calls\n')
    (folder / "systemctl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder / "calls"


def installed_job(home):
    [service] = (home / ".config/systemd/user").glob("*.service")
    return shlex.split(service.read_text().partition("ExecStart=")[2])[4:]


@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
def test_the_weekly_job_is_previewed_installed_run_shown_and_removed(hooked, home, systemctl):
    hooked.commit({"MEMORY.md": OVER_CAP, "memory/2026-01-05.md": log("Old")})
    assert "OnCalendar=weekly" in hooked.guardian("init", "--schedule", "--dry-run").stdout
    assert not (home / ".config").exists()
    said = hooked.guardian("init", "--schedule", "--yes").stdout
    assert f"Environment=PATH={systemctl.parent}" in said.replace('"', "")
    assert "--user enable --now memory-guardian-" in systemctl.read_text()
    hooked.guardian(*installed_job(home))
    assert hooked.git("log", "-1", "--format=%s").startswith("Fix memory")
    assert "Upkeep last ran on 2026-03-20. Fixed: 1 stale-session" in hooked.guardian().stdout
    assert session_start(hooked, "2026-03-30") == ""
    assert "has not run since" in hooked.guardian("--today", "2026-04-20").stdout
    hooked.guardian("uninstall", "--yes")
    assert list((home / ".config/systemd/user").iterdir()) == []
    assert "--user disable --now" in systemctl.read_text()


def test_a_failing_reviewer_is_shown_and_the_fix_is_still_made(hooked):
    hooked.commit({"MEMORY.md": OVER_CAP})
    failing = shlex.join([sys.executable, "-c", "raise SystemExit(7)"])
    hooked.guardian("fix", "--yes", "--commit", "--scheduled", "--reviewer", failing, code=2)
    assert len(hooked.read("MEMORY.md")) <= 18_000
    assert "It failed: The reviewer failed with exit code 7" in hooked.guardian().stdout


def test_the_job_tries_again_when_the_agent_was_writing(hooked):
    hooked.commit({"MEMORY.md": OVER_CAP})
    agent = partial(interrupt, 1, f"append:{hooked / 'MEMORY.md'}")
    lock = hooked / ".git/index.lock"
    lock.touch()
    hooked.run(["sh", "-c", f"(sleep 2; rm {shlex.quote(lock.as_posix())}) >/dev/null 2>&1 &"])
    hooked.guardian("fix", "--yes", "--commit", "--scheduled", prepare=agent)
    assert len(hooked.read("MEMORY.md")) < 18_100
    assert all_lines(hooked).count("- A line from the agent.") == 1


def test_each_scheduler_gets_the_command_word_for_word():
    command = ["/opt/my python", "fix", "--reviewer", 'llm -s "100% $sure"']
    job = Job(Path("/notes"), command, Path("/notes"), {"PATH": "/opt/bin"})
    [plist] = files_of(job, Scheduler.LAUNCHD).values()
    assert plistlib.loads(plist)["ProgramArguments"] == command
    service, _ = files_of(job, Scheduler.SYSTEMD).values()
    assert rb'ExecStart="/opt/my python" fix --reviewer "llm -s \"100%% $$sure\""' in service
    assert r"""PATH=/opt/bin '/opt/my python' fix --reviewer 'llm -s "100\% $sure"'""" in line_to_add(
        job, Scheduler.CRON
    )
