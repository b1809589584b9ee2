"""A cache of file stats that tells the agent hook, without reading any note, that memory is unchanged.

It is written from what discovery found, so the two cannot disagree. The hook runs on every tool call, so
import nothing heavy here.
"""

import json
import os
import zlib
from contextlib import suppress

_FORMAT = 1


class Gate:
    """The memory paths found from one working folder, with their stats when they were last checked."""

    def __init__(self, folder: str, host: str = "") -> None:
        """Load the record. Each host has its own, since each finds different memories from a folder."""
        self._folder = folder
        self._file = os.path.join(gates_folder(), f"{host}{zlib.crc32(os.fsencode(folder)):08x}.json")
        self._stamps: dict[str, list[int] | None] = {}
        self._traces: list[str] = []
        #: Memory folders that the agent has written to, but that are not found from the working folder.
        self.others: list[str] = []
        self._places: list[str] = []
        with suppress(OSError, ValueError, TypeError), open(self._file, "rb") as file:
            form, folder, *fields = json.load(file)
            if (form, folder) == (_FORMAT, self._folder):
                self._stamps, self._places, self._traces, self.others = fields

    @property
    def is_unchanged(self) -> bool:
        return bool(self._stamps) and all(stamp_of(path) == stamp for path, stamp in self._stamps.items())

    def knows(self, path: str) -> bool:
        return path in self._stamps

    def has(self, stamps: dict[str, list[int] | None]) -> bool:
        """Whether these paths had exactly these stamps when they were last checked."""
        return all(self._stamps.get(path, False) == stamp for path, stamp in stamps.items())

    def may_be_memory(self, path: str) -> bool:
        """Whether the path may be memory. Any Markdown file may be, since a subagent can have its own."""
        return path.lower().endswith(".md") or any(path.startswith(place + os.sep) for place in self._places)

    def leave_traces(self) -> None:
        """Touch the files from which `hook status` tells when the hook last ran."""
        for trace in self._traces:
            with suppress(OSError):
                os.utime(trace)

    def save(self, stamps: dict[str, list[int] | None], places: list[str], traces: list[str]) -> None:
        """Save the record. The stamps must have been taken before memory was read.

        A failure is ignored, since without the record the hook is only slower.
        """
        draft = f"{self._file}.{os.getpid()}"
        with suppress(OSError):
            os.makedirs(os.path.dirname(self._file), 0o700, exist_ok=True)
            with open(draft, "w") as file:
                json.dump([_FORMAT, self._folder, stamps, places, traces, self.others], file)
            os.replace(draft, self._file)


def stamp_of(path: str) -> list[int] | None:
    """Return stats that change on any write to a file, or when a folder gains or loses an entry."""
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return [facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size, facts.st_ino]


def gates_folder() -> str:
    """Return the cache folder that holds the records."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(cache, "memory-guardian", "gates")
