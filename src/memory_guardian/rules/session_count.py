"""There are too many session files.

It warns above `sessions.warn_files` (200) and is an error above `sessions.error_files` (500). Checkpoints are
counted apart.

Fix: `guardian promote --archive`.
"""

from collections.abc import Iterator

from memory_guardian.health.sessions import take_inventory
from memory_guardian.model.findings import Finding
from memory_guardian.model.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    if alert := memory.view(take_inventory).too_many:
        hint = "Clear old sessions: guardian promote --archive"
        yield Finding("session-count", alert.severity, memory.layout.sessions or ".", alert.message, hint)
