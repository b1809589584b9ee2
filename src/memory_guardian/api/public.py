"""The public Python interface, which `memory_guardian` exports."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from memory_guardian.api.check import Scope
from memory_guardian.api.check import check as verdict_at
from memory_guardian.api.report import CheckReport, report_of
from memory_guardian.api.status import StatusReport, status_at
from memory_guardian.errors import GuardianError
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place

__all__ = ["CheckReport", "Finding", "GuardianError", "Severity", "StatusReport", "check", "status"]


def check(
    path: str | os.PathLike[str] | None = None,
    *,
    today: date | None = None,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
) -> CheckReport:
    """Return the report of `guardian check PATH`. Raise `GuardianError` where it would exit with 2."""
    return report_of(verdict_at(_place(path, today), Scope(tuple(select), tuple(ignore))))


def status(path: str | os.PathLike[str] | None = None, *, today: date | None = None) -> StatusReport:
    """Return the report of `guardian status PATH`."""
    return status_at(_place(path, today))


def _place(path: str | os.PathLike[str] | None, today: date | None) -> Place:
    return Place(Path(path or "."), today or current_date(), Path.cwd(), is_named=path is not None)
