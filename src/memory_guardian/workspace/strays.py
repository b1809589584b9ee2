"""Find stray memories: those whose project folder was moved or deleted."""

import os
from functools import partial
from pathlib import Path

from memory_guardian.errors import GuardianError
from memory_guardian.hosts import HOSTS
from memory_guardian.memory.strays import ADOPTED, Stray
from memory_guardian.memory.tree import File
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace import disk
from memory_guardian.workspace.workspace import Workspace


def strays_of(workspace: Workspace) -> list[Stray]:
    """Return the stray memories that may belong to this workspace's project.

    A workspace that was not found from a project returns itself, if it is a stray. Uncertain matches are left
    out once the project has notes of its own.
    """
    host = HOSTS[workspace.layout.name]
    if workspace.project is None and not host.is_home(workspace.root):
        return []
    found = [(folder.resolve(), is_certain) for folder, is_certain in host.strays(workspace.project)]
    records = (home / workspace.layout.permanent / ADOPTED for home in host.homes()) if found else ()
    adopted = {
        line for file in records if file.is_file() for line in os.fsdecode(disk.read_bytes(file)).splitlines()
    }
    found = [(folder, is_certain) for folder, is_certain in found if str(folder) not in adopted]
    if workspace.project is None:
        return [Stray(str(folder), is_this_one=True) for folder, _ in found if folder == workspace.root]
    is_new = not any(workspace.root.glob("*.md"))
    return [
        Stray(str(folder), is_certain, files=partial(_files, workspace, folder))
        for folder, is_certain in found
        if is_certain or is_new
    ]


def named_stray(workspace: Workspace, folder: Path) -> Stray:
    """Return the memory that the user says was this project's, given its folder or that folder's parent."""
    folder = (folder / "memory" if (folder / "memory").is_dir() else folder).resolve()
    if folder == workspace.folder or not any(map(is_markdown, _files(workspace, folder))):
        raise GuardianError(
            f"{folder} has no notes from another memory.",
            "`guardian check --all` lists the memories whose project is gone.",
        )
    return Stray(str(folder), is_certain=True, is_named=True, files=partial(_files, workspace, folder))


def _files(workspace: Workspace, folder: Path) -> dict[str, File]:
    layout = HOSTS[workspace.layout.name].layout(disk.listing(folder), "")
    files = disk.walk(folder, layout, workspace.config, follow_links=True).files
    return {path: file for path, file in files.items() if layout.holds(path) and file.is_readable}
