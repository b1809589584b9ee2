"""There are too many session files.

It warns above `sessions.warn_files` (200) and is an error above `sessions.error_files` (500). Checkpoints are
counted apart.

Fix: `guardian promote --archive`.
"""

from collections.abc import Iterator

from memory_guardian.analysis.health.sessions import take_inventory
from memory_guardian.memory.findings import Finding, guardian
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    if alert := memory.view(take_inventory).too_many:
        hint = "Clear old sessions"
        yield Finding(
            "session-count",
            alert.severity,
            memory.layout.sessions or ".",
            alert.message,
            hint,
            remedy=guardian("promote", "--archive"),
        )
