"""Nothing refers to a long-term note, so the agent has no reason to open it.

Any kind of reference counts, from any note or from the host's instruction files. Sessions, the archive and
generated files are never orphans. Serena, Cline and Maenifold find their notes without references, so the
rule does not apply there.

Fix: `guardian reindex` lists the note in the index. Without an index, mention it in a note that is read.
"""

from collections.abc import Iterator

from memory_guardian.analysis.links import Links
from memory_guardian.memory.findings import Finding, Severity, guardian
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    layout = memory.layout
    if not layout.finds_orphans:
        return
    hint = "List it" if layout.index else f"Mention it in {layout.main or 'a related note'}, or archive it."
    for path, referrer in memory.view(Links).unreachable.items():
        # Without an index, the permanent folder is found by the host's search, not by reference.
        if referrer is None and (layout.index or not memory.notes[path].promoted_lines):
            yield Finding(
                "orphan",
                Severity.WARNING,
                path,
                "nothing refers to it",
                hint,
                remedy=guardian("reindex") if layout.index else None,
            )
