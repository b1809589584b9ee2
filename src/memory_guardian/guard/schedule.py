"""Run a command every week: by a systemd user timer, a launchd agent, or a line to add by hand."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from memory_guardian import shell
from memory_guardian.errors import GuardianError
from memory_guardian.memory.tree import REGULAR
from memory_guardian.workspace import atomic, folders

_PREFIX = "memory-guardian-"
#: Variables that the job inherits from the shell that sets it up. They hold locations, never credentials.
_INHERITED = re.compile(
    r"PATH|OLLAMA_HOST|(?:XDG_(?!RUNTIME)|CLAUDE|CODEX|GEMINI|HERMES|\w+CLAW).*_(?:HOME|DIR)"
)
_DESCRIPTION = "Memory Guardian: weekly fix, and sync if it is set up"


class Scheduler(StrEnum):
    SYSTEMD = "systemd"
    LAUNCHD = "launchd"
    CRON = "cron"
    TASK_SCHEDULER = "Task Scheduler"


@dataclass(frozen=True)
class Job:
    #: The folder that the job maintains. There is one job per folder.
    folder: Path
    command: Sequence[str]
    #: The job's working directory, which matters if the reviewer is given as a relative path.
    start_in: Path
    variables: Mapping[str, str]

    @property
    def name(self) -> str:
        return _PREFIX + folders.key_of(str(self.folder))


def inherited_variables() -> dict[str, str]:
    """Return the variables that the job needs. PATH is tidied, since a crontab's lines must be short."""
    found = {name: value for name, value in sorted(os.environ.items()) if _INHERITED.fullmatch(name)}
    return found | {"PATH": os.pathsep.join(dict.fromkeys(filter(os.path.isdir, os.get_exec_path())))}


def scheduler_here() -> Scheduler:
    """Return the scheduler that is available to this user."""
    native = {"darwin": Scheduler.LAUNCHD, "win32": Scheduler.TASK_SCHEDULER}.get(sys.platform)
    return native or (
        Scheduler.CRON if _failure("systemctl", "--user", "show-environment") else Scheduler.SYSTEMD
    )


def files_of(job: Job, scheduler: Scheduler) -> dict[Path, bytes]:
    """Return the files that install the job. Cron and the Task Scheduler have none."""
    if scheduler is Scheduler.LAUNCHD:
        import plistlib

        agent = {
            "Label": job.name,
            "ProgramArguments": list(job.command),
            "WorkingDirectory": str(job.start_in),
            "EnvironmentVariables": dict(job.variables),
            "StartCalendarInterval": {"Weekday": 1, "Hour": 4, "Minute": 0},
        }
        return {_launchd_folder() / f"{job.name}.plist": plistlib.dumps(agent)}
    service = [
        *("[Unit]", f"Description={_DESCRIPTION}", "", "[Service]", "Type=oneshot"),
        f"WorkingDirectory={str(job.start_in).replace('%', '%%')}",
        *(f"Environment={_unit_word(f'{name}={value}')}" for name, value in job.variables.items()),
        "ExecStart=" + " ".join(_unit_word(word).replace("$", "$$") for word in job.command),
    ]
    timer = [
        *("[Unit]", f"Description={_DESCRIPTION}", "", "[Timer]", "OnCalendar=weekly", "Persistent=true"),
        *("RandomizedDelaySec=1h", "", "[Install]", "WantedBy=timers.target"),
    ]
    units = {"service": service, "timer": timer} if scheduler is Scheduler.SYSTEMD else {}
    return {
        _systemd_folder() / f"{job.name}.{kind}": os.fsencode("\n".join([*lines, ""]))
        for kind, lines in units.items()
    }


def line_to_add(job: Job, scheduler: Scheduler) -> str:
    """Return the line for `crontab -e`, or the command that creates the task on Windows."""
    if scheduler is Scheduler.TASK_SCHEDULER:
        run = subprocess.list2cmdline(job.command).replace('"', "'")
        return f'schtasks /Create /F /SC WEEKLY /D MON /ST 12:00 /TN {job.name} /TR "{run}"'
    variables = (f"{name}={shlex.quote(value)}" for name, value in job.variables.items())
    run = " ".join(["cd", shlex.quote(str(job.start_in)), "&&", *variables, shlex.join(job.command)])
    return "0 4 * * 1 " + run.replace("%", r"\%") + " >/dev/null"


def install(job: Job, scheduler: Scheduler) -> None:
    """Write the job's files, and start its timer."""
    for path, data in files_of(job, scheduler).items():
        atomic.write_whole(path, data, REGULAR)
    if scheduler is Scheduler.LAUNCHD:
        file = str(_launchd_folder() / f"{job.name}.plist")
        _failure("launchctl", "unload", file)  # an earlier version of it, if there is one
        failure = _failure("launchctl", "load", "-w", file)
    else:
        failure = _failure("systemctl", "--user", "daemon-reload")
        failure = failure or _failure("systemctl", "--user", "enable", "--now", f"{job.name}.timer")
    if failure:
        raise GuardianError(f"The job was written, but not started: {failure}", "Fix that, then retry.")


def installed_files(folder: Path | None = None) -> list[Path]:
    """Return the files of the job for this folder or, without one, those of every job."""
    name = _PREFIX + (folders.key_of(str(folder)) if folder else "?" * 16)
    return [
        path for parent in (_systemd_folder(), _launchd_folder()) for path in sorted(parent.glob(f"{name}.*"))
    ]


def uninstall(files: Sequence[Path]) -> None:
    """Stop these jobs, and delete their files."""
    for path in files:
        if path.suffix == ".timer":
            _failure("systemctl", "--user", "disable", "--now", path.name)
            (path.parent / "timers.target.wants" / path.name).unlink(missing_ok=True)
        elif path.suffix == ".plist":
            _failure("launchctl", "unload", str(path))
    for path in files:
        path.unlink()
    if any(path.suffix == ".timer" for path in files):
        _failure("systemctl", "--user", "daemon-reload")


def _failure(*command: str) -> str:
    """Run a command, and return why it failed, or the empty string."""
    try:
        done = subprocess.run(command, input="", capture_output=True, text=True, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return f"`{shell.join(*command)}` failed. {done.stderr.strip()}" if done.returncode else ""


def _unit_word(word: str) -> str:
    """Quote a word as systemd reads it."""
    escaped = word.replace("%", "%%")
    return escaped if re.fullmatch(r"[\w/.:=@+-]+", word) else json.dumps(escaped, ensure_ascii=False)


def _systemd_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")


def _launchd_folder() -> Path:
    return Path.home() / "Library/LaunchAgents"
