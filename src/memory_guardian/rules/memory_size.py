"""Memory has grown into the yellow, orange or red size zone.

Lines are counted without the archive and without what a host generates for itself. Yellow (`zones.yellow`,
2,000) is a note, orange (`zones.orange`, 3,000) a warning and red (`zones.red`, 5,000) an error. Red is only
a warning where archiving would not lower it, or once semantic search is set up.

Fix: `guardian fix` archives the stale sessions. Where long-term notes alone keep memory red, `guardian search
--semantic QUERY` builds a FAISS index.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.analysis.health.sessions import archivable, with_archiving
from memory_guardian.analysis.health.size import active_lines, advice_for, zone_of, zone_starts
from memory_guardian.edits.archive import archive_stale
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory

FIX = "archive the stale sessions"
_LEVELS = {"yellow": Severity.NOTE, "orange": Severity.WARNING, "red": Severity.ERROR}


def find(memory: Memory) -> Iterator[Finding]:
    lines = active_lines(memory)
    zone = zone_of(lines, memory.config)
    if zone in _LEVELS:
        is_handled = zone == "red" and (memory.has_semantic_index() or all(memory.view(archivable).values()))
        message = (
            f"{lines:,} lines outside the archive; {zone} starts at {zone_starts(memory.config)[zone]:,}"
        )
        hint, remedy = advice_for(memory)
        severity, folder = Severity.WARNING if is_handled else _LEVELS[zone], memory.layout.folder or "."
        yield with_archiving(memory, Finding("memory-size", severity, folder, message, hint, remedy=remedy))


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    archive_stale(draft, findings)
