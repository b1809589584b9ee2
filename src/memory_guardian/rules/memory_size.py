"""Memory has grown into a danger zone.

Lines are counted without the archive and without what a host generates for itself. Yellow (`zones.yellow`,
2,000) is a note, orange (`zones.orange`, 3,000) a warning and red (`zones.red`, 5,000) an error. Red is only
a warning once semantic search is set up.

Fix: `guardian fix` archives the stale sessions. Where long-term notes alone keep memory red, `guardian search
--semantic QUERY` builds a FAISS index.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.analysis.health.sessions import archivable
from memory_guardian.analysis.health.size import active_lines, advice_for, zone_of, zone_starts
from memory_guardian.edits.archive import archive_unreviewed
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory

FIX = "archive the stale sessions"
_LEVELS = {"yellow": Severity.NOTE, "orange": Severity.WARNING, "red": Severity.ERROR}


def find(memory: Memory) -> Iterator[Finding]:
    lines = active_lines(memory)
    zone = zone_of(lines, memory.config)
    if zone in _LEVELS:
        severity = Severity.WARNING if zone == "red" and memory.has_semantic_index() else _LEVELS[zone]
        message = (
            f"{lines:,} lines outside the archive; {zone} starts at {zone_starts(memory.config)[zone]:,}"
        )
        hint, remedy = advice_for(memory)
        fixable = bool(memory.view(archivable))
        yield Finding(
            "memory-size",
            severity,
            memory.layout.folder or ".",
            message,
            hint,
            remedy=remedy,
            fixable=fixable,
        )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    archive_unreviewed(draft, draft.memory.view(archivable))
