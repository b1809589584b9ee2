"""A private bare repository that holds what was last fetched from the remote, and builds what is pushed."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from memory_guardian.errors import GitError, GuardianError
from memory_guardian.git.command import Git, clear_stale_locks, stop_readers
from memory_guardian.git.fast_import import data_command, quoted_path
from memory_guardian.memory.settings import Limits
from memory_guardian.memory.tree import File, file_of
from memory_guardian.workspace import folders

_FETCHED, _OUTGOING = "refs/fetched/", "refs/outgoing"
_BRANCH = "main"
#: This file marks a repository as managed by `sync`, and holds the format version.
_MARKER, _FORMAT = ".guardian-sync", b"1\n"
_HARMLESS_FILES = re.compile(r"(?i)readme\S*|licen[sc]e\S*|\.gitignore|\.gitattributes")
_LOCK_SECONDS = 60


class PushRejectedError(GitError):
    """The remote rejected a push."""


@dataclass(frozen=True)
class Fetched:
    """The remote's branch at one moment."""

    #: The empty string where the remote has no commit yet.
    commit: str
    #: By memory's folder in the remote: its files by path.
    memories: Mapping[str, Mapping[str, File]]


@dataclass(frozen=True)
class Mirror:
    remote: str

    @cached_property
    def folder(self) -> Path:
        return mirrors_folder() / folders.key_of(self.remote)

    @cached_property
    def git(self) -> Git:
        return Git(self.folder / "mirror.git", isolated=True, bare=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the sync lock, and clear any git lock files left by a killed run."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with _lock(self.folder):
            self._create()
            clear_stale_locks(self.git.folder)
            yield

    def fetch(self) -> Fetched:
        """Return what the remote holds now."""
        try:
            self._talk(
                "fetch", "--quiet", "--prune", "--no-tags", "--", self.remote, f"+refs/heads/*:{_FETCHED}*"
            )
        except GitError as error:
            raise GitError(
                f"The remote could not be reached. {error.cause}",
                "No note was changed. Check the address and the network, then retry.",
            ) from None
        rows = self.git.text("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", _FETCHED)
        branches = dict(row.split() for row in rows.splitlines())
        commit = branches.get(_BRANCH, "")
        blobs = self._blobs(commit or next(iter(branches.values()), ""))
        self._require_ours(blobs)
        memories: dict[str, dict[str, File]] = {}
        for name, blob in blobs.items() if commit else ():
            if name.count("/") >= 2:
                host, key, path = name.split("/", 2)
                memories.setdefault(f"{host}/{key}", {})[path] = self.file(blob)
        return Fetched(commit, memories)

    def file(self, blob: str) -> File:
        return File(partial(self.git.blob, blob, Limits().file_bytes), blob=blob)

    def descends(self, commit: str, earlier: str) -> bool:
        """Whether `earlier` is this commit or an ancestor of it. After a forced push it may not be."""
        if commit == earlier or not earlier:
            return True
        return bool(commit) and self.git.text("merge-base", commit, earlier, ok=(0, 1, 128)) == earlier

    def drop_old_history(self) -> None:
        """Delete what the remote no longer has. It may have been emptied to get rid of forgotten text."""
        self.git.run("update-ref", "-d", _OUTGOING)
        stop_readers()
        self.git.run("gc", "--quiet", "--prune=now")

    def push(self, parent: str, changes: Mapping[str, File | None], kept: list[File]) -> str:
        """Push one commit with these changes, never by force, and return its id. `kept` is not sent."""
        stream = [b"blob\n" + data_command(file.data) for file in kept]
        stream += [b"commit %s\ncommitter Guardian <> %d +0000\n" % (_OUTGOING.encode(), time.time())]
        stream += [data_command(b"Sync memory\n"), f"from {parent}\n".encode() if parent else b""]
        for path, file in {_MARKER: file_of(_FORMAT), **changes}.items():
            name = quoted_path(path)
            stream += [b"M 644 inline %s\n" % name, data_command(file.data)] if file else [b"D %s\n" % name]
        self.git.run("fast-import", "--quiet", "--force", "--done", stdin=b"".join([*stream, b"done\n"]))
        try:
            self._talk(
                "push", "--quiet", "--no-verify", "--", self.remote, f"{_OUTGOING}:refs/heads/{_BRANCH}"
            )
        except GitError as error:
            raise PushRejectedError(
                f"The remote did not take the changes. {error.cause}",
                "No note was changed. Fix that, then retry.",
            ) from None
        return self.git.blob_name(_OUTGOING)

    def _talk(self, *arguments: str) -> None:
        """Run a git command that contacts the remote, with the user's git settings for authentication."""
        settings = ("gc.auto=0", "maintenance.auto=false", "core.hooksPath=/dev/null", "push.gpgSign=false")
        Git(self.git.folder, bare=True).run(*(word for one in settings for word in ("-c", one)), *arguments)

    def _blobs(self, commit: str) -> dict[str, str]:
        rows = (row.partition("\t") for row in (self.git.fields("ls-tree", "-rz", commit) if commit else ()))
        return {name: facts.split()[2] for facts, _, name in rows if facts.startswith("100")}

    def _require_ours(self, blobs: Mapping[str, str]) -> None:
        """Raise unless `sync` can use the remote, so that memory is never pushed to a project by mistake."""
        if _MARKER in blobs and self.git.blob(blobs[_MARKER]).strip() != _FORMAT.strip():
            raise GuardianError("The remote was written by a later Guardian.", "Upgrade Guardian here.")
        if _MARKER not in blobs and (
            others := [name for name in blobs if not _HARMLESS_FILES.fullmatch(name)]
        ):
            raise GuardianError(
                f"The remote holds other files, such as {others[0]}, so nothing was sent.",
                "Give `guardian sync` an empty, private repository of its own.",
            )

    def _create(self) -> None:
        if not self.git.folder.exists():
            draft = self.folder / "new.git"
            folders.remove(draft)
            draft.mkdir()
            Git(draft, isolated=True, bare=True).run("init", "--quiet", "--bare", "--template=")
            draft.rename(self.git.folder)


def mirrors_folder() -> Path:
    """Return the folder that holds a subfolder for each remote."""
    return folders.user_state("sync")


def discard_mirrors() -> None:
    """Delete what was fetched from each remote. The next sync fetches whatever the remote holds then."""
    for mirror in mirrors_folder().glob("*/mirror.git"):
        with _lock(mirror.parent):
            # Rename it first, so that a kill cannot leave a half-deleted repository in its place.
            folders.remove(mirror.with_name("new.git"))
            folders.remove(mirror.rename(mirror.with_name("new.git")))


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / "lock", timeout=_LOCK_SECONDS):
            yield
    except Timeout:
        raise GuardianError("Another `guardian sync` is running.", "Wait for it to end.") from None
