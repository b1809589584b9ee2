"""A long-term note is referred to, but no chain of references leads to it from the index.

It applies to layouts that have an index. The host's instruction files count as starting points too.

Fix: `guardian reindex`.
"""

from collections.abc import Iterator

from memory_guardian.analysis.links import Links
from memory_guardian.memory.findings import Finding, Location, Severity, guardian
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    index = memory.layout.index
    for path, referrer in memory.view(Links).unreachable.items() if index else ():
        if referrer:
            message = f"not reachable from {index}, though {referrer} refers to it"
            yield Finding(
                "unindexed",
                Severity.WARNING,
                path,
                message,
                "List it",
                related=(Location(referrer),),
                remedy=guardian("reindex"),
            )
