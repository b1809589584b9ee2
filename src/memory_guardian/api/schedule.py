"""`init --schedule`: the weekly job, and what it does when it runs."""

import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from memory_guardian import shell
from memory_guardian.api import proposals
from memory_guardian.api import sync as syncing
from memory_guardian.api.fix import Wishes, close, examine, propose_fix
from memory_guardian.api.judgements import judgements_at
from memory_guardian.api.places import everywhere_if_home, memories_at
from memory_guardian.asking.reviewer import Reviewer
from memory_guardian.errors import BusyError, GuardianError
from memory_guardian.guard import schedule, upkeep
from memory_guardian.guard.schedule import Job, Scheduler
from memory_guardian.sync.settings import read_sync_settings
from memory_guardian.text import wording
from memory_guardian.text.secrets import mask
from memory_guardian.workspace import folders
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace

#: The seconds to wait before each new try, when an agent or git was writing.
_PAUSES = (1, 5, 30, 120)


@dataclass(frozen=True)
class ScheduleSetup:
    """A weekly job, waiting for someone to confirm it."""

    job: Job
    scheduler: Scheduler
    memories: tuple[Workspace, ...]
    #: What it runs, as its owner would type it.
    commands: tuple[str, ...]

    @property
    def files(self) -> dict[Path, bytes]:
        return schedule.files_of(self.job, self.scheduler)


@dataclass(frozen=True)
class Run:
    did: str
    failures: tuple[str, ...] = ()


def propose_schedule(place: Place, reviewer: str | None) -> ScheduleSetup:
    """Return the job for the memories at a place or, in the home folder, for all of the user's."""
    place = everywhere_if_home(place)
    memories = memories_at(place)
    first = memories[0]
    folder = first.covered_from or first.project or first.root
    arguments = ["fix", "--yes", *(["--commit"] * any(memory.usable_repo for memory in memories))]
    arguments += ["--all"] * place.is_everywhere
    if reviewer is not None:
        program = "ollama" if reviewer.startswith("ollama:") else next(iter(shell.split(reviewer)), "")
        if not shutil.which(program):
            raise GuardianError(
                f"The reviewer `{program}` was not found.", "Install it, or give its full path."
            )
        arguments += ["--reviewer", reviewer]
    layout = ["--layout", first.layout.name] if first.is_named else []
    command = [
        sys.executable,
        "-P",
        "-m",
        "memory_guardian",
        "-C",
        str(folder),
        *layout,
        *arguments,
        "--scheduled",
    ]
    job = Job(folder, command, place.caller if reviewer else folder, schedule.inherited_variables())
    typed = [shell.join("guardian", *arguments), *(["guardian sync"] if read_sync_settings().remote else [])]
    return ScheduleSetup(job, schedule.scheduler_here(), tuple(memories), tuple(typed))


def install(setup: ScheduleSetup) -> None:
    schedule.install(setup.job, setup.scheduler)
    for memory in setup.memories:
        upkeep.update(memory, scheduled=str(memory.today))


def run(place: Place, wishes: Wishes, reviewer: Reviewer | None) -> Run:
    """Sync, fix and sync again, and record how that went. A failed step does not stop the others."""
    from filelock import FileLock, Timeout

    lock = folders.user_state("locks") / folders.key_of(str(place.folder.resolve()))
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(lock, timeout=0):
            done = _run(place, wishes, reviewer)
    except Timeout:
        return Run("Skipped, because the previous run has not finished")
    for memory in memories_at(place):
        today = str(place.today)
        upkeep.update(memory, last_ran=today, scheduled=today, did=done.did, failure=" ".join(done.failures))
    return done


def _run(place: Place, wishes: Wishes, reviewer: Reviewer | None) -> Run:
    failures: list[str] = []

    def attempt(step: Callable[[], str]) -> str:
        for pause in (*_PAUSES, 0):
            try:
                return step()
            except (GuardianError, OSError) as error:
                if not pause or not isinstance(error, BusyError):
                    failures.append(wording.shorten(mask(str(error)), 400))
                    break
                time.sleep(pause)
        return ""

    attempt(partial(_sync, place))
    did = attempt(partial(_fix, place, wishes, reviewer))
    # Without its reviewer, `fix` still keeps memory under its cap.
    did = did or (attempt(partial(_fix, place, wishes, None)) if reviewer else "")
    attempt(partial(_sync, place))
    return Run(did, tuple(dict.fromkeys(failures)))


def _fix(place: Place, wishes: Wishes, reviewer: Reviewer | None) -> str:
    judgements = judgements_at(place, reviewer) if reviewer else {}
    repair = propose_fix(examine(place), replace(wishes, judgements=judgements))
    (proposals.settle if repair.proposal.is_empty else proposals.apply)(repair.proposal)
    close(repair, judgements.values())
    return repair.did


def _sync(place: Place) -> str:
    if (settings := read_sync_settings()).remote:
        report = syncing.sync(place, settings)
        if report.failures or any(memory.held for memory in report.memories):
            raise GuardianError("Some notes were not synced.", "Run: guardian sync")
    return ""
