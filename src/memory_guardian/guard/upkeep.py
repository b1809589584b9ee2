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

#: Upkeep is weekly. A schedule that has not run for twice that long counts as none.
DAYS = 7


@dataclass(frozen=True)
class Upkeep:
    """Days are written as YYYY-MM-DD, and are empty where it has not happened."""

    last_ran: str = ""
    did: str = ""
    failure: str = ""
    #: When a schedule was installed, or last ran.
    scheduled: str = ""
    #: When the agent hook last looked for overdue work.
    looked: str = field(default="", metadata=INTERNAL)
    #: The files of which the agent has been told that only judgement can bring them under their cap.
    told: list[str] = field(default_factory=list, metadata=INTERNAL)

    def is_scheduled(self, today: date) -> bool:
        return is_within_days(self.scheduled, today, 2 * DAYS)


def is_within_days(day: str, today: date, days: int) -> bool:
    return day > str(today - timedelta(days))


def upkeep_of(workspace: Workspace) -> Upkeep:
    """Return the record. One that is missing or damaged counts as new."""
    with suppress(OSError, ValueError, TypeError):
        return Upkeep(**json.loads(_file(workspace).read_bytes()))
    return Upkeep()


def update(workspace: Workspace, **changes: Any) -> None:
    """Change some fields of the record. Where it cannot be written, the work itself still counts."""
    before = upkeep_of(workspace)
    if (after := replace(before, **changes)) != before:
        with suppress(OSError):
            write_whole(_file(workspace), json.dumps(asdict(after)).encode())


def _file(workspace: Workspace) -> Path:
    return workspace.state_folder / "upkeep.json"
