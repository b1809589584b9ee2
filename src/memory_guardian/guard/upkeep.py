"""The record of a memory's upkeep: when `fix` last ran, what it did, and what the agent has been told."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from memory_guardian.memory.findings import INTERNAL
from memory_guardian.workspace.atomic import write_whole
from memory_guardian.workspace.workspace import Workspace

#: Upkeep is weekly. A schedule that has not run for twice as long is treated as not installed.
DAYS = 7


@dataclass(frozen=True)
class Upkeep:
    """The upkeep record. Dates are YYYY-MM-DD, or empty if the event has not happened."""

    last_ran: str = ""
    did: str = ""
    failure: str = ""
    #: When a schedule was installed, or last ran.
    scheduled: str = ""
    #: When the agent hook last looked for overdue work.
    looked: str = field(default="", metadata=INTERNAL)
    #: The over-cap files that the agent has already been told need a manual fix.
    told: list[str] = field(default_factory=list, metadata=INTERNAL)

    def is_scheduled(self, today: date) -> bool:
        return is_within_days(self.scheduled, today, 2 * DAYS)


def is_within_days(day: str, today: date, days: int) -> bool:
    return day > str(today - timedelta(days))


def upkeep_of(workspace: Workspace) -> Upkeep:
    """Return the record, or an empty one if it is missing or damaged."""
    with suppress(OSError, ValueError, TypeError):
        return Upkeep(**json.loads(_file(workspace).read_bytes()))
    return Upkeep()


def update(workspace: Workspace, **changes: Any) -> None:
    """Update some fields of the record. A failure to write it is ignored, so the work still succeeds."""
    before = upkeep_of(workspace)
    if (after := replace(before, **changes)) != before:
        with suppress(OSError):
            write_whole(_file(workspace), json.dumps(asdict(after)).encode())


def _file(workspace: Workspace) -> Path:
    return workspace.state_folder / "upkeep.json"
