"""The session folder has a subfolder named for a date.

Tools that expect a flat folder miss the sessions in it. It applies to the `aget` and `guardian` layouts.
`checkpoints/` is never an anomaly.

Fix: move the sessions up, with the date in their names.
"""

from collections.abc import Iterator

from memory_guardian.analysis.health.sessions import take_inventory
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    for path in memory.view(take_inventory).date_folders:
        hint = "Move its sessions up, with the date in their names."
        yield Finding("session-folder", Severity.WARNING, path, "is a date subfolder", hint)
