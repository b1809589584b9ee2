"""A workspace, and its memory as read from the disk, git's index or a commit."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, cached_property, partial
from pathlib import Path

from memory_guardian.model.config import Config
from memory_guardian.model.errors import GitError, GuardianError
from memory_guardian.model.globs import folders_above
from memory_guardian.model.layout import Layout, is_markdown
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note
from memory_guardian.model.tree import File, Tree
from memory_guardian.storage import disk, folders, history
from memory_guardian.storage.repo import SUBMODULE, Entry, Repo, open_repo

_FILTERED = (b"\0GITCRYPT", b"version https://git-lfs")


@dataclass(frozen=True, eq=False)
class Workspace:
    root: Path
    layout: Layout
    config: Config
    today: date
    #: The other memories at the same root.
    others: tuple[Layout, ...] = ()
    _parsed: dict[tuple[str, str | File], Note] = field(default_factory=dict, repr=False, init=False)

    @cached_property
    def _opened(self) -> Repo | GitError | None:
        try:
            return open_repo(self.root)
        except GitError as error:
            return error

    @property
    def repo(self) -> Repo | None:
        """None outside git. Raises when there is a repository that git cannot open."""
        if isinstance(self._opened, GitError):
            raise self._opened
        return self._opened

    @property
    def git_trouble(self) -> str:
        return self._opened.cause if isinstance(self._opened, GitError) else ""

    @property
    def usable_repo(self) -> Repo | None:
        """For reports, which do without git when they must."""
        return None if self.git_trouble else self.repo

    def require_repo(self, purpose: str) -> Repo:
        if self.repo is None:
            raise GuardianError(
                f"{purpose} needs a git repository, and {self.root} is in none.", "Run `git init` there."
            )
        return self.repo

    @property
    def scope(self) -> list[str]:
        """The paths to ask git about. It tries the last one first, so the main folder goes there."""
        return [*self.layout.single_files, *reversed(self.layout.places)]

    @property
    def cache_folder(self) -> Path:
        return folders.cache_folder(self.root, self.layout.folder)

    @property
    def semantic_index(self) -> Path:
        return self.cache_folder / "semantic.faiss"

    @property
    def state_folder(self) -> Path:
        return folders.state_folder(self.root, self.layout.folder)

    def memory(self, tree: Tree) -> Memory:
        return Memory(
            tree,
            self.layout,
            self.config,
            self.today,
            has_semantic_index=lambda: self.semantic_index.exists(),
            parsed=self._parsed,
        )

    def on_disk(self, *, follow_links: bool = True) -> Memory:
        walk = disk.walk(self.root, self.layout, self.config, follow_links=follow_links)

        @cache
        def outside() -> Collection[str]:
            repo = self.usable_repo
            paths = repo.markdown_files() if repo else disk.markdown_below(self.root, 4)
            return [path for path in paths if is_markdown(path) and not self.layout.watches(path)]

        @cache
        def ignored() -> Collection[str]:
            return self._ignored_files(walk.files)

        @cache
        def authored() -> Mapping[str, datetime]:
            return history.author_dates(self.usable_repo, self.scope) if self.usable_repo else {}

        return self.memory(Tree(walk.files, walk.folders, outside, self._exists, ignored, authored))

    def at_commit(self, commit: str | None) -> Memory:
        """Memory in a commit. None is the state before the first one."""
        return self._in_git(commit, {})

    def staged(self) -> Memory:
        repo = self.require_repo("--staged")
        return self._in_git(
            repo.head, {difference.path: difference.new for difference in repo.staged_differences}
        )

    def file_in_git(self, path: str, entry: Entry) -> File:
        return File(partial(self._read_blob, path, entry.blob), entry.mode, entry.blob)

    def _in_git(self, commit: str | None, staged: Mapping[str, Entry | None]) -> Memory:
        repo = self.require_repo("Reading history")

        def entries(paths: list[str]) -> dict[str, Entry]:
            merged = {**(repo.entries(commit, paths) if commit else {}), **staged}
            return {path: entry for path, entry in merged.items() if entry}

        @cache
        def everything() -> frozenset[str]:
            paths = set(entries([""]))
            return frozenset(paths | _folders_of(paths))

        @cache
        def outside() -> Collection[str]:
            ignored = repo.listed(self.layout.places, "-oi", "--exclude-standard")
            return [path for path in (*everything(), *ignored) if is_markdown(path) and path not in files]

        def exists(path: str) -> bool:
            # What git was told to ignore, or cannot hold, is rightly missing from every commit.
            beyond_git = self._exists(path) and path not in everything()
            return path in everything() or (
                beyond_git and (path.startswith("..") or bool(repo.ignored_among([path])))
            )

        @cache
        def authored() -> Mapping[str, datetime]:
            return history.author_dates(repo, self.scope)

        files = {
            path: self.file_in_git(path, entry)
            for path, entry in entries(self.scope).items()
            if entry.mode != SUBMODULE and self.layout.watches(path)
        }
        return self.memory(Tree(files, _folders_of(files), outside, exists, authored=authored))

    def _read_blob(self, path: str, blob: str) -> bytes:
        repo = self.require_repo("Reading history")
        data = repo.git.blob(blob, self.config.megabytes("limits.file_mb"))
        if data.startswith(_FILTERED):  # encrypted, or a pointer: judge what a checkout would give
            return repo.git.run("cat-file", "--filters", f"--path={repo.full(path)}", blob)
        return data

    def _exists(self, path: str) -> bool:
        return "\0" not in path and os.path.exists(os.path.join(self.root, path))

    def _ignored_files(self, files: Collection[str]) -> Collection[str]:
        repo = self.usable_repo
        return repo.ignored_among(files) if repo else ()


def _folders_of(paths: Collection[str]) -> set[str]:
    return {folder for path in paths for folder in folders_above(path)}
