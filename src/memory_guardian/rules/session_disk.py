"""The sessions take too much disk space.

It warns above `sessions.warn_mb` (50) and is an error above `sessions.error_mb` (100). Every file in the
session folder counts, checkpoints too.

Fix: `guardian fix` archives the stale sessions.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.analysis.health.sessions import findings_for, take_inventory
from memory_guardian.edits.archive import archive_stale
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.memory import Memory

FIX = "archive the stale sessions"


def find(memory: Memory) -> Iterator[Finding]:
    return findings_for(memory, "session-disk", memory.view(take_inventory).too_large)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    archive_stale(draft, findings)
