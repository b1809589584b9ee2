"""Compute the slowest views of memory in forked processes, while the parent runs the other rules."""

import gc
import os
import pickle
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import IO, Any

from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note

#: Below this many bytes of notes, a fork costs more than it saves.
_WORTH_A_FORK = 200_000
_View = Callable[[Memory], object]


def start_views(memory: Memory, views: Iterable[_View]) -> dict[_View, Callable[[], object]]:
    """Start a process for each view, and return the functions that wait for them. No view may run git.

    Only a program without threads may call this. Where a fork is not possible or not worth it, none starts.
    """
    if not hasattr(os, "fork") or sum(note.file.size for note in memory.notes.values()) < _WORTH_A_FORK:
        return {}
    awaited: dict[_View, Callable[[], object]] = {}
    for note in memory.notes.values():
        _ = note.lines  # read once, so that all processes judge the same text
    for view in views:
        reading, writing = os.pipe()
        try:
            child = os.fork()
        except OSError:
            child = None
        if child == 0:
            os.close(reading)
            _send(memory, view, writing)
        os.close(writing)
        awaited[view] = partial(_receive, memory, view, reading, child)
    return awaited


def _send(memory: Memory, view: _View, pipe: int) -> None:
    """Compute a view in the child process, write it to the pipe, and exit.

    It exits without clean-up, since everything that it has open belongs to the parent.
    """
    try:
        gc.disable()
        with open(pipe, "wb") as stream:
            _NotesByPath(stream).dump(view(memory))
    finally:
        os._exit(0)


def _receive(memory: Memory, view: _View, pipe: int, child: int | None) -> object:
    """Read a child's result. If it is incomplete, compute the view here, where an error can be reported."""
    try:
        with open(pipe, "rb") as stream:
            return _NotesFromMemory(stream, memory).load()
    except (EOFError, pickle.UnpicklingError):
        return view(memory)
    finally:
        if child and sys.platform != "win32":
            os.waitpid(child, os.WNOHANG)


class _NotesByPath(pickle.Pickler):
    def persistent_id(self, obj: object) -> str | None:
        return obj.path if isinstance(obj, Note) else None


class _NotesFromMemory(pickle.Unpickler):
    def __init__(self, stream: IO[bytes], memory: Memory) -> None:
        super().__init__(stream)
        self._notes = memory.notes

    def persistent_load(self, pid: Any) -> Note:
        return self._notes[pid]
