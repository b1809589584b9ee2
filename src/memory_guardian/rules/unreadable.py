"""A note cannot be read as text.

It is binary junk, a broken link, closed to this user, or larger than `limits.file_mb` (32). Bytes that are
not UTF-8 are only a warning: a host shows them as junk, and Guardian keeps them exactly and never guesses
what they mean. UTF-16 with a byte order mark and any line ends are fine.

Fix: `guardian recover PATH` finds the last readable version. For stray bytes, save the note as UTF-8.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity, as_argument, guardian
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined:
        if flaw := note.flaw:
            yield Finding(
                "unreadable",
                Severity.ERROR if flaw.severe else Severity.WARNING,
                note.path,
                flaw.cause,
                "Mend it, or find a readable version" if flaw.severe else "Save it as UTF-8.",
                flaw.line,
                identity=note.name,
                remedy=guardian("recover", as_argument(note.path)) if flaw.severe else None,
            )
