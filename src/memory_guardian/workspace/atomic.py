"""Write a whole file so that no reader, and no crash, ever sees a part of it."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from memory_guardian.errors import BusyError
from memory_guardian.memory.tree import PRIVATE, REGULAR, File, file_of
from memory_guardian.workspace.disk import BINARY

#: AT_FDCWD, and RENAME_EXCHANGE or RENAME_SWAP.
_HERE, _SWAP = -100, 2


class ChangedError(BusyError):
    """Someone else wrote to a file between the plan and the write."""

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
    """Give a file a name that must be free. It may keep its old name as well.

    A hard link fails if the name has been taken meanwhile, where a rename would overwrite. On Windows a
    rename never overwrites, and a second name could not be removed while the file is open or read-only.
    """
    try:
        if sys.platform == "win32":
            os.rename(draft, path)
        else:
            os.link(draft, path, follow_symlinks=False)
    except FileExistsError:
        raise ChangedError(path) from None
    except (OSError, NotImplementedError):  # a system without hard links
        if os.path.lexists(path):
            raise ChangedError(path) from None
        os.rename(draft, path)


def exchange(one: Path, other: Path) -> None:
    """Swap two files' names. Linux and macOS do it in one step, so that no editor's save can fall in between.

    Elsewhere `other` is absent for a moment, and a save in that moment raises.
    """
    if _swap_in_one_step(os.fsencode(one), os.fsencode(other)):
        return
    spare = one.with_name(f"{one.name}.swap")
    try:
        os.rename(other, spare)
        create(one, other)
    except BaseException:
        put_back(spare, other)
        raise
    os.replace(spare, one)


def _swap_in_one_step(one: bytes, other: bytes) -> bool:
    """False where the system or the file system cannot."""
    import ctypes

    system = ctypes.CDLL(None) if os.name == "posix" else None
    if system and hasattr(system, "renameat2"):
        return bool(system.renameat2(_HERE, one, _HERE, other, _SWAP) == 0)
    return bool(system and hasattr(system, "renamex_np") and system.renamex_np(one, other, _SWAP) == 0)


def put_back(aside: Path, path: Path) -> None:
    """After a failure, return a file that was moved aside to its name, unless another file has that name."""
    if os.path.lexists(aside) and not os.path.lexists(path):
        os.rename(aside, path)


def sync_folder(folder: Path) -> None:
    """See a folder's new names reach the disk."""
    with suppress(OSError):  # not every system can
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
