"""Write files atomically, so that neither a reader nor a crash ever sees a partial file."""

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
    """Write a complete file under a temporary name, and flush it to disk."""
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
    """Write a file atomically. It is not for notes, but for Guardian's records, hooks and host settings."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        prepare(draft, file_of(data, mode))
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_new(path: Path, data: bytes, mode: int = REGULAR) -> bool:
    """Create a file unless the path already exists, and return whether it was created."""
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
    """Give `draft` the name `path`, or raise `ChangedError` if that exists. The old name may remain too.

    This uses a hard link, which fails if the name was taken meanwhile, whereas a rename would overwrite.
    Windows uses a rename: there it never overwrites, and a second name could not be removed while the file is
    open or read-only.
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
    """Swap two files' names.

    On Linux and macOS this is atomic, so an editor cannot save in between. Elsewhere `other` is missing for a
    moment, and this raises if someone saves it in that moment.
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
    """Swap two files atomically. Return False if the OS or the file system cannot."""
    import ctypes

    system = ctypes.CDLL(None) if os.name == "posix" else None
    if system and hasattr(system, "renameat2"):
        return bool(system.renameat2(_HERE, one, _HERE, other, _SWAP) == 0)
    return bool(system and hasattr(system, "renamex_np") and system.renamex_np(one, other, _SWAP) == 0)


def put_back(aside: Path, path: Path) -> None:
    """After a failure, move the file at `aside` back to `path`, unless another file is there now."""
    if os.path.lexists(aside) and not os.path.lexists(path):
        os.rename(aside, path)


def sync_folder(folder: Path) -> None:
    """Flush a folder's entries to disk."""
    with suppress(OSError):  # not every system can
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
