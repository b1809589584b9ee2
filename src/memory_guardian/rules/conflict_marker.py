"""A merge conflict was left unresolved in a note.

The agent reads both sides as true. Markers inside a code fence are an example, and pass.

Fix: keep the text that is right, which in a log is usually both sides, and delete the marker lines.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined:
        for first, last in note.conflicts:
            hint = "Keep the text that is right, and delete the marker lines."
            yield Finding(
                "conflict-marker",
                Severity.ERROR,
                note.path,
                "unresolved merge",
                hint,
                first,
                last,
                identity="-",
            )
