"""One memory: its location, its states on disk and in git, and the commands that refer to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property
from pathlib import Path

from memory_guardian import shell
from memory_guardian.errors import GitError
from memory_guardian.git.repo import Repo
from memory_guardian.memory.findings import Finding, Remedy, as_argument
from memory_guardian.memory.forgotten import Forgotten, read_forgotten
from memory_guardian.memory.known_secrets import KnownSecrets
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.settings import Config
from memory_guardian.memory.tree import File, Tree
from memory_guardian.text import credentials_file
from memory_guardian.workspace import disk, folders
from memory_guardian.workspace.git_history import with_project
from memory_guardian.workspace.site import Site
from memory_guardian.workspace.trees import TreeReader


@dataclass(frozen=True, eq=False)
class Workspace:
    """One memory under a workspace root."""

    site: Site
    layout: Layout
    #: The other memories at the same root.
    others: tuple[Layout, ...] = ()
    #: True if the folder is memory only because the user said so. Printed commands then need `--layout`.
    is_named: bool = False
    #: The project that it was found from, if its host stores it outside that project.
    project: Path | None = None
    #: For a command that covers memories at several roots: the prefix of this one's paths in a report,
    #: and the folder from which a later command would cover them all.
    shown_as: str = ""
    covered_from: Path | None = None
    _parsed: dict[tuple[str, str | File], Note] = field(default_factory=dict, repr=False, init=False)
    #: Holds the first `Memory` read from disk. Empty until then.
    _first_read: list[Memory] = field(default_factory=list, repr=False, init=False)

    @property
    def root(self) -> Path:
        return self.site.root

    @property
    def folder(self) -> Path:
        """Memory's own folder, which distinguishes it from other memories at the same root."""
        return self.root / self.layout.folder

    @property
    def name(self) -> str:
        """The name to show: the project's name or, for a host's own workspace, the host's."""
        if self.project:
            return self.project.name
        is_hosts = any(part.startswith(".") for part in self.root.parts[-4:])
        if not is_hosts:
            return self.root.name
        own = self.root.parent if self.root.name == "memory" else self.root
        return self.layout.name if own.name.startswith(".") or own.name == "workspace" else own.name

    def shown(self, path: str) -> str:
        """Return a path of this memory as a report gives it."""
        return self.shown_as + path

    @property
    def config(self) -> Config:
        return self.site.config

    @property
    def today(self) -> date:
        return self.site.today

    @property
    def repo(self) -> Repo | None:
        """The repository, or None outside git. Raises if there is one that git cannot open."""
        if isinstance(self.site.opened, GitError):
            raise self.site.opened
        return self.site.opened

    @property
    def git_trouble(self) -> str:
        """Why git cannot open the repository, or the empty string."""
        return self.site.opened.cause if isinstance(self.site.opened, GitError) else ""

    @property
    def usable_repo(self) -> Repo | None:
        """The repository, or None if it is missing or cannot be opened. Reports then work without git."""
        return self.site.usable_repo

    def with_siblings(self) -> list["Workspace"]:
        """Return this memory, followed by the others at its root."""
        every = (self.layout, *self.others)
        siblings = (
            replace(self, layout=layout, others=tuple(other for other in every if other is not layout))
            for layout in self.others
        )
        return [self, *siblings]

    def reopened(self, today: date | None = None) -> "Workspace":
        """Return a copy that reads HEAD and git's index afresh, optionally with a new date."""
        return replace(self, site=replace(self.site, today=today or self.today))

    def command(self, *arguments: str, alone: bool = True) -> str:
        """Return a Guardian command line that finds this memory when run from the caller's folder.

        If `alone` is false, the command also covers the other memories at its root.
        """
        folder = self.folder if self.others and alone else self.root
        caller, options = self.site.caller, []
        if not alone and self.covered_from:
            folder = self.covered_from
        elif self.project and not self.shown_as:
            folder = self.project
        # From a subfolder the search would end at that subfolder, or at one memory among several.
        needs_exact_folder = (
            self.layout.is_vault or self.is_named or (not alone and (self.others or self.covered_from))
        )
        if caller != folder and (needs_exact_folder or not caller.is_relative_to(folder)):
            options += ["-C", self._from_caller(folder)]
        if self.is_named:
            options += ["--layout", self.layout.name]
        return shell.join("guardian", *options, *arguments)

    def spelled(self, remedy: Remedy) -> str:
        """Return the remedy as a command that runs from the caller's folder."""
        if remedy.program == "guardian":
            covers_all = remedy.arguments[0] == "fix" and self.covered_from != Path.home().resolve()
            return self.command(*remedy.arguments, alone=not covers_all)
        options = [] if self.site.caller == self.root else ["-C", self._from_caller(self.root)]
        return shell.join(remedy.program, *options, *remedy.arguments)

    def _from_caller(self, folder: Path) -> str:
        caller = self.site.caller
        return as_argument(str(folder.relative_to(caller) if folder.is_relative_to(caller) else folder))

    def require_repo(self, purpose: str) -> Repo:
        """Return the repository. Outside git, raise an error which says that `purpose` needs one."""
        return self.site.require_repo(purpose)

    def submodule_notices(self) -> list[str]:
        """Return a notice for each submodule in memory, since its history is in another repository."""
        repo = self.usable_repo
        folders = (
            self.trees.out_of_sight.submodules if repo and (repo.git.folder / ".gitmodules").exists() else ()
        )
        return [
            f"{folder} is a submodule, so text lost there is not detected from here. Guard it separately: "
            + shell.join(
                "guardian",
                "-C",
                self._from_caller(self.root / folder),
                "--layout",
                "notes",
                "hook",
                "install",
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
        """Return a tree of files, read through this workspace's layout and settings."""
        return Memory(
            tree,
            self.layout,
            self.config,
            self.today,
            has_semantic_index=lambda: self.semantic_index.exists(),
            known_secrets=self.known_secrets,
            forgotten=self._forgotten,
            parsed=self._parsed,
        )

    @cached_property
    def _forgotten(self) -> Forgotten:
        return read_forgotten(disk.lazy_file(self.root / self.layout.forgotten_file, self.config))

    @cached_property
    def known_secrets(self) -> KnownSecrets:
        """The known credentials, from the first read of the disk. They apply to every state of memory."""

        def saved() -> Iterable[str]:
            file = disk.lazy_file(self.root / self.layout.credentials_file, self.config)
            return credentials_file.values_in(file.data).values() if file and file.is_readable else ()

        return KnownSecrets(saved, lambda: (self._first_read or [self.on_disk()])[0].documents.values())

    @cached_property
    def trees(self) -> TreeReader:
        return TreeReader(self.site, self.layout)

    def on_disk(self, *, follow_links: bool = True) -> Memory:
        """Return memory as it is now, ignored files included."""
        tree = self.trees.on_disk(follow_links=follow_links)
        if self.project:
            tree = with_project(tree, replace(self.site, root=self.project), self.layout)
        memory = self.memory(tree)
        self._first_read[:] = self._first_read or [memory]
        return memory

    def project_instructions(self) -> dict[str, File]:
        """For a memory stored outside its project: the project's instruction files, by their paths there."""
        if self.project is None:
            return {}
        paths = (path for path in self.layout.instructions if not (self.root / path).exists())
        return {path: file for path in paths if (file := disk.lazy_file(self.project / path, self.config))}

    def at_commit(self, commit: str | None) -> Memory:
        """Return memory at a commit. None means the state before the first commit."""
        return self.memory(self.trees.in_git(commit, None))

    def staged(self) -> Memory:
        """Return memory as it is staged in git's index."""
        repo = self.require_repo("--staged")
        return self.memory(self.trees.in_git(repo.head, {d.path: d.new for d in repo.staged_differences}))


def spelled_out(workspace: Workspace, findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings with each remedy added to its hint, as a command for the caller's folder."""
    spell = cache(workspace.spelled)
    return [replace(f, hint=f"{f.hint}: {spell(f.remedy)}") if f.remedy else f for f in findings]
