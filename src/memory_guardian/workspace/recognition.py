"""Make sure that memory's layout is still detected after a plan adds folders to it."""

import posixpath
from collections.abc import Collection
from functools import cache

from memory_guardian import hosts
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.text.paths import folders_above
from memory_guardian.workspace import disk
from memory_guardian.workspace.overrides import layouts_for
from memory_guardian.workspace.workspace import Workspace


def is_still_detected(workspace: Workspace, added: Collection[str], removed: Collection[str] = ()) -> bool:
    """Whether the same layout would still be detected after adding and removing these files."""
    on_disk = disk.listing(workspace.root)
    new_names: dict[str, set[str]] = {}
    for path in added:
        for entry in (path, *(f"{folder}/" for folder in folders_above(path))):
            folder = posixpath.dirname(entry.rstrip("/"))
            new_names.setdefault(folder, set()).add(entry.removeprefix(f"{folder}/"))

    @cache
    def ls(folder: str) -> set[str]:
        staying = {name for name in on_disk(folder) if posixpath.join(folder, name) not in removed}
        return staying | new_names.get(folder, set())

    found = ((layout.name, layout.folder) for layout in layouts_for(workspace.config, ls))
    return (workspace.layout.name, workspace.layout.folder) in found


def keep_layout(workspace: Workspace, draft: Draft) -> None:
    """Set `layout:` in the config if the draft's new folders would make memory look like another host's."""
    results = draft.plan("").results
    added, removed = (
        [path for path, file in results if (file is None) == is_gone] for is_gone in (False, True)
    )
    name = workspace.layout.name
    if not results or workspace.others or workspace.is_named or hosts.HOSTS[name].is_home(workspace.root):
        return
    if is_still_detected(workspace, ()) and not is_still_detected(workspace, added, set(removed)):
        draft.take_in(CONFIG_FILE, disk.read_exact(workspace.root / CONFIG_FILE))
        line, reason = [f"layout: {name}"], "so that it is still recognised"
        lines = enumerate(draft.note(CONFIG_FILE).lines, 1)
        if unset := [number for number, text in lines if text.startswith("layout:")]:
            draft.replace_lines(CONFIG_FILE, {unset[0]: line}, reason)
        else:
            draft.append(CONFIG_FILE, line, reason)
