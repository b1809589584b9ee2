"""Read the git history of a memory's files, in the form that the rules need."""

import os
import posixpath
from collections.abc import Collection
from dataclasses import replace
from datetime import date
from functools import cache, partial

from memory_guardian.git import history
from memory_guardian.git.blame import last_change
from memory_guardian.git.repo import Entry, Repo
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import REGULAR, Departure, File, History, Tree, file_of
from memory_guardian.workspace.site import Site

#: Checking one name's history takes two runs of git, so only this many are checked.
_MOST_NAMES = 8
#: How many of the last merges are searched for the one that committed a note's conflict markers.
_MOST_MERGES = 20


def history_of(site: Site, layout: Layout, commit: str | None = "HEAD") -> History:
    """Return a `History` that queries git lazily. A note's versions are those up to this commit."""
    repo = site.usable_repo
    if repo is None:
        return History()

    def last_version(path: str) -> File | None:
        entry = history.last_version(repo, path)
        return site.file_in_git(path, entry) if entry else None

    def before(path: str, commit: str) -> File | None:
        file = File(partial(site.read_blob, path, f"{commit}^:{repo.full(path)}"))
        return file if "\n" not in path and file.is_readable else None

    def versions(path: str) -> list[File]:
        entries = history.versions(repo, commit, path) if repo.head and commit else []
        return [site.file_in_git(path, entry) for entry in entries]

    def committed_on(path: str, first: int, last: int) -> date | None:
        blame = last_change(repo, path, first, last)
        return blame.day if blame and blame.commit.strip("0") else None

    return History(
        cache(partial(history.author_dates, repo, layout.scope)),
        cache(partial(history.arrivals, repo, layout.places)),
        last_version,
        cache(partial(_departure, site, repo)),
        before,
        cache(versions),
        committed_on,
        cache(partial(_conflict_base, site, repo)),
        partial(_departed_names, repo),
    )


def _conflict_base(site: Site, repo: Repo, path: str) -> File | None:
    """Return a conflict's merge base: from git's index, the current merge, or the merge that committed it."""

    def version(rev: str | None) -> File:
        """Return the file at this revision, or an empty file if it is missing there."""
        blob = repo.git.blob_name(f"{rev}:{repo.full(path)}") if rev else ""
        return site.file_in_git(path, Entry(REGULAR, blob)) if blob else file_of(b"")

    def has_markers(commit: str) -> bool:
        return bool(Note(path, version(commit)).conflicts)

    if repo.listed([path], "--unmerged"):
        return version(":1")
    if repo.head is None:
        return None
    if not has_markers(repo.head):
        other = repo.commit_of("MERGE_HEAD")
        return version(repo.merge_base(repo.head, other)) if other else None
    for merge in history.commits(
        repo, ["HEAD"], [path], "--full-history", "--merges", "-m", f"-{_MOST_MERGES}"
    ):
        if has_markers(merge.id) and not any(map(has_markers, merge.parents)):
            return version(repo.merge_base(*merge.parents[:2]))
    return None


def _departure(site: Site, repo: Repo, path: str) -> Departure | None:
    """Return how a path was deleted or renamed, or None.

    The path may be relative to the workspace root or to the top of the repository. Its new path is given
    relative to the same folder.
    """
    if site.exists(path) or os.path.lexists(os.path.join(repo.git.folder, path)):
        return None
    for base in dict.fromkeys((repo.prefix, "")):
        if path.endswith("/") and (gone := _folder_departure(site, repo, base, path)):
            return gone
        if gone := site.departures.get(posixpath.normpath(base + path)):
            is_there = gone.now_at and os.path.lexists(repo.git.folder / gone.now_at)
            return replace(
                gone, now_at=posixpath.relpath(gone.now_at or "", base or ".") if is_there else None
            )
    return None


def _folder_departure(site: Site, repo: Repo, base: str, folder: str) -> Departure | None:
    """Return how a folder was deleted or renamed, dated by the last of its files to go.

    It counts as renamed if all its surviving files moved to the same folder.
    """
    inside = {
        path.removeprefix(base + folder): gone
        for path, gone in site.departures.items()
        if path.startswith(base + folder)
    }
    if not inside:
        return None
    moves = {name: gone.now_at for name, gone in inside.items() if gone.now_at}
    places = {new.removesuffix(name) if new.endswith(f"/{name}") else "" for name, new in moves.items()}
    place = places.pop() if len(places) == 1 else ""
    is_there = place and place.startswith(base) and os.path.isdir(repo.git.folder / place)
    return replace(
        max(inside.values(), key=lambda gone: gone.day), now_at=place[len(base) :] if is_there else None
    )


def _departed_names(repo: Repo, path: str, names: Collection[str]) -> list[str]:
    if not names or not repo.head:
        return []
    absent = sorted(set(names) - history.names_in_code(repo, repo.head, names))[:_MOST_NAMES]
    written = ((name, history.first_commit_with(repo, path, name)) for name in absent)
    return [name for name, commit in written if commit and history.names_in_code(repo, commit, [name])]


def with_project(tree: Tree, project: Site, layout: Layout) -> Tree:
    """Add the project's record of deleted and renamed files to a memory that is stored outside it."""
    if project.usable_repo is None:
        return tree
    departure = history_of(project, layout).departure
    # Such notes have no commits, so their present text must stand in for the earlier one.
    return replace(
        tree, history=replace(tree.history, departure=departure, before=lambda path, _: tree.files.get(path))
    )
