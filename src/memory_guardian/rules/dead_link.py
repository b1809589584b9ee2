"""A reference leads to a note that is not there.

In the index this is an error, because the agent trusts the index to know what it has; elsewhere it is a
warning. Markdown links, wikilinks, `mem:NAME` and `@imports` count. A bare or backticked path counts where it
is an index entry, or where a long-term note points into memory with it. Examples in fences, placeholders such
as `YYYY-MM-DD.md`, loose mentions, and anything in the archive or a generated file pass.

Fix: `guardian reindex` re-points the index's links to notes that moved and drops its dead entries. Elsewhere,
edit the link; the finding names the likely new place.
"""

import posixpath
from collections.abc import Iterator

from memory_guardian.analysis.links import Links
from memory_guardian.memory.findings import Finding, Location, Severity, guardian
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.text.secrets import mask
from memory_guardian.text.wording import shorten


def find(memory: Memory) -> Iterator[Finding]:
    links = memory.view(Links)
    for note in memory.examined:
        if note.role in (Role.ARCHIVE, Role.GENERATED):
            continue
        in_index = note.role is Role.INDEX
        for reference in links.dead(note):
            places = links.likely_places(reference)
            moved = f"; it may be {places[0]}" if places else ""
            yield Finding(
                "dead-link",
                Severity.ERROR if in_index else Severity.WARNING,
                note.path,
                f"{shorten(mask(reference.target), 90)} is missing{moved}",
                "Add or restore the note, or mend the index"
                if in_index
                else "Re-point the link, or remove it.",
                reference.line,
                reference.line,
                tuple(map(Location, places[:3])),
                identity=posixpath.basename(reference.target.partition("#")[0]) or reference.target,
                remedy=guardian("reindex") if in_index else None,
            )
