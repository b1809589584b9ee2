"""What git remembers of a memory's files, in the form that the rules ask for."""

import os
import posixpath
from dataclasses import replace
from functools import cache, partial

from memory_guardian.git import history
from memory_guardian.git.repo import Repo
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.tree import Departure, File, History
from memory_guardian.workspace.site import Site


def history_of(site: Site, layout: Layout, commit: str | None = "HEAD") -> History:
    """Each question goes to git when it is first asked. A note's versions are those up to this commit."""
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

    return History(
        cache(partial(history.author_dates, repo, layout.scope)),
        cache(partial(history.arrivals, repo, layout.places)),
        last_version,
        cache(partial(_departure, site, repo)),
        before,
        cache(versions),
    )


def _departure(site: Site, repo: Repo, path: str) -> Departure | None:
    """The path may be written from the workspace root or from the top. Its new place is written alike."""
    if site.exists(path) or os.path.lexists(os.path.join(repo.git.folder, path)):
        return None
    for base in dict.fromkeys((repo.prefix, "")):
        if gone := site.departures.get(posixpath.normpath(base + path)):
            is_there = gone.now_at and os.path.lexists(repo.git.folder / gone.now_at)
            return replace(
                gone, now_at=posixpath.relpath(gone.now_at or "", base or ".") if is_there else None
            )
    return None
