"""Bring a loaded file under its host's cap, which it may share with the files that are loaded before it."""

from functools import partial
from itertools import takewhile

from memory_guardian.analysis.caps import loads
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.pointers import Size
from memory_guardian.edits.shrink import TARGET_SHARE, excess_over, shrink
from memory_guardian.edits.staying import Rank
from memory_guardian.memory.memory import Memory

#: Where files share a total cap, the others must leave the main file this fraction of its own cap.
_LEAST_SHARE = 0.4


def bring_under_cap(draft: Draft, path: str, up_to: Rank) -> None:
    """Move out text ranked at most `up_to`, until the host loads the whole file with room to spare."""
    for source in sources_for(draft.memory, path):
        cap = next(cap for cap in draft.start.layout.caps if cap.path == source)
        shrink(draft, source, Size(cap.lines, cap.chars), partial(_excess, source, path), up_to)


def sources_for(memory: Memory, path: str) -> list[str]:
    """Return the files to move text out of, so that `path` is loaded whole.

    `path` comes last. If the files loaded before it leave it too little of a shared cap, they come first,
    largest first.
    """
    earlier = takewhile(lambda load: load.path != path, loads(memory))
    largest_first = sorted(earlier, key=lambda load: -load.used) if _shortfall(memory, path) > 0 else []
    return [*(load.path for load in largest_first), path]


def _shortfall(memory: Memory, path: str) -> int:
    """Return how many more characters of the shared cap this file needs."""
    own_cap = next(cap.chars for cap in memory.layout.caps if cap.path == path)
    shared = (load for load in loads(memory) if load.path == path and load.shared)
    return max(
        (int(min(load.used / TARGET_SHARE + 2, own_cap * _LEAST_SHARE)) - load.limit for load in shared),
        default=0,
    )


def _excess(source: str, path: str, memory: Memory) -> Size:
    """Return how much must leave `source` so that `path` is loaded whole, with room to spare."""
    if source != path:
        return Size(chars=_shortfall(memory, path))
    over = {load.unit: excess_over(load.used, load.limit) for load in loads(memory) if load.path == path}
    return Size(over.get("lines", 0), over.get("characters", 0))
