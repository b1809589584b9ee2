"""Change one note without losing text to a kill, a full disk or a concurrent write by an agent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_guardian.memory.tree import File
from memory_guardian.workspace.atomic import ChangedError, create, exchange, put_back
from memory_guardian.workspace.disk import BINARY, read_bytes, read_exact


def append(path: Path, data: bytes) -> None:
    """Append in place, so that an agent that has the file open keeps writing to the same file."""
    handle = os.open(path, os.O_WRONLY | os.O_APPEND | BINARY)
    size, written = os.fstat(handle).st_size, 0
    try:
        while written < len(data):
            written += os.write(handle, data[written:])
        os.fsync(handle)
    except OSError:
        if os.fstat(handle).st_size == size + written:  # nobody else wrote after our partial write
            os.ftruncate(handle, size)
        raise
    finally:
        os.close(handle)


def replace(draft: Path, path: Path, expected: File, aside: Path) -> None:
    """Replace `path` with `draft`, or raise `ChangedError` if it no longer starts with `expected`.

    The swap comes before the check, since only then is it certain what was replaced. Text appended meanwhile
    is carried over. The old file stays at `aside`, where any later write to it ends up.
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
    """Move a file without copying it, so that an agent that has it open still writes to the moved file."""
    target.parent.mkdir(parents=True, exist_ok=True)
    create(path, target)
    if not os.path.lexists(path):  # it was renamed, not linked
        return
    if not os.path.samestat(path.lstat(), target.lstat()):
        target.unlink()
        raise ChangedError(path)
    path.unlink()


def remove(path: Path, expected: File, aside: Path) -> None:
    """Move a file to `aside`, or put it back and raise `ChangedError` if it differs from `expected`.

    The move comes before the check, since only then is it certain what was removed.
    """
    try:
        os.rename(path, aside)
        if _data(aside) == expected.data:
            return
        create(aside, path)
    except ChangedError:  # the agent has already created a new file with that name
        append(path, read_bytes(aside))
    except BaseException:
        put_back(aside, path)
        raise
    raise ChangedError(path)


@contextmanager
def naming(note: Path) -> Iterator[None]:
    """Make any `OSError` name the note instead of a temporary file."""
    try:
        yield
    except OSError as error:
        error.filename, error.filename2 = str(note), None
        raise


def _data(path: Path) -> bytes:
    file = read_exact(path)
    return file.data if file else b""
