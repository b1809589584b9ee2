"""The host cuts a file that it loads, so the agent never sees part of it.

Claude Code loads the first 200 lines or 25,000 characters of MEMORY.md, not counting frontmatter and block
comments. OpenClaw cuts the middle out of any file over 20,000 characters (USER.md: 4,000), and shares 60,000
among them all with MEMORY.md last. Characters are UTF-16 code units. The finding gives the lines that are
cut and the notes that only those lines lead to. From `host.warn_share` (90%) of a cap it is a warning.

Hosts change their caps: set `host.lines`, `host.chars` and `host.total_chars` to match yours. OpenClaw's own
settings are read where they name this workspace.

Fix: move detail into notes of its own, and keep one short line for each.
"""

from collections.abc import Iterator
from itertools import groupby

from memory_guardian.analysis.caps import Load, loads
from memory_guardian.analysis.links import Links
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording

_HINT = "Move detail into notes of its own, and keep one short line for each."


def find(memory: Memory) -> Iterator[Finding]:
    for path, group in groupby(loads(memory), key=lambda load: load.path):
        caps = list(group)
        if cuts := [(load.cut, load) for load in caps if load.cut]:
            yield _cut(memory, *min(cuts, key=lambda pair: pair[0]))
            continue
        fullest = max(caps, key=lambda load: load.used / max(1, load.limit))
        if fullest.used >= round(fullest.limit * memory.config.host.warn_share, 6):
            yield Finding("not-loaded", Severity.WARNING, path, f"{_measure(fullest)}: nearly full", _HINT)


def _measure(load: Load) -> str:
    limit = f"{load.limit:,} left of the shared total" if load.shared else f"cap {load.limit:,}"
    return f"{load.used:,} {load.unit}, {limit}"


def _cut(memory: Memory, cut: tuple[int, int], load: Load) -> Finding:
    note, (first, last) = memory.documents[load.path], cut
    topics = [note.excerpt(h.line, width=30) for h in note.structure.headings if first <= h.line <= last]
    message = f"{_measure(load)}: the agent will not see lines {first}-{last}"
    message += f" ({wording.listed(topics or [note.excerpt(first, width=40)])})"
    hidden: list[str] = []
    links = memory.view(Links)
    if load.path == memory.layout.main:
        # A hook must not read every note, so it names only those that the cut lines lead to directly.
        reach = links.reachable if memory.focus is None else links.listed
        hidden = sorted(reach() - reach(range(first, last + 1)))
    if hidden:
        message += f", nor find {wording.listed(hidden)}"
    return Finding(
        "not-loaded", Severity.ERROR, load.path, message, _HINT, first, last, tuple(map(Location, hidden))
    )
