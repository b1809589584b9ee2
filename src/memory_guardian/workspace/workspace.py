"""A workspace, and its memory as read from the disk, git's index or a commit."""

import os
import posixpath
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cache, cached_property, partial
from pathlib import Path

from memory_guardian.errors import GitError, GuardianError
from memory_guardian.git import history
from memory_guardian.git.paths import OutOfSight, content_of, out_of_sight
from memory_guardian.git.repo import SUBMODULE, Entry, Repo, open_repo
from memory_guardian.memory.findings import Finding, Remedy, as_argument
from memory_guardian.memory.known_secrets import KnownSecrets
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.settings import Config
from memory_guardian.memory.tree import Departure, File, History, Tree
from memory_guardian.text import credentials_file
from memory_guardian.text.paths import folders_above, is_markdown
from memory_guardian.workspace import disk, folders

_DEPTH_WITHOUT_GIT = 4


@dataclass(frozen=True, eq=False)
class Site:
    """A workspace root as one use case sees it. Its memories share its settings and its repository.

    Git is asked each thing once, so a long-lived process opens a new site for each call.
    """

    root: Path
    config: Config
    today: date
    #: The folder from which the commands that Guardian prints will be run.
    caller: Path

    @cached_property
    def opened(self) -> Repo | GitError | None:
        try:
            return open_repo(self.root)
        except GitError as error:
            return error

    @cached_property
    def markdown_files(self) -> list[str]:
        """All Markdown below the root that git does not ignore, memory or not."""
        if isinstance(self.opened, Repo):
            return self.opened.markdown_files()
        return list(disk.markdown_below(self.root, _DEPTH_WITHOUT_GIT))

    @cached_property
    def departures(self) -> dict[str, Departure]:
        """The files that git has seen go, by their paths from the top of the repository."""
        return history.departures(self.opened) if isinstance(self.opened, Repo) and self.opened.head else {}


@dataclass(frozen=True, eq=False)
class Workspace:
    """One memory at a site."""

    site: Site
    layout: Layout
    #: The other memories at the same root.
    others: tuple[Layout, ...] = ()
    #: True where the folder is memory only because the user said so, and a later command must be told too.
    is_named: bool = False
    #: The project from which it was found, where its host keeps it outside that project.
    project: Path | None = None
    _parsed: dict[tuple[str, str | File], Note] = field(default_factory=dict, repr=False, init=False)
    #: Empty until the disk is read, and then that first reading.
    _first_read: list[Memory] = field(default_factory=list, repr=False, init=False)

    @property
    def root(self) -> Path:
        return self.site.root

    @property
    def folder(self) -> Path:
        """Memory's own folder, which tells it from the others at its root."""
        return self.root / self.layout.folder

    @property
    def config(self) -> Config:
        return self.site.config

    @property
    def today(self) -> date:
        return self.site.today

    @property
    def repo(self) -> Repo | None:
        """None outside git. Raises when there is a repository that git cannot open."""
        if isinstance(self.site.opened, GitError):
            raise self.site.opened
        return self.site.opened

    @property
    def git_trouble(self) -> str:
        """Why git cannot open the repository, or the empty string."""
        return self.site.opened.cause if isinstance(self.site.opened, GitError) else ""

    @property
    def usable_repo(self) -> Repo | None:
        """For reports, which do without git when they must."""
        return None if self.git_trouble else self.repo

    def with_siblings(self) -> list["Workspace"]:
        """This memory, and then each of the others at its root."""
        every = (self.layout, *self.others)
        siblings = (
            replace(self, layout=layout, others=tuple(other for other in every if other is not layout))
            for layout in self.others
        )
        return [self, *siblings]

    def reopened(self, today: date | None = None) -> "Workspace":
        """The same workspace, maybe on a later day, with HEAD and git's index to be read afresh."""
        return replace(self, site=replace(self.site, today=today or self.today))

    def command(self, *arguments: str, alone: bool = True) -> str:
        """A Guardian command that finds this memory from the caller's folder.

        With `alone` off, the command also covers the other memories at its root.
        """
        folder = self.folder if self.others and alone else self.root
        folder, caller, options = self.project or folder, self.site.caller, []
        # From a subfolder the search would end at that subfolder, or at one memory among several.
        needs_exact_folder = self.layout.is_vault or self.is_named or (self.others and not alone)
        if caller != folder and (needs_exact_folder or not caller.is_relative_to(folder)):
            options += ["-C", self._from_caller(folder)]
        if self.is_named:
            options += ["--layout", self.layout.name]
        return shlex.join(["guardian", *options, *arguments])

    def spelled(self, remedy: Remedy) -> str:
        """The remedy as a command that runs from the caller's folder."""
        if remedy.program == "guardian":
            return self.command(*remedy.arguments, alone=remedy.arguments[0] != "fix")
        options = [] if self.site.caller == self.root else ["-C", self._from_caller(self.root)]
        return shlex.join([remedy.program, *options, *remedy.arguments])

    def _from_caller(self, folder: Path) -> str:
        caller = self.site.caller
        return as_argument(str(folder.relative_to(caller) if folder.is_relative_to(caller) else folder))

    def require_repo(self, purpose: str) -> Repo:
        """The repository. Outside git, the error says that `purpose` needs one."""
        if self.repo is None:
            raise GuardianError(
                f"{purpose} needs a git repository, and {self.root} is in none.", "Run `git init` there."
            )
        return self.repo

    @property
    def scope(self) -> list[str]:
        """The paths to ask git about. It tries the last one first, so the main folder goes there."""
        return [*self.layout.single_files, *self.layout.stray_notes, *reversed(self.layout.places)]

    @cached_property
    def out_of_sight(self) -> OutOfSight:
        return out_of_sight(self.usable_repo, self.scope) if self.usable_repo else OutOfSight()

    def submodule_notices(self) -> list[str]:
        """What to say about the parts of memory whose history is another repository's."""
        repo = self.usable_repo
        folders = self.out_of_sight.submodules if repo and (repo.git.folder / ".gitmodules").exists() else ()
        return [
            f"{folder} is a submodule, so text lost there is not seen from here. Guard it by itself: "
            + shlex.join(
                [
                    "guardian",
                    "-C",
                    self._from_caller(self.root / folder),
                    "--layout",
                    "notes",
                    "hook",
                    "install",
                ]
            )
            for folder in folders
        ]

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
        """A tree of files, read through this workspace's layout and settings."""
        return Memory(
            tree,
            self.layout,
            self.config,
            self.today,
            has_semantic_index=lambda: self.semantic_index.exists(),
            known_secrets=self.known_secrets,
            parsed=self._parsed,
        )

    @cached_property
    def known_secrets(self) -> KnownSecrets:
        """From the disk as it was first read, for whichever state of memory is looked at."""

        def saved() -> Iterable[str]:
            file = disk.lazy_file(self.root / self.layout.credentials_file, self.config)
            return credentials_file.values_in(file.data).values() if file and file.is_readable else ()

        return KnownSecrets(saved, lambda: (self._first_read or [self.on_disk()])[0].documents.values())

    def on_disk(self, *, follow_links: bool = True) -> Memory:
        """Memory as it is now, ignored files included."""
        walk = disk.walk(self.root, self.layout, self.config, follow_links=follow_links)

        @cache
        def outside() -> Collection[str]:
            return [path for path in self.site.markdown_files if not self.layout.watches(path)]

        @cache
        def ignored() -> Collection[str]:
            return self._ignored_files(walk.files)

        tree = Tree(
            walk.files,
            walk.folders,
            outside,
            self._is_there_or_out_of_sight,
            ignored,
            self.history(),
            self._neighbours,
        )
        memory = self.memory(replace(tree, changed_outside=partial(self._changed_outside, ())))
        self._first_read[:] = self._first_read or [memory]
        return memory

    def at_commit(self, commit: str | None) -> Memory:
        """Memory in a commit. None is the state before the first one."""
        return self._in_git(commit, None)

    def staged(self) -> Memory:
        """Memory as git's index has it."""
        repo = self.require_repo("--staged")
        return self._in_git(
            repo.head, {difference.path: difference.new for difference in repo.staged_differences}
        )

    def file_in_git(self, path: str, entry: Entry) -> File:
        """A blob as a file, fetched when it is first read."""
        return File(partial(self._read_blob, path, entry.blob), entry.mode, entry.blob)

    @cached_property
    def _watches(self) -> Callable[[str], bool]:
        """Commit after commit has the same paths."""
        return cache(self.layout.watches)

    def _in_git(self, commit: str | None, staged: Mapping[str, Entry | None] | None) -> Memory:
        repo = self.require_repo("Reading history")

        def entries(paths: list[str]) -> dict[str, Entry]:
            merged = {**(repo.entries(commit, paths) if commit else {}), **(staged or {})}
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
            return (
                path in everything()
                or bool(self.out_of_sight.submodule_of(path))
                or (beyond_git and (path.startswith("..") or bool(repo.ignored_among([path]))))
            )

        files = {
            path: self.file_in_git(path, entry)
            for path, entry in entries(self.scope).items()
            if entry.mode != SUBMODULE and self._watches(path)
        }
        side = (commit or repo.empty_tree) if staged is None else "--cached"
        return self.memory(
            Tree(
                files,
                _folders_of(files),
                outside,
                exists,
                history=self.history(commit),
                commit=(commit or "") if staged is None else "",
                changed_outside=partial(self._changed_outside, (side,)),
            )
        )

    def _changed_outside(self, side: Sequence[str], base: str) -> dict[str, tuple[File | None, File]]:
        """`side` is a commit, git's index or, if it is empty, the disk. Paths are from the top."""
        repo = self.usable_repo
        if repo is None or not base:
            return {}

        def version(entry: Entry | None) -> File | None:
            return entry and File(partial(repo.git.blob, entry.blob, self.config.limits.file_bytes))

        found = {d.path: (version(d.old), version(d.new)) for d in repo.markdown_differences(base, *side)}
        if not side:
            untracked = repo.git.fields("ls-files", "-zo", "--exclude-standard", "--", ":(icase)*.md")
            olds = dict.fromkeys(untracked) | {path: old for path, (old, _) in found.items()}
            found = {p: (old, disk.lazy_file(repo.git.folder / p, self.config)) for p, old in olds.items()}
        return {
            path: (old, new)
            for path, (old, new) in found.items()
            if new
            and not (path.startswith(repo.prefix) and self.layout.watches(path.removeprefix(repo.prefix)))
        }

    def history(self, commit: str | None = "HEAD") -> History:
        """What git remembers of memory. A note's versions are those up to this commit."""

        @cache
        def authored() -> Mapping[str, datetime]:
            return history.author_dates(self.usable_repo, self.scope) if self.usable_repo else {}

        @cache
        def arrivals() -> Mapping[str, tuple[date, str]]:
            return history.arrivals(self.usable_repo, self.layout.places) if self.usable_repo else {}

        def last_version(path: str) -> File | None:
            entry = history.last_version(self.usable_repo, path) if self.usable_repo else None
            return self.file_in_git(path, entry) if entry else None

        def before(path: str, commit: str) -> File | None:
            repo = self.require_repo("Reading history")
            file = File(partial(self._read_blob, path, f"{commit}^:{repo.full(path)}"))
            return file if "\n" not in path and file.is_readable else None

        @cache
        def versions(path: str) -> list[File]:
            repo = self.usable_repo
            entries = history.versions(repo, commit, path) if repo and repo.head and commit else []
            return [self.file_in_git(path, entry) for entry in entries]

        return History(authored, arrivals, last_version, cache(self._departure), before, versions)

    def _departure(self, path: str) -> Departure | None:
        """The path may be written from the workspace root or from the top, and its new place is written
        alike.
        """
        repo = self.usable_repo
        if repo is None or self._exists(path) or os.path.lexists(os.path.join(repo.git.folder, path)):
            return None
        for base in dict.fromkeys((repo.prefix, "")):
            if gone := self.site.departures.get(posixpath.normpath(base + path)):
                is_there = gone.now_at and os.path.lexists(repo.git.folder / gone.now_at)
                return replace(
                    gone, now_at=posixpath.relpath(gone.now_at or "", base or ".") if is_there else None
                )
        return None

    def _neighbours(self) -> dict[str, File]:
        near = (path for path in self.site.markdown_files if "/" not in path or path.endswith("/SKILL.md"))
        paths = [path for path in near if not self.layout.watches(path)]
        return {path: file for path in paths if (file := disk.lazy_file(self.root / path, self.config))}

    def _read_blob(self, path: str, blob: str) -> bytes:
        return content_of(self.require_repo("Reading history"), path, blob, self.config.limits.file_bytes)

    def _is_there_or_out_of_sight(self, path: str) -> bool:
        """What git tracks and the disk does not show is not gone."""
        if self._exists(path):
            return True
        unseen = self.out_of_sight
        return path in unseen.sparse or bool(
            (folder := unseen.submodule_of(path)) and not self._exists(f"{folder}/.git")
        )

    def _exists(self, path: str) -> bool:
        return "\0" not in path and os.path.exists(os.path.join(self.root, path))

    def _ignored_files(self, files: Collection[str]) -> Collection[str]:
        repo = self.usable_repo
        return repo.ignored_among(files) if repo else ()


def _folders_of(paths: Collection[str]) -> set[str]:
    return {folder for path in paths for folder in folders_above(path)}


def spelled_out(workspace: Workspace, findings: Iterable[Finding]) -> list[Finding]:
    """The findings, each hint ending in its remedy as a command that runs from the caller's folder."""
    spell = cache(workspace.spelled)
    return [replace(f, hint=f"{f.hint}: {spell(f.remedy)}") if f.remedy else f for f in findings]
