"""The snapshot store: a private bare repository of raw bytes that no push or clone reaches.

Each snapshot is a commit without parents, under refs/snapshots/NUMBER. Its tree holds files/ (the disk),
staged/ (index entries that differed from HEAD), linked/ (the text behind a link that the host loads) and
modes.json. A snapshot that `forget --purge` has rewritten keeps its first id in a trailer.
"""

import json
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from functools import cached_property, lru_cache, partial
from pathlib import Path

from memory_guardian.errors import BusyError, GuardianError, UnreadableError
from memory_guardian.git.command import Git, clear_stale_locks, stop_readers
from memory_guardian.git.fast_import import data_command, quoted_path
from memory_guardian.memory.tree import REGULAR, File, blob_id
from memory_guardian.text import credentials_file
from memory_guardian.workspace import disk, folders
from memory_guardian.workspace.workspace import Workspace

FORMAT = "1"
PARTS = ("files", "staged", "linked")
#: This file exists in a store that has rewritten snapshots.
REWRITTEN = "rewritten"
_FIRST_ID = "First-Id"
_LOCK_SECONDS = 10


class SnapshotKind(StrEnum):
    MANUAL = auto()
    AUTOMATIC = auto()
    #: The states before and after an operation.
    BEFORE = auto()
    AFTER = auto()


@dataclass(frozen=True)
class Snapshot:
    id: str
    number: int
    taken: datetime
    kind: SnapshotKind
    summary: str

    @property
    def short(self) -> str:
        return self.id[:12]


@dataclass(frozen=True)
class Store:
    path: Path
    workspace: Workspace

    @cached_property
    def git(self) -> Git:
        found = (self.path / "format").read_text().strip()
        if found != FORMAT:
            raise GuardianError(
                f"The snapshots in {self.path} have format {found}.", "Upgrade Guardian to read them."
            )
        return Git(self.path, isolated=True, bare=True)

    def snapshots(self) -> list[Snapshot]:
        """Return all snapshots, oldest first."""
        return sorted(self._by_commit().values(), key=lambda snapshot: snapshot.number)

    def _by_commit(self) -> dict[str, Snapshot]:
        if not self.path.exists():
            return {}
        found, first_id = {}, f"%(trailers:key={_FIRST_ID},valueonly,separator=)"
        pattern = f"--format=%(objectname) {first_id} %(refname:lstrip=2) %(committerdate:unix) %(subject)"
        for row in filter(None, self.git.text("for-each-ref", pattern, "refs/snapshots").split("\n")):
            commit, name, number, when, kind, summary = f"{row} ".split(" ", 5)
            taken = datetime.fromtimestamp(int(when)).astimezone()
            found[commit] = Snapshot(name or commit, int(number), taken, SnapshotKind(kind), summary.strip())
        return found

    @cached_property
    def commit_of(self) -> Callable[[str], str]:
        """A function from a snapshot's id to its commit. They are equal unless the snapshot was rewritten."""
        listed = self._by_commit() if (self.path / REWRITTEN).exists() else {}
        commits = {snapshot.id: commit for commit, snapshot in listed.items()}
        return lambda snapshot_id: commits.get(snapshot_id, snapshot_id)

    def find(self, prefix: str) -> Snapshot | None:
        """Return the snapshot whose id starts with this prefix, if there is exactly one."""
        found = [
            snapshot
            for snapshot in self.snapshots()
            if len(prefix) >= 6 and snapshot.id.startswith(prefix.lower())
        ]
        return found[0] if len(found) == 1 else None

    def files(self, snapshot_id: str, part: str = "files") -> dict[str, File]:
        """Return the files in one part of a snapshot, each read when it is first needed."""
        blobs, modes = self._listing(self.commit_of(snapshot_id))
        return {
            name.removeprefix(f"{part}/"): File(partial(self.git.blob, blob), modes.get(name, REGULAR), blob)
            for name, blob in blobs.items()
            if name.startswith(f"{part}/")
        }

    @cached_property
    def _listing(self) -> Callable[[str], tuple[dict[str, str], dict[str, int]]]:
        """A function that returns a snapshot's blobs and modes, cached because adjacent steps share them."""
        git = self.git

        @lru_cache(maxsize=4)
        def listing(snapshot_id: str) -> tuple[dict[str, str], dict[str, int]]:
            rows = (row.partition("\t") for row in git.fields("ls-tree", "-rz", snapshot_id))
            return {name: facts.split()[2] for facts, _, name in rows}, json.loads(
                git.blob(f"{snapshot_id}:modes.json")
            )

        return listing

    def texts(self, snapshot_id: str) -> dict[str, File]:
        """Return a snapshot's files, with each link replaced by the text that was saved for its target."""
        files, layout = self.files(snapshot_id), self.workspace.layout
        if any(file.is_link for file in files.values()):
            files |= self.files(snapshot_id, "linked")
        # A note outside memory's folders counts only while a loaded file links to it. Unlinking it is no
        # loss.
        outside = (
            path for path in files if not path.startswith(layout.folder + "/") and not layout.watches(path)
        )
        unlinked = set(filter(self.workspace.site.exists, outside)) if layout.is_agents_workspace else ()
        return {path: file for path, file in files.items() if path not in unlinked} if unlinked else files

    def save(
        self, kind: SnapshotKind, summary: str, files: Mapping[str, File], staged: Mapping[str, File]
    ) -> Snapshot:
        """Save a snapshot, sending git only the files that the last one lacks. Call with the lock held."""
        last = next(reversed(self.snapshots()), None)
        known = {file.blob for file in self.files(last.id).values()} if last else set()
        parts = zip(PARTS, (files, staged, linked_files(self.workspace, files)), strict=True)
        named = {f"{part}/{path}": file for part, own in parts for path, file in own.items()}
        snapshot = Snapshot("", last.number + 1 if last else 1, datetime.now(), kind, summary)
        stream = commit_stream(snapshot, named, lambda f: blob if (blob := blob_id(f.data)) in known else "")
        self.git.run("fast-import", "--quiet", "--done", stdin=stream + b"done\n")
        return self.snapshots()[-1]

    def remove(self, snapshots: Collection[Snapshot]) -> None:
        commands = "".join(f"delete refs/snapshots/{snapshot.number}\n" for snapshot in snapshots)
        self.git.run("update-ref", "--stdin", stdin=commands.encode())
        stop_readers()
        self.git.run("gc", "--quiet", "--prune=now")

    @contextmanager
    def locked(self, name: str = "lock", seconds: float = _LOCK_SECONDS) -> Iterator[None]:
        """Hold an exclusive lock. The system releases it if the process is killed."""
        from filelock import FileLock, Timeout

        self._create()
        try:
            with FileLock(self.path / name, timeout=seconds):
                # Git runs here only under the main lock, so any lock file of git's is from a killed run.
                if name == "lock":
                    clear_stale_locks(self.path)
                yield
        except Timeout:
            raise BusyError(
                "Another Guardian command is writing to this memory.", "Wait for it to end."
            ) from None

    def _create(self) -> None:
        if self.path.exists():
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=self.path.parent))  # mode 700: snapshots hold ignored files too
        try:
            Git(draft, isolated=True, bare=True).run("init", "--quiet", "--bare", "--template=")
            (draft / "format").write_text(FORMAT + "\n")
            (draft / folders.LAYOUT_RECORD).write_text(self.workspace.layout.name + "\n")
            with suppress(OSError):  # another run got there first
                draft.rename(self.path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def commit_stream(snapshot: Snapshot, files: Mapping[str, File], stored_as: Callable[[File], str]) -> bytes:
    """Return a snapshot as input for `git fast-import`. `stored_as` gives a file's blob, if it is stored."""
    trailer = f"\n{_FIRST_ID}: {snapshot.id}\n" if snapshot.id else ""
    message = f"{snapshot.kind} {' '.join(snapshot.summary.split())}\n\n{snapshot.number}\n{trailer}"
    stream = [
        b"commit refs/snapshots/%d\n" % snapshot.number,
        b"committer Guardian <> %d +0000\n" % snapshot.taken.timestamp(),
        data_command(message.encode(errors="replace")),
    ]
    for name, file in files.items():
        blob = stored_as(file)
        stream += [b"M 644 %s %s\n" % (blob.encode() or b"inline", quoted_path(name))]
        stream += [] if blob else [data_command(file.data)]
    modes = {name: file.mode for name, file in files.items() if file.mode != REGULAR}
    return b"".join([*stream, b"M 644 inline modes.json\n", data_command(json.dumps(modes).encode())])


def store_of(workspace: Workspace) -> Store:
    """Return a memory's store, which is inside its repository or else in the user's state folder."""
    repo = workspace.usable_repo
    if repo is None or workspace.layout.is_hosts_own:
        return Store(workspace.state_folder / "snapshots.git", workspace)
    # Under the common dir, so that it outlives a linked worktree; keyed so that it survives moving the clone.
    worktree = "" if repo.git_dir == repo.common_dir else repo.git_dir.name
    # Earlier releases used the folder as it was typed, which on macOS may differ in letter case.
    typed = Path(os.path.relpath(workspace.folder, repo.git.folder)).as_posix()
    as_typed, as_listed = (
        repo.common_dir / "guardian" / (folders.key_of(f"{worktree}:{folder}") + ".git")
        for folder in (typed, repo.full(workspace.layout.folder))
    )
    path = as_typed if as_typed.exists() else as_listed
    if not path.exists() and (earlier := workspace.state_folder / "snapshots.git").exists():
        return Store(earlier, workspace)  # taken before `git init`
    return Store(path, workspace)


def stores_around(workspace: Workspace) -> list[Store]:
    """Return the stores of the repository's other memories and worktrees, and then this memory's own."""
    own, repo = store_of(workspace), workspace.usable_repo
    others = sorted((repo.common_dir / "guardian").glob("*.git")) if repo else []
    return [
        Store(path, workspace) for path in (*(p for p in others if p != own.path), own.path) if path.exists()
    ]


def former_credentials(workspace: Workspace) -> dict[str, str]:
    """Return the credentials in all the repository's snapshots, by name. This memory's own values win."""
    found, path = dict[str, str](), workspace.layout.credentials_file
    for store in stores_around(workspace):
        for snapshot in store.snapshots():
            with suppress(UnreadableError):
                found |= credentials_file.values_in(
                    store.git.blob(f"{store.commit_of(snapshot.id)}:files/{path}")
                )
    return found


def current_files(workspace: Workspace) -> tuple[dict[str, File], dict[str, File]]:
    """Return what a snapshot taken now would hold: the files on disk, even if ignored, and those staged."""
    layout, repo = workspace.layout, workspace.repo
    on_disk = {path: file for path, file in files_on_disk(workspace).items() if file.is_readable}
    differences = repo.staged_differences if repo else []
    staged = {
        d.path: workspace.site.file_in_git(d.path, d.new)
        for d in differences
        if d.new and layout.watches(d.path)
    }
    return on_disk, {
        path: file for path, file in staged.items() if not stat.S_ISDIR(file.mode) and file.is_readable
    }


def linked_files(workspace: Workspace, files: Mapping[str, File]) -> dict[str, File]:
    """Return the target's contents for each main or instruction file that is a symbolic link."""
    links = [path for path in workspace.layout.single_files if path in files and files[path].is_link]
    found = {path: disk.lazy_file(workspace.root / path, workspace.config) for path in links}
    return {path: file for path, file in found.items() if file and file.is_readable}


def files_on_disk(workspace: Workspace) -> dict[str, File]:
    """Return the files of memory and the instruction files, without following links."""
    return disk.walk(workspace.root, workspace.layout, workspace.config, follow_links=False).files
