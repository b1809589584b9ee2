"""A workspace root, with the settings and the repository that its memories share."""

import os
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from memory_guardian.errors import GitError, GuardianError
from memory_guardian.git import history
from memory_guardian.git.paths import content_of
from memory_guardian.git.repo import Entry, Repo, open_repo
from memory_guardian.memory.settings import Config
from memory_guardian.memory.tree import Departure, File
from memory_guardian.text.decoding import decode
from memory_guardian.workspace import disk

_DEPTH_WITHOUT_GIT = 4

_SCRIPTS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", "Makefile")
_SCRIPT_FOLDERS = ("scripts/", "bin/", "tools/", "cron/", "hooks/", "memory/", ".claude/hooks/")
_MOST_SCRIPTS = 500


@dataclass(frozen=True, eq=False)
class Site:
    """A workspace root for the duration of one command. Its memories share its settings and repository.

    Git's answers are cached, so a long-lived process opens a new site for each call.
    """

    root: Path
    config: Config
    today: date
    #: The folder from which the commands that Guardian prints will be run.
    caller: Path
    #: Messages for the report, about checks that were skipped because git failed.
    unchecked: list[str] = field(default_factory=list, init=False)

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
    def scripts(self) -> dict[str, str]:
        """The scripts at the root and in the usual script folders, each with its lines that mention `.md`."""
        ls, found = disk.listing(self.root), {}
        folders = ["", *_SCRIPT_FOLDERS, *(top + name for top in _SCRIPT_FOLDERS for name in sorted(ls(top)))]
        paths = (folder + name for folder in folders if folder[-1:] in "/" for name in sorted(ls(folder)))
        for path in islice((path for path in paths if path.endswith(_SCRIPTS)), _MOST_SCRIPTS):
            file = disk.lazy_file(self.root / path, self.config)
            if file and file.is_readable and b".md" in file.data:
                lines = (line.strip() for line in decode(file.data)[0].split("\n") if ".md" in line)
                found[path] = "\n".join(line for line in lines if not line.startswith(("#", "//")))
        return found

    @property
    def usable_repo(self) -> Repo | None:
        """The repository, or None outside git or if git cannot open it."""
        return self.opened if isinstance(self.opened, Repo) else None

    @cached_property
    def departures(self) -> dict[str, Departure]:
        """The deleted and renamed files in git's history, by path from the top of the repository."""
        try:
            return history.departures(self.usable_repo) if self.usable_repo and self.usable_repo.head else {}
        except GitError as error:
            self.unchecked.append(f"Renamed and deleted files were not checked, because {error.cause}")
            return {}

    def exists(self, path: str) -> bool:
        """Whether this path, relative to the root, exists on disk."""
        return "\0" not in path and os.path.exists(os.path.join(self.root, path))

    def file_in_git(self, path: str, entry: Entry) -> File:
        """Return a blob as a file, fetched when it is first read."""
        return File(partial(self.read_blob, path, entry.blob), entry.mode, entry.blob)

    def read_blob(self, path: str, blob: str) -> bytes:
        """Return the bytes of one version of a file, as a checkout would show them."""
        return content_of(self.require_repo("Reading history"), path, blob, self.config.limits.file_bytes)

    def require_repo(self, purpose: str) -> Repo:
        """Return the repository. Outside git, raise an error which says that `purpose` needs one."""
        if isinstance(self.opened, GitError):
            raise self.opened
        if self.opened is None:
            raise GuardianError(
                f"{purpose} needs a git repository, and {self.root} is not in one.", "Run `git init` there."
            )
        return self.opened
