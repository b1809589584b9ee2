"""A note cannot be read as text.

It is binary junk, a broken link, closed to this user, or larger than `limits.file_mb` (32). Stray bytes from
a legacy encoding are only a warning: Guardian reads them as Windows-1252, but a host may show them as junk.
UTF-16, a byte order mark and any line ends are fine.

Fix: `guardian recover PATH` finds the last readable version. For stray bytes, save the note as UTF-8.
"""

import shlex
from collections.abc import Iterator

from memory_guardian.model.findings import Finding, Severity
from memory_guardian.model.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined:
        if flaw := note.flaw:
            severity = Severity.ERROR if flaw.severe else Severity.WARNING
            repair = f"Mend it, or find a readable version: guardian recover {shlex.quote(note.path)}"
            hint = repair if flaw.severe else "Save it as UTF-8."
            yield Finding("unreadable", severity, note.path, flaw.cause, hint, flaw.line, identity=note.name)
