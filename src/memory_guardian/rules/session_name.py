"""A session's name is not `session_YYYY-MM-DD_topic.md`.

It applies to the `aget` and `guardian` layouts, in any letter case. `sessions.pattern` sets another pattern.

Fix: rename the file.
"""

from collections.abc import Iterator

from memory_guardian.analysis.health.sessions import take_inventory
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    pattern = (
        memory.config.sessions.pattern
        if "sessions.pattern" in memory.config.given
        else "session_YYYY-MM-DD_topic.md"
    )
    for path in memory.view(take_inventory).nonconforming:
        yield Finding(
            "session-name",
            Severity.NOTE,
            path,
            f"is not named like {pattern}",
            "Rename it, or set sessions.pattern.",
        )
