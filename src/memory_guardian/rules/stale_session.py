"""A session is older than `limits.stale_days` (7) and has not been reviewed.

Decisions that stay in old logs are as good as forgotten. A session's date comes from its name or path, then
its frontmatter, then git's author date, and only for an untracked file from its modification time. One that
was reviewed and kept passes until it changes.

Fix: `guardian promote`.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity, guardian
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    limit = memory.config.limits.stale_days
    for note in memory.stale_sessions():
        if not memory.is_reviewed(note):
            message = f"{memory.age_of(note):,} days old, limit {limit}"
            yield Finding(
                "stale-session",
                Severity.WARNING,
                note.path,
                message,
                "Save what lasts",
                remedy=guardian("promote"),
            )
