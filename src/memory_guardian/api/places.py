"""Resolve a `Place` (where a command runs) and the paths typed there to memories and notes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_guardian.errors import GitError, GuardianError, NoMemoryError
from memory_guardian.git.repo import find_top, open_repo
from memory_guardian.hosts import HOSTS
from memory_guardian.memory.note import Note
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace import discovery, disk
from memory_guardian.workspace.discovery import Place, discover
from memory_guardian.workspace.nested import nested_below, nested_in
from memory_guardian.workspace.workspace import Workspace


def memories_at(place: Place, rev: str | None = None, *, in_git_only: bool = False) -> list[Workspace]:
    """Return a project's memories: those at its root, those below it, and those that hosts keep for it.

    From inside one memory's own folder, return only that one.
    """
    if place.is_everywhere:
        return memories_of_user(place)
    try:
        first = discover(place, rev)
    except NoMemoryError:
        if found := _only_nested(place):
            return _together(found, found[0].covered_from or place.folder)
        raise
    if first.folder != first.root and place.folder.resolve().is_relative_to(first.folder):
        return [first]
    if first.project:
        return _together([first, *_kept_for(place, first.project), *_only_nested(place)], first.project)
    if first.is_named or HOSTS[first.layout.name].is_home(first.root):
        return first.with_siblings()
    is_top = (find_top(first.root) or first.root) == first.root
    kept = list(_kept_for(place, first.root)) if is_top and not in_git_only else []
    own = [_marked_if_never_loaded(one, kept) for one in first.with_siblings()]
    nested = [] if first.git_trouble else nested_in(first, first.site.markdown_files)
    return _together([*own, *nested, *kept], first.root)


def memories_of_user(place: Place) -> list[Workspace]:
    """Return every memory that a host keeps in this user's home, each with its project if that is known."""
    found = [
        replace(
            memory_in_home(place, root, layout),
            shown_as=f"{root.as_posix()}/",
            covered_from=Path.home().resolve(),
        )
        for root, layout in discovery.all_of_user().items()
    ]
    if not found:
        raise NoMemoryError(
            "No host keeps memory in this user's home folder.", "Run this in a project's folder."
        )
    return sorted(found, key=lambda memory: memory.name.casefold())


def memories_here_and_everywhere(place: Place) -> list[Workspace]:
    """Return what `memories_at` does, but with --all also include the memories in the current folder."""
    here: list[Workspace] = []
    with suppress(NoMemoryError):
        here = memories_at(replace(place, is_everywhere=False)) if place.is_everywhere else []
    if not here or not discovery.all_of_user():
        return here or memories_at(place)
    return _together([*here, *memories_of_user(place)], here[0].project or here[0].root)


def memory_in_home(place: Place, root: Path, layout: str) -> Workspace:
    """Open a memory that a host keeps in the user's home, with its project if that is on this machine."""
    host = HOSTS[layout]
    memory = discovery.as_layout(place, root, layout, "" if host.is_home(root) else None)
    return replace(memory, project=host.project_of(root))


def everywhere_if_home(place: Place) -> Place:
    """In the home folder, return a place that covers every memory of the user."""
    if place.folder.resolve() != Path.home().resolve() or place.layout:
        return place
    has_own = discovery.workspace_at(place, place.folder.resolve()) is not None
    return replace(place, is_everywhere=not has_own and bool(discovery.all_of_user()))


def _kept_for(place: Place, top: Path) -> Iterator[Workspace]:
    """Yield the memories that hosts keep for this project outside it, if they have notes or once had."""
    for folder, name in discovery.project_memories(top).items():
        if folder.is_dir():
            memory = replace(discovery.as_layout(place, folder, name, ""), project=top)
            if next(disk.markdown_below(folder, 2), None) or store_of(memory).path.exists():
                yield memory


def _only_nested(place: Place) -> list[Workspace]:
    """Return the memories in the subfolders of a repository that has none at its top."""
    top = find_top(place.folder.resolve())
    with suppress(GitError):
        if top and (repo := open_repo(top)):
            return [replace(one, covered_from=top) for one in nested_below(place, top, repo.markdown_files())]
    return []


def _together(memories: Sequence[Workspace], top: Path) -> list[Workspace]:
    """Return the memories without duplicates, set to display their paths relative to the first one's root."""
    distinct = list({memory.folder.resolve(): memory for memory in reversed(memories)}.values())
    distinct.sort(key=memories.index)
    root = distinct[0].root
    if all(memory.root == root for memory in distinct):
        return [replace(memory, shown_as="") if memory.shown_as else memory for memory in distinct]

    def shown_as(folder: Path) -> str:
        inside = folder.relative_to(root) if folder.is_relative_to(root) else folder
        return "" if folder == root else f"{inside.as_posix()}/"

    return [replace(memory, shown_as=shown_as(memory.root), covered_from=top) for memory in distinct]


def _marked_if_never_loaded(memory: Workspace, kept: Sequence[Workspace]) -> Workspace:
    """Return the memory, marked as unread if its host never loads it.

    An agent may create a memory/ folder in the project, although its host loads only the folder that it keeps
    elsewhere. `kept` lists those folders' memories.
    """
    layout = memory.layout
    real = next((one for one in kept if one.layout.name == layout.name), None)
    if (
        real is None
        or not layout.is_marked_by_index
        or not layout.folder
        or real.folder == memory.folder.resolve()
    ):
        return memory
    instructions = (disk.lazy_file(memory.root / path, memory.config) for path in layout.instructions)
    names = (f"{layout.folder}/", layout.main)
    if any(name in Note("", file).text for file in filter(None, instructions) for name in names):
        return memory
    merge = memory.command("fix", "--from", str(memory.folder), alone=False)
    why = f"is never loaded: the host keeps its memory elsewhere. Merge it in with `{merge}`, then remove it."
    return replace(memory, layout=replace(layout, unread=(*layout.unread, (layout.folder, why))))


def memory_path(workspace: Workspace, place: Place, text: str) -> str:
    """Resolve a typed path to a path from the workspace root. The file need not exist.

    The path may be relative to the current folder or the root. A bare name may also be in the session folder.
    """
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
    """Return each memory that one of the typed paths is in, with those paths. No paths means all of it."""
    memories = memories_at(place, rev)
    held: dict[Workspace, list[str]] = {}
    for text in typed:
        workspace, path = _holder(memories, place, text)
        if not path:
            return [(one, []) for one in memories if not workspace.shown_as or one.root == workspace.root]
        held.setdefault(workspace, []).append(path)
    return list(held.items()) or [(workspace, []) for workspace in memories]


def that_know(
    chosen: Sequence[tuple[Workspace, list[str]]], state: str | None
) -> list[tuple[Workspace, list[str]]]:
    """Return the memories that have the snapshot or commit `state`. If none has, or it is a date, all."""
    if not state or not chosen[1:]:
        return list(chosen)
    with_snapshot = [pair for pair in chosen if store_of(pair[0]).find(state)]
    with_commit = [pair for pair in chosen if (repo := pair[0].usable_repo) and repo.commit_of(state)]
    return with_snapshot or with_commit or list(chosen)


def _holder(memories: Sequence[Workspace], place: Place, text: str) -> tuple[Workspace, str]:
    """Return the memory that a typed path belongs to, and the path within it.

    Prefer the memory whose folder the path leads into, then one that has the file, then the first.
    """
    found = []
    for workspace in memories:
        with suppress(GuardianError):
            found.append((workspace, memory_path(workspace, place, text)))

    def fit(pair: tuple[Workspace, str]) -> tuple[bool, bool]:
        workspace, path = pair
        leads_into_it = Path(os.path.abspath(place.folder / text)).is_relative_to(workspace.folder)
        is_specific = leads_into_it and workspace.folder != place.folder.resolve()
        return is_specific, os.path.lexists(workspace.root / path)

    return max(found, key=fit) if found else (memories[0], memory_path(memories[0], place, text))
