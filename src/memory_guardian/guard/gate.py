"""The record by which the agent hook knows, without reading a note, that memory has not changed.

Discovery writes it, so the two cannot disagree. The hook runs on every tool call: import nothing heavy here.
"""

import json
import os
import zlib
from contextlib import suppress

_FORMAT = 1


class Gate:
    """What was found from one working folder, and how each of those files and folders looked then."""

    def __init__(self, folder: str, host: str = "") -> None:
        """Each host that the hook's command names has its own record, since it reaches other memories."""
        self._folder = folder
        self._file = os.path.join(gates_folder(), f"{host}{zlib.crc32(os.fsencode(folder)):08x}.json")
        self._stamps: dict[str, list[int] | None] = {}
        self._traces: list[str] = []
        #: Folders of memory that a write has led to, which are not found from the working folder.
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
        """Whether these paths looked just so when they were last judged."""
        return all(self._stamps.get(path, False) == stamp for path, stamp in stamps.items())

    def may_be_memory(self, path: str) -> bool:
        """Markdown may be, wherever it is, since a subagent can have memory of its own."""
        return path.lower().endswith(".md") or any(path.startswith(place + os.sep) for place in self._places)

    def leave_traces(self) -> None:
        """Show `hook status` that the hook has run."""
        for trace in self._traces:
            with suppress(OSError):
                os.utime(trace)

    def save(self, stamps: dict[str, list[int] | None], places: list[str], traces: list[str]) -> None:
        """The stamps must have been taken before memory was read.

        Without the record, the hook is only slower.
        """
        draft = f"{self._file}.{os.getpid()}"
        with suppress(OSError):
            os.makedirs(os.path.dirname(self._file), 0o700, exist_ok=True)
            with open(draft, "w") as file:
                json.dump([_FORMAT, self._folder, stamps, places, traces, self.others], file)
            os.replace(draft, self._file)


def stamp_of(path: str) -> list[int] | None:
    """It differs after any write to a file, and after any name in a folder has come or gone."""
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return [facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size, facts.st_ino]


def gates_folder() -> str:
    """Return the cache folder that holds the records."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(cache, "memory-guardian", "gates")
