"""The git repository around a workspace. Paths in and out are relative to the workspace root."""

import hashlib
import os
import posixpath
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memory_guardian.errors import BusyError, GuardianError
from memory_guardian.git.command import Git, nul_separated
from memory_guardian.git.spelling import as_on_disk

SUBMODULE = 0o160000
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Entry(NamedTuple):
    mode: int
    blob: str


class Difference(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None
    #: A rename's earlier path, where renames were asked for.
    source: str = ""


@dataclass(frozen=True)
class Repo:
    """A repository as it was when it was opened: HEAD and the staged changes are read once."""

    #: Always runs at the repository root, because in a hook git treats its starting folder as the root.
    git: Git
    #: The workspace root relative to the repository root, ending in a slash, or "" if they are the same.
    prefix: str
    git_dir: Path
    common_dir: Path
    object_format: str
    is_shallow: bool

    @cached_property
    def head(self) -> str | None:
        return self.commit_of("HEAD")

    @cached_property
    def branch(self) -> str:
        """The ref that HEAD names, or the empty string where it is detached."""
        return self.git.text("symbolic-ref", "-q", "HEAD", ok=(0, 1))

    @property
    def empty_tree(self) -> str:
        return hashlib.new(self.object_format, b"tree 0\0", usedforsecurity=False).hexdigest()

    def commit_of(self, rev: str) -> str | None:
        """The full id of the commit that `rev` names, or None."""
        if not rev or rev.startswith("-") or "\0" in rev:
            return None
        if re.fullmatch(r"[0-9a-f]{7,39}", rev):
            # A branch that is named like a hash would win over the commit.
            objects = self.git.text("rev-parse", f"--disambiguate={rev}").split()
            commits = [name for name in objects if self.commit_of(name) == name]
            rev = commits[0] if len(commits) == 1 else rev
        found = self.git.text(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{rev}^{{commit}}", ok=(0, 1, 128)
        )
        return found if re.fullmatch(r"[0-9a-f]{40,64}", found) else None

    def require_commit(self, rev: str) -> str:
        """The full id of the commit that `rev` names. Where there is none, the error says why."""
        if commit := self.commit_of(rev):
            return commit
        if self.is_shallow:
            raise GuardianError(
                f"'{rev}' is not a commit in this shallow clone.", "Run: git fetch --unshallow"
            )
        if self.head is None:
            raise GuardianError(
                f"'{rev}' is not a commit: this repository has no commits yet.", "Commit first."
            )
        raise GuardianError(
            f"'{rev}' is not a commit here.", "List commits with `guardian recover` or `git log`."
        )

    def parents(self, commit: str) -> list[str]:
        return self.git.text("rev-list", "--parents", "-1", commit, "--").split()[1:]

    def merge_base(self, one: str, other: str) -> str | None:
        return self.git.text("merge-base", one, other, ok=(0, 1)) or None

    def full(self, path: str) -> str:
        """Convert a workspace path to a path relative to the repository root."""
        return posixpath.normpath(self.prefix + path)

    def specs(self, paths: Iterable[str]) -> list[str]:
        """Pathspecs that match exactly these paths, whatever characters they hold."""
        return [f":(literal){self.full(path)}" for path in paths]

    def entries(self, commit: str, paths: Sequence[str]) -> dict[str, Entry]:
        """The files that a commit has at or below these paths."""
        found = {}
        for row in self.git.fields("ls-tree", "-rz", commit, "--", *self.specs(paths)):
            facts, _, path = row.partition("\t")
            mode, _, blob = facts.split()
            found[path.removeprefix(self.prefix)] = Entry(int(mode, 8), blob)
        return found

    def names_in(self, commit: str, folder: str) -> list[str]:
        """List a folder's entries in a commit. The names of subfolders end with a slash."""
        rows = self.git.fields("ls-tree", "-z", f"{commit}:{(self.prefix + folder).rstrip('/')}", ok=(0, 128))
        return [row.partition("\t")[2] + ("/" if row.startswith(("04", "16")) else "") for row in rows]

    @cached_property
    def staged_differences(self) -> list[Difference]:
        """The index against HEAD. Git runs with the hook's environment, so this is what will be committed."""
        options = ("--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index")
        fields = self.git.fields(
            "diff-index", *options, self.head or self.empty_tree, "--", *self.specs([""])
        )
        return list(self.differences(iter(fields)))

    def markdown_differences(self, *sides: str) -> list[Difference]:
        """Return the Markdown and .txt files added or modified anywhere in the repository.

        `sides` are passed to `git diff`. Paths are relative to the repository root.
        """
        options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative", "--diff-filter=AM")
        fields = self.git.fields(
            "-c",
            "diff.autoRefreshIndex=false",
            "diff",
            *options,
            *sides,
            "--",
            ":(icase)*.md",
            ":(icase)*.txt",
        )
        return list(replace(self, prefix="").differences(iter(fields)))

    def differences(self, fields: Iterator[str]) -> Iterator[Difference]:
        """Parse `--raw -z` output."""
        for facts in fields:
            old_mode, new_mode, old, new, status = facts.strip("\n:").split()
            source = next(fields).removeprefix(self.prefix) if status[0] in "RC" else ""
            before, after = (
                Entry(int(m, 8), b) if b.strip("0") else None for m, b in ((old_mode, old), (new_mode, new))
            )
            yield Difference(
                next(fields).removeprefix(self.prefix), before, before if status == "U" else after, source
            )

    def listed(self, paths: Sequence[str], *options: str) -> list[str]:
        """What `git ls-files` lists at or below these paths."""
        rows = self.git.fields("ls-files", "-z", *options, "--", *self.specs(paths))
        return [row.removeprefix(self.prefix) for row in rows]

    def markdown_files(self) -> list[str]:
        """Return the workspace's Markdown files, tracked or not, except untracked ones that git ignores."""
        rows = self.git.fields("ls-files", "-zco", "--exclude-standard", "--", ":(icase)*.md")
        return [row.removeprefix(self.prefix) for row in rows if row.startswith(self.prefix)]

    def ignored_among(self, paths: Collection[str]) -> set[str]:
        """The untracked paths that an ignore rule covers, whether or not they exist."""
        request = nul_separated([f"./{self.full(path)}" for path in paths])
        found = (
            self.git.fields("check-ignore", "-z", "--stdin", stdin=request, ok=(0, 1, 128)) if paths else []
        )
        return {path.removeprefix("./").removeprefix(self.prefix) for path in found}

    def checked_out(self, entries: Mapping[str, Entry]) -> dict[str, bytes]:
        """The bytes that a checkout would write. A broken filter fails here, before anything is touched."""
        rows = self.git.fields(
            "check-attr", "-az", "--stdin", stdin=nul_separated([self.full(p) for p in entries])
        )
        converts = self.git.text("config", "core.autocrlf", ok=(0, 1)).lower() not in ("", "false", "input")
        with_attributes = set(rows[::3])
        return {
            path: self.git.run("cat-file", "--filters", f"--path={self.full(path)}", entry.blob)
            if stat.S_ISREG(entry.mode) and (converts or self.full(path) in with_attributes)
            else self.git.blob(entry.blob)
            for path, entry in entries.items()
        }

    def git_path(self, name: str) -> Path:
        """Where git keeps one of its own files, such as the hooks folder."""
        return self.git.folder / self.git.text("rev-parse", "--git-path", name)

    @property
    def unfinished_action(self) -> str:
        """The merge, rebase, cherry-pick or revert that is in progress, or the empty string."""
        for marker, action in _UNFINISHED.items():
            # In a reftable repository, some of these are refs and not files.
            is_ref = marker.isupper() and (self.git_dir / "reftable").is_dir() and self.git.blob_name(marker)
            if is_ref or (self.git_dir / marker).exists():
                return action
        return ""

    def require_no_git_operation(self) -> None:
        """Raise if a merge, rebase or similar is in progress, or if the index is locked.

        The operation's --abort would undo our write, or git would treat the write as a conflict resolution.
        """
        if action := self.unfinished_action:
            raise GuardianError(
                f"A {action} is in progress.", f"Finish it, or run `git {action} --abort`, first."
            )
        # In a hook, the lock belongs to the commit that started the hook.
        if (lock := self.git_dir / "index.lock").exists() and not is_in_hook():
            raise BusyError(
                f"Git's index is locked by {lock}.", "If no git command is running, remove that file."
            )


def is_in_hook() -> bool:
    """Return whether this process was started by a commit hook."""
    return "GIT_INDEX_FILE" in os.environ


def find_top(folder: Path) -> Path | None:
    """The top of the working tree, found without starting git."""
    declared = os.environ.get("GIT_WORK_TREE")
    if declared and folder.is_relative_to(Path(declared).resolve()):
        return Path(declared).resolve()
    return next((parent for parent in (folder, *folder.parents) if _is_git_marker(parent / ".git")), None)


def open_repo(root: Path) -> Repo | None:
    """The repository around a workspace root, or None outside git."""
    top = find_top(root)
    if top is None:
        return None
    git = Git(top)
    asked = ("--git-dir", "--git-common-dir", "--show-object-format", "--is-shallow-repository")
    git_dir, common_dir, object_format, shallow = git.text("rev-parse", *asked).split("\n")
    prefix = "" if root == top else "/".join(as_on_disk(root).parts[len(top.parts) :]) + "/"
    return Repo(
        git, prefix, (top / git_dir).resolve(), (top / common_dir).resolve(), object_format, shallow == "true"
    )


def _is_git_marker(path: Path) -> bool:
    return os.path.isfile(path) or os.path.isfile(path / "HEAD")
