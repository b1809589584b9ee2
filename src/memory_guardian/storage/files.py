"""Single-file writes that a kill, a full disk or an agent writing meanwhile cannot turn into loss."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from memory_guardian.model.errors import GuardianError
from memory_guardian.model.tree import PRIVATE, REGULAR, File, file_of
from memory_guardian.storage.disk import BINARY, read_bytes, read_exact


class ChangedError(GuardianError):
    def __init__(self, path: object) -> None:
        super().__init__(f"{path} changed since the preview, so nothing was done.", "Run the command again.")


def prepare(draft: Path, file: File) -> None:
    """Write a whole new file under a temporary name, and see it reach the disk."""
    draft.unlink(missing_ok=True)
    if file.is_link:
        os.symlink(os.fsdecode(file.data), draft)
        return
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, 0o600), "wb") as output:
        output.write(file.data)
        output.flush()
        os.fsync(output.fileno())
    draft.chmod(stat.S_IMODE(file.mode))


def write_whole(path: Path, data: bytes, mode: int = PRIVATE) -> None:
    """For files that are not notes: Guardian's own records, hooks and a host's settings."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        prepare(draft, file_of(data, mode))
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_new(path: Path, data: bytes, mode: int = REGULAR) -> bool:
    """Create a file unless something is there already."""
    if os.path.lexists(path):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        prepare(draft, file_of(data, mode))
        create(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    return True


def create(draft: Path, path: Path) -> None:
    """A hard link fails if the name has been taken meanwhile, where a rename would overwrite."""
    try:
        _link(draft, path)
    except FileExistsError:
        raise ChangedError(path) from None
    except OSError:  # a file system without hard links
        if os.path.lexists(path):
            raise ChangedError(path) from None
        os.rename(draft, path)
    sync_folder(path.parent)


def append(path: Path, data: bytes) -> None:
    """In place, so that an agent that has the file open goes on writing to the real one."""
    handle = os.open(path, os.O_WRONLY | os.O_APPEND | BINARY)
    size, written = os.fstat(handle).st_size, 0
    try:
        while written < len(data):
            written += os.write(handle, data[written:])
        os.fsync(handle)
    except OSError:
        if os.fstat(handle).st_size == size + written:  # nobody else's bytes are in the torn end
            os.ftruncate(handle, size)
        raise
    finally:
        os.close(handle)


def replace(draft: Path, path: Path, expected: File, aside: Path) -> None:
    """The path is never absent. The old file stays linked at `aside`, where any late write lands."""
    try:
        _link(path, aside)
    except OSError:
        shutil.copy2(path, aside, follow_symlinks=False)
    os.replace(draft, path)
    old = _data(aside)
    if not old.startswith(expected.data):
        os.replace(aside, path)
        raise ChangedError(path)
    if late := old[len(expected.data) :]:
        append(path, late)
    sync_folder(path.parent)


def remove(path: Path, expected: File, aside: Path) -> None:
    """Move it aside first and look afterwards: only then is it sure what was removed."""
    os.rename(path, aside)
    if _data(aside) == expected.data:
        return
    try:
        create(aside, path)
    except ChangedError:  # the agent has already begun a new file of that name
        append(path, read_bytes(aside))
    raise ChangedError(path)


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # not every system can
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _link(source: Path, name: Path) -> None:
    os.link(source, name, follow_symlinks=os.link not in os.supports_follow_symlinks)


def _data(path: Path) -> bytes:
    file = read_exact(path)
    return file.data if file else b""
