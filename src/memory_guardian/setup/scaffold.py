"""`init`: add what a memory lacks. Nothing that exists is touched."""

import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from memory_guardian.model.config import CONFIG_FILE
from memory_guardian.model.errors import GuardianError, NoMemoryError
from memory_guardian.recovery.reindex import plan_reindex
from memory_guardian.storage import discovery, files, folders
from memory_guardian.storage.workspace import Workspace


def workspace_to_set_up(folder: Path, today: date, new_layout: str, *, named: bool) -> Workspace:
    """The memory that is here already, or a new one."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise GuardianError(f"{folder} is not a folder.", "Name a folder, or one to create.")
    folder = folder.resolve()
    try:
        found = discovery.discover(folder, today) if folder.exists() else None
    except NoMemoryError:
        found = None
    if (
        found
        and folder.is_relative_to(found.root)
        and (not named or found.root == folder or discovery.contains(found, folder))
    ):
        return found
    return discovery.as_layout(folder, new_layout, today)


def missing_files(workspace: Workspace, *, for_agent: bool) -> Iterator[tuple[str, bytes]]:
    layout, root = workspace.layout, workspace.root
    for layer in (layout.sessions, layout.permanent, layout.archive):
        if not os.path.lexists(root / layer):
            yield f"{layer}/.gitkeep", b""
    if layout.index and not os.path.lexists(root / layout.index):
        for change in plan_reindex(workspace, workspace.on_disk()).changes:
            yield change.path, change.after.data if change.after else b""
    if not os.path.lexists(root / CONFIG_FILE):
        config = folders.bundled("templates/guardian.yaml").read_text(encoding="utf-8")
        # The layers that are added here would make these layouts look like Guardian's own.
        is_ambiguous = layout.name in ("claude-code", "notes", "aget") and not layout.folder.startswith(".")
        if is_ambiguous or (for_agent and not (root / "SOUL.md").exists() and layout.name == "openclaw"):
            config += f"\nlayout: {layout.name}\n"
        yield CONFIG_FILE, config.encode()


def create(root: Path, new_files: list[tuple[str, bytes]]) -> list[str]:
    return [path for path, data in new_files if files.write_new(root / path, data)]
