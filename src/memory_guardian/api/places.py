"""From a place, and the paths that someone typed there, to the memories and notes that they mean."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memory_guardian.errors import GuardianError
from memory_guardian.memory.layout import Role
from memory_guardian.workspace.discovery import Place, discover
from memory_guardian.workspace.workspace import Workspace


def memories_at(place: Place, rev: str | None = None) -> list[Workspace]:
    """Every memory at the workspace root or, from inside one memory's own folder, only that one."""
    workspace = discover(place, rev)
    own = workspace.folder
    is_inside = own != workspace.root and place.folder.resolve().is_relative_to(own)
    return [workspace] if is_inside else workspace.with_siblings()


def memory_path(workspace: Workspace, place: Place, text: str) -> str:
    """The path in memory that someone typed, from their folder or from the root. It need not exist."""
    layout, root = workspace.layout, workspace.root
    bases = [place.folder, root] if "/" in text else [place.folder, root, root / layout.sessions]
    readings = []
    for base in bases:
        typed = Path(os.path.abspath(base / text))
        for full in (typed, typed.parent.resolve() / typed.name):
            if full.is_relative_to(root):
                readings.append("" if full == root else full.relative_to(root).as_posix())
    inside = [path for path in readings if not path or layout.watches(path) or layout.enters(path)]
    if not inside:
        raise GuardianError(
            f"{text} is not part of this memory.", f"Its notes are in {root / layout.folder}."
        )
    return next((path for path in inside if os.path.lexists(root / path)), inside[0])


def memories_holding(
    place: Place, typed: Sequence[str], rev: str | None = None
) -> list[tuple[Workspace, list[str]]]:
    """Each memory that one of the typed paths is in, with those paths.

    An empty list of paths means all of it.
    """
    memories = memories_at(place, rev)
    held: dict[Workspace, list[str]] = {}
    for text in typed:
        workspace, path = _first_holding(memories, place, text)
        if not path:
            return [(workspace, []) for workspace in memories]
        held.setdefault(workspace, []).append(path)
    return list(held.items()) or [(workspace, []) for workspace in memories]


def _first_holding(memories: Sequence[Workspace], place: Place, text: str) -> tuple[Workspace, str]:
    for workspace in memories[1:]:
        with suppress(GuardianError):
            path = memory_path(workspace, place, text)
            if "/" in text and workspace.layout.role_of(path) is not Role.INSTRUCTIONS:
                return workspace, path
    return memories[0], memory_path(memories[0], place, text)
