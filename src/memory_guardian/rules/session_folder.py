"""The session folder has a subfolder named for a date.

Tools that expect a flat folder miss the sessions in it. It applies to the `aget` and `guardian` layouts.
`checkpoints/` is never reported.

Fix: `guardian fix` moves the sessions up, with the date in their names.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from memory_guardian.analysis.health.sessions import take_inventory
from memory_guardian.edits.archive import move_sessions
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text.dates import date_of_path
from memory_guardian.text.paths import folders_above, is_markdown, is_within

FIX = "move sessions up, with the date in their names"


def find(memory: Memory) -> Iterator[Finding]:
    for path in memory.view(take_inventory).date_folders:
        fixable = any(is_within(inside, path) for inside in memory.tree.files)
        hint = "Move its sessions up" if fixable else "It is empty, so remove it."
        yield Finding("session-folder", Severity.WARNING, path, "is a date subfolder", hint, fixable=fixable)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    folders, sessions = {finding.path for finding in findings}, draft.start.layout.sessions
    paths = (path for path in sorted(draft.memory.tree.files) if not folders.isdisjoint(folders_above(path)))
    move_sessions(
        draft, {path: posixpath.join(sessions, _flat_name(path)) for path in paths if path not in draft.held}
    )


def _flat_name(path: str) -> str:
    name, day = posixpath.basename(path), date_of_path(path)
    if day is None:
        return f"{posixpath.basename(posixpath.dirname(path))}_{name}"
    stem, ending = posixpath.splitext(name)
    topic = re.sub(rf"(?i)^session|{day:%Y}[-_]?{day:%m}[-_]?{day:%d}", "", stem).strip("-_ ")
    return f"session_{day}_{topic or 'log'}{ending}" if is_markdown(name) else f"{day}_{name}"
