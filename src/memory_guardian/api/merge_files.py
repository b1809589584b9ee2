"""What the merge driver does with the three versions that git hands it."""

from functools import partial
from pathlib import Path

from memory_guardian.merge.notes import merge, with_markers
from memory_guardian.workspace.atomic import write_whole


def merge_files(base: Path, ours: Path, theirs: Path, marker_size: int, path: str) -> int | None:
    """Write the merge into `ours` and return its number of conflicts, or None to leave the merge to git."""
    result = merge(path, base.read_bytes(), ours.read_bytes(), theirs.read_bytes())
    if result is None:
        return None
    write_whole(ours, result.data(partial(with_markers, size=marker_size)))
    return len(result.disputes)
