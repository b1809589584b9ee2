"""Change one note so that a kill, a full disk or an agent writing meanwhile loses nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_guardian.memory.tree import File
from memory_guardian.workspace.atomic import ChangedError, create, exchange, put_back
from memory_guardian.workspace.disk import BINARY, read_bytes, read_exact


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
    """Swap first and look afterwards: only then is it sure what was replaced.

    The old file stays at `aside`, where any late write lands.
    """
    written = _data(draft)
    exchange(draft, path)
    try:
        os.rename(draft, aside)
    except BaseException:
        if os.path.lexists(draft):
            exchange(draft, path)
        raise
    old = _data(aside)
    if not old.startswith(expected.data):
        exchange(aside, path)
        if _data(aside) == written:
            aside.unlink()
        raise ChangedError(path)
    if late := old[len(expected.data) :]:
        append(path, late)


def move(path: Path, target: Path) -> None:
    """The same file under another name, so that whatever an agent still writes to it arrives there too."""
    target.parent.mkdir(parents=True, exist_ok=True)
    create(path, target)
    if not os.path.lexists(path):  # it was renamed, not linked
        return
    if not os.path.samestat(path.lstat(), target.lstat()):
        target.unlink()
        raise ChangedError(path)
    path.unlink()


def remove(path: Path, expected: File, aside: Path) -> None:
    """Move it aside first and look afterwards: only then is it sure what was removed."""
    try:
        os.rename(path, aside)
        if _data(aside) == expected.data:
            return
        create(aside, path)
    except ChangedError:  # the agent has already begun a new file of that name
        append(path, read_bytes(aside))
    except BaseException:
        put_back(aside, path)
        raise
    raise ChangedError(path)


@contextmanager
def naming(note: Path) -> Iterator[None]:
    """Have an error from the system name the note, and not a temporary file that stood in for it."""
    try:
        yield
    except OSError as error:
        error.filename, error.filename2 = str(note), None
        raise


def _data(path: Path) -> bytes:
    file = read_exact(path)
    return file.data if file else b""
