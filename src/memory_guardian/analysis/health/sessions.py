"""The inventory of the session folder. `guardian sessions` and the `session-*` rules both read it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from memory_guardian.analysis.moves import script_that_names, why_unprotected
from memory_guardian.memory.findings import INTERNAL, Finding, Severity, as_argument, guardian
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.settings import MEGABYTE, Sessions
from memory_guardian.text import wording
from memory_guardian.text.dates import date_of_path
from memory_guardian.text.paths import is_within

_DATE_FOLDER = re.compile(r"20\d\d-.*|20\d{6}")


@dataclass(frozen=True)
class Alert:
    severity: Severity
    message: str


@dataclass(frozen=True)
class Inventory:
    directory: str
    files: int
    checkpoints: int
    has_checkpoints_folder: bool
    date_folders: tuple[str, ...]
    nonconforming: tuple[str, ...]
    bytes: int
    too_many: Alert | None = field(metadata=INTERNAL)
    too_large: Alert | None = field(metadata=INTERNAL)

    @property
    def alerts(self) -> list[Alert]:
        folders = f"{wording.count(len(self.date_folders), 'date subdirectory', 'date subdirectories')}"
        nested = (
            Alert(Severity.WARNING, f"{folders}: {wording.listed(self.date_folders)}")
            if self.date_folders
            else None
        )
        return [alert for alert in (self.too_many, self.too_large, nested) if alert]

    @property
    def status(self) -> str:
        worst = {alert.severity for alert in self.alerts}
        return "critical" if Severity.ERROR in worst else "warn" if worst else "ok"


def take_inventory(memory: Memory) -> Inventory:
    """What the session folder holds, and which limits it is past."""
    layout, config, sessions = memory.layout, memory.config, memory.sessions
    checkpoints = f"{layout.sessions}/checkpoints"
    inside = {note.path: note.file for note in sessions}
    if layout.sessions != layout.folder:
        inside |= {path: file for path, file in memory.tree.files.items() if is_within(path, layout.sessions)}
    size = sum(file.size for file in inside.values())
    folders = [
        f for f in memory.tree.folders if is_within(f, layout.sessions) and not is_within(f, checkpoints)
    ]
    pattern = re.compile(config.sessions.pattern, re.IGNORECASE)
    names_matter = layout.session_names_matter or "sessions.pattern" in config.given
    # A note in a date subfolder is reported with its folder.
    top_level = [note for note in sessions if note.path.rpartition("/")[0] == layout.sessions]
    return Inventory(
        directory=layout.sessions,
        files=len(sessions),
        checkpoints=sum(
            is_within(path, checkpoints) and path.endswith((".yaml", ".yml")) for path in memory.tree.files
        ),
        has_checkpoints_folder=checkpoints in memory.tree.folders,
        date_folders=tuple(
            sorted(f for f in folders if names_matter and _DATE_FOLDER.fullmatch(f.rpartition("/")[2]))
        ),
        nonconforming=tuple(
            note.path for note in top_level if names_matter and not pattern.fullmatch(note.name)
        ),
        bytes=size,
        too_many=_too_many(len(sessions), config.sessions),
        too_large=_too_large(size, config.sessions),
    )


def _too_many(count: int, limits: Sessions) -> Alert | None:
    for level, most in ((Severity.ERROR, limits.error_files), (Severity.WARNING, limits.warn_files)):
        if count > most:
            return Alert(level, f"{count:,} session files, limit {most:,}")
    return None


def _too_large(size: int, limits: Sessions) -> Alert | None:
    for level, megabytes in ((Severity.ERROR, limits.error_mb), (Severity.WARNING, limits.warn_mb)):
        if size > (most := int(megabytes * MEGABYTE)):
            return Alert(level, f"sessions take {wording.size(size)}, limit {wording.size(most)}")
    return None


def archivable(memory: Memory) -> dict[Note, str]:
    """Map each stale log that can be archived to a script that refers to it, or to "".

    Logs that the host still loads are left out, as are undated files, which may still be in use.
    """
    layout = memory.layout
    return {
        note: script_that_names(memory, note.path)
        for note in memory.stale_sessions()
        if date_of_path(note.path)
        or "session" in note.name.lower()
        or note.frontmatter.first("date", "created")
        if note.file.is_readable and memory.age_of(note) > layout.window_days
        if not why_unprotected(memory, note.path, layout.archive_path(note.path))
    }


def with_archiving(memory: Memory, finding: Finding) -> Finding:
    """Return the finding, marked as fixable or held back if any log can be archived."""
    scripts = memory.view(archivable).values()
    reason = f"{min(scripts)} names the logs" if scripts and all(scripts) else ""
    return replace(finding, fixable=bool(scripts) and not reason, held_back=reason)


def findings_for(memory: Memory, rule: str, alert: Alert | None) -> Iterator[Finding]:
    """Yield a finding for the alert, if there is one, with archiving sessions as its fix."""
    if alert:
        folder = memory.layout.sessions or "."
        remedy = None if memory.view(archivable) else guardian("promote", "--archive", as_argument(folder))
        hint = (
            "No session is old enough for `fix`. Review and archive them"
            if remedy
            else "Archive the stale sessions"
        )
        yield with_archiving(
            memory, Finding(rule, alert.severity, folder, alert.message, hint, remedy=remedy)
        )
