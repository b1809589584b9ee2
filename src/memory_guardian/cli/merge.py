"""`guardian hook merge`, which git runs as a merge driver. It does not import Typer, to start quickly."""

from pathlib import Path

from memory_guardian.api.merge_files import merge_files
from memory_guardian.cli.exits import COULD_NOT_RUN, FINE
from memory_guardian.guard.merge_driver import LEFT_MARKERS


def run_merge_driver(base: str, ours: str, theirs: str, marker_size: str, path: str) -> int:
    """Return 0 if the note is merged, LEFT_MARKERS if it has conflicts, or 2 to leave it to git."""
    conflicts = merge_files(Path(base), Path(ours), Path(theirs), int(marker_size), path)
    return COULD_NOT_RUN if conflicts is None else LEFT_MARKERS if conflicts else FINE
