"""The snapshot store: a private bare repository of raw bytes that no push or clone reaches.

Each snapshot is a commit without parents, under refs/snapshots/NUMBER. Its tree holds files/ (the disk),
staged/ (index entries that differed from HEAD), linked/ (the text behind a link that the host loads) and
modes.json.
"""

import json
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from functools import cached_property, lru_cache, partial
from pathlib import Path

from memory_guardian.errors import GuardianError, UnreadableError
from memory_guardian.git.command import Git
from memory_guardian.git.fast_import import data_command, quoted_path
from memory_guardian.memory.tree import REGULAR, File, blob_id
from memory_guardian.text import credentials_file
from memory_guardian.workspace import disk, folders
from memory_guardian.workspace.workspace import Workspace

FORMAT = "1"
_LOCK_SECONDS = 10


class SnapshotKind(StrEnum):
    MANUAL = auto()
    AUTOMATIC = auto()
    #: The two sides of an operation.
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
        """Oldest first."""
        if not self.path.exists():
            return []
        found = []
        pattern = "--format=%(objectname) %(refname:lstrip=2) %(committerdate:unix) %(subject)"
        for row in filter(None, self.git.text("for-each-ref", pattern, "refs/snapshots").split("\n")):
            name, number, when, kind, summary = f"{row} ".split(" ", 4)
            taken = datetime.fromtimestamp(int(when)).astimezone()
            found.append(Snapshot(name, int(number), taken, SnapshotKind(kind), summary.strip()))
        return sorted(found, key=lambda snapshot: snapshot.number)

    def find(self, prefix: str) -> Snapshot | None:
        """The one snapshot whose id starts like this, if there is exactly one."""
        found = [
            snapshot
            for snapshot in self.snapshots()
            if len(prefix) >= 6 and snapshot.id.startswith(prefix.lower())
        ]
        return found[0] if len(found) == 1 else None

    def files(self, snapshot_id: str, part: str = "files") -> dict[str, File]:
        """The files in one part of a snapshot, each read when it is first needed."""
        blobs, modes = self._listing(snapshot_id)
        return {
            name.removeprefix(f"{part}/"): File(partial(self.git.blob, blob), modes.get(name, REGULAR), blob)
            for name, blob in blobs.items()
            if name.startswith(f"{part}/")
        }

    @cached_property
    def _listing(self) -> Callable[[str], tuple[dict[str, str], dict[str, int]]]:
        """Each path's blob, and the modes, in a snapshot. Neighbouring steps ask for the same ones."""
        git = self.git

        @lru_cache(maxsize=4)
        def listing(snapshot_id: str) -> tuple[dict[str, str], dict[str, int]]:
            rows = (row.partition("\t") for row in git.fields("ls-tree", "-rz", snapshot_id))
            return {name: facts.split()[2] for facts, _, name in rows}, json.loads(
                git.blob(f"{snapshot_id}:modes.json")
            )

        return listing

    def texts(self, snapshot_id: str) -> dict[str, File]:
        """The files as a reader would have found them, with the text behind each link that was saved."""
        files, layout = self.files(snapshot_id), self.workspace.layout
        if any(file.is_link for file in files.values()):
            files |= self.files(snapshot_id, "linked")
        # A note that was memory only while a loaded file linked to it is not lost when the link goes.
        outside = (
            path for path in files if not path.startswith(layout.folder + "/") and not layout.watches(path)
        )
        unlinked = set(filter(self.workspace.site.exists, outside)) if layout.is_agents_workspace else ()
        return {path: file for path, file in files.items() if path not in unlinked} if unlinked else files

    def save(
        self, kind: SnapshotKind, summary: str, files: Mapping[str, File], staged: Mapping[str, File]
    ) -> Snapshot:
        """Call with the lock held. Only bytes that the last snapshot lacks are sent to git."""
        last = next(reversed(self.snapshots()), None)
        known = {file.blob for file in self.files(last.id).values()} if last else set()
        named = {f"files/{path}": file for path, file in files.items()} | {
            f"staged/{p}": f for p, f in staged.items()
        }
        named |= {f"linked/{path}": file for path, file in linked_files(self.workspace, files).items()}
        number = last.number + 1 if last else 1
        message = f"{kind} {' '.join(summary.split())}\n\n{number}\n".encode(errors="replace")
        stream = [
            b"commit refs/snapshots/%d\ncommitter Guardian <> %d +0000\n" % (number, time.time()),
            data_command(message),
        ]
        for name, file in named.items():
            blob, path = blob_id(file.data), quoted_path(name)
            stream += (
                [b"M 644 %s %s\n" % (blob.encode(), path)]
                if blob in known
                else [b"M 644 inline %s\n" % path, data_command(file.data)]
            )
        modes = {name: file.mode for name, file in named.items() if file.mode != REGULAR}
        stream += [b"M 644 inline modes.json\n", data_command(json.dumps(modes).encode()), b"done\n"]
        self.git.run("fast-import", "--quiet", "--done", stdin=b"".join(stream))
        return self.snapshots()[-1]

    def remove(self, snapshots: Collection[Snapshot]) -> None:
        commands = "".join(f"delete refs/snapshots/{snapshot.number}\n" for snapshot in snapshots)
        self.git.run("update-ref", "--stdin", stdin=commands.encode())
        self.git.run("gc", "--quiet", "--prune=now")

    @contextmanager
    def locked(self, name: str = "lock", seconds: float = _LOCK_SECONDS) -> Iterator[None]:
        """One holder of a lock at a time. The system releases the lock if its holder is killed."""
        from filelock import FileLock, Timeout

        self._create()
        try:
            with FileLock(self.path / name, timeout=seconds):
                yield
        except Timeout:
            raise GuardianError(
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


def store_of(workspace: Workspace) -> Store:
    """A memory's store: inside its repository, or else in the user's state folder."""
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


def former_credentials(workspace: Workspace) -> dict[str, str]:
    """Each value that a snapshot holds, by name.

    The stores of other worktrees count, and this one's counts most.
    """
    own, repo, found = store_of(workspace), workspace.usable_repo, dict[str, str]()
    others = sorted((repo.common_dir / "guardian").glob("*.git")) if repo else []
    for store in (*(Store(path, workspace) for path in others if path != own.path), own):
        for snapshot in store.snapshots():
            with suppress(UnreadableError):
                data = store.git.blob(f"{snapshot.id}:files/{workspace.layout.credentials_file}")
                found |= credentials_file.values_in(data)
    return found


def current_files(workspace: Workspace) -> tuple[dict[str, File], dict[str, File]]:
    """What a snapshot taken now would hold: the disk, whatever git thinks of it, and what is staged."""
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
    """The text behind those of the main and the instruction files that are links."""
    links = [path for path in workspace.layout.single_files if path in files and files[path].is_link]
    found = {path: disk.lazy_file(workspace.root / path, workspace.config) for path in links}
    return {path: file for path, file in found.items() if file and file.is_readable}


def files_on_disk(workspace: Workspace) -> dict[str, File]:
    """Memory and the instruction files, with links as links."""
    return disk.walk(workspace.root, workspace.layout, workspace.config, follow_links=False).files
