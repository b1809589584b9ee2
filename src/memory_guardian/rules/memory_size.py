"""Memory has grown into a danger zone.

Lines are counted without the archive. Yellow (`zones.yellow`, 2,000) is a note, orange (`zones.orange`,
3,000) a warning and red (`zones.red`, 5,000) an error. Red is only a warning once semantic search is set up.

Fix: `guardian promote --archive` saves what lasts and moves old sessions out of the count. In the red zone,
`guardian search --semantic QUERY` builds a FAISS index.
"""

from collections.abc import Iterator

from memory_guardian.analysis.health.size import action_for, active_lines, zone_of, zone_starts
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory

_LEVELS = {"yellow": Severity.NOTE, "orange": Severity.WARNING, "red": Severity.ERROR}


def find(memory: Memory) -> Iterator[Finding]:
    lines = active_lines(memory)
    zone = zone_of(lines, memory.config)
    if zone in _LEVELS:
        severity = Severity.WARNING if zone == "red" and memory.has_semantic_index() else _LEVELS[zone]
        message = (
            f"{lines:,} lines outside the archive; {zone} starts at {zone_starts(memory.config)[zone]:,}"
        )
        yield Finding("memory-size", severity, memory.layout.folder or ".", message, action_for(zone, memory))
