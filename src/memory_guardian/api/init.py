"""`init`: add what a memory lacks. Nothing that exists is touched."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.index import reindex
from memory_guardian.errors import GuardianError, NoMemoryError
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.workspace import atomic, discovery, folders
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.recognition import is_still_detected
from memory_guardian.workspace.workspace import Workspace


def workspace_to_set_up(place: Place, new_layout: str) -> Workspace:
    """Return the memory that already exists at this place, or else a new one with `new_layout`."""
    if os.path.lexists(place.folder) and not place.folder.is_dir():
        raise GuardianError(f"{place.folder} is not a folder.", "Name a folder, or one to create.")
    folder = place.folder.resolve()
    if folder.exists():
        with suppress(NoMemoryError):
            found = discovery.discover(replace(place, is_named=False))
            is_this_one = not place.is_named or found.root == folder or discovery.contains(found, folder)
            if folder.is_relative_to(found.root) and is_this_one:
                return found
    return discovery.as_layout(place, folder, new_layout)


def missing_files(workspace: Workspace) -> dict[str, bytes]:
    """Return the files to create, by path, for any missing layer, index or config."""
    layout, root = workspace.layout, workspace.root
    if not layout.takes_layers:
        return {}
    layers = (layout.sessions, layout.permanent, layout.archive)
    missing = {f"{layer}/.gitkeep": b"" for layer in layers if not os.path.lexists(root / layer)}
    if layout.index and not os.path.lexists(root / layout.index):
        draft = Draft(workspace.on_disk())
        reindex(draft)
        missing[layout.index] = draft.note(layout.index).file.data
    if not os.path.lexists(root / CONFIG_FILE):
        config = folders.bundled("templates/guardian.yaml").read_text(encoding="utf-8")
        if not is_still_detected(workspace, added=missing):
            config += f"\nlayout: {layout.name}\n"
        missing[CONFIG_FILE] = config.encode()
    return missing


def create(root: Path, new_files: Mapping[str, bytes]) -> list[str]:
    """Create these files and return their paths. A file that has appeared meanwhile is skipped."""
    return [path for path, data in new_files.items() if atomic.write_new(root / path, data)]
