"""The sessions take too much disk space.

It warns above `sessions.warn_mb` (50) and is an error above `sessions.error_mb` (100). Every file in the
session folder counts, checkpoints too.

Fix: `guardian promote --archive`.
"""

from collections.abc import Iterator

from memory_guardian.analysis.health.sessions import take_inventory
from memory_guardian.memory.findings import Finding, guardian
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    if alert := memory.view(take_inventory).too_large:
        hint = "Clear old sessions"
        yield Finding(
            "session-disk",
            alert.severity,
            memory.layout.sessions or ".",
            alert.message,
            hint,
            remedy=guardian("promote", "--archive"),
        )
