"""The Python interface."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from memory_guardian.model.errors import GuardianError
from memory_guardian.model.findings import Finding, Severity
from memory_guardian.reports.check import CheckReport, check_disk
from memory_guardian.reports.status import StatusReport, status_of
from memory_guardian.rules import choose
from memory_guardian.storage.clock import current_date
from memory_guardian.storage.discovery import discover
from memory_guardian.storage.workspace import Workspace

__all__ = ["CheckReport", "Finding", "GuardianError", "Severity", "StatusReport", "check", "status"]


def check(
    path: str | os.PathLike[str] | None = None,
    *,
    today: date | None = None,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
) -> CheckReport:
    """What `guardian check PATH` reports. Raises `GuardianError` where the command would exit with 2."""
    return check_disk(_workspace(path, today), choose(select, ignore))


def status(path: str | os.PathLike[str] | None = None, *, today: date | None = None) -> StatusReport:
    """What `guardian status PATH` reports."""
    return status_of(_workspace(path, today))


def _workspace(path: str | os.PathLike[str] | None, today: date | None) -> Workspace:
    return discover(Path(path or "."), today or current_date(), named=path is not None)
