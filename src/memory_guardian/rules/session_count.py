"""There are too many session files.

It warns above `sessions.warn_files` (200) and is an error above `sessions.error_files` (500). Checkpoints are
counted separately.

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
    return findings_for(memory, "session-count", memory.view(take_inventory).too_many)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    archive_stale(draft, findings)
