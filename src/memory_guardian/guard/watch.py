"""Wait for memory to change, and then to be quiet."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from threading import Event

from memory_guardian.errors import GuardianError
from memory_guardian.text.decoding import STRAY_BYTE
from memory_guardian.text.paths import is_markdown

#: How long memory must be unchanged to count as quiet, and the longest wait if a writer never pauses.
_QUIET_MS, _LONGEST_WAIT_MS = 700, 30_000
#: A note that has shrunk may be halfway through a rewrite, so it must be unchanged for this much longer.
_REWRITE_SECONDS = 1.5
#: Each folder to watch, with the names that matter in it, or None for all.
Folders = Mapping[str, Collection[str] | None]


def quiet_moments(watched: Callable[[], Folders], stop: Event) -> Iterator[None]:
    """Yield at the start, and whenever memory has changed and is quiet again, until `stop` is set."""
    sizes: dict[str, int] = {}
    for _ in _changes(watched, stop):
        deadline, now = time.monotonic() + _LONGEST_WAIT_MS / 1000, _sizes(watched())
        while shrunk := [path for path, size in sizes.items() if now.get(path, 0) < size]:
            is_open = _is_open_for_writing(shrunk)
            if stop.wait(_REWRITE_SECONDS) or time.monotonic() > deadline:
                break
            earlier, now = now, _sizes(watched())
            if not is_open and all(earlier.get(path) == now.get(path) for path in shrunk):
                break
        yield
        # A repair may have made a note longer meanwhile, or a rewrite shorter.
        sizes = now | {path: max(size, now.get(path, 0)) for path, size in _sizes(watched()).items()}


def _changes(watched: Callable[[], Folders], stop: Event) -> Iterator[None]:
    """Yield at the start and after each batch of changes.

    Folders are watched individually, not recursively, since the root may be a large project.
    """
    from watchfiles import watch

    while not stop.is_set():
        folders, are_renewed = watched(), Event()

        def matters(_: object, path: str, folders: Folders = folders, renewed: Event = are_renewed) -> bool:
            if path in folders:  # a folder that is deleted and made again must be watched anew
                renewed.set()
            names = folders.get(os.path.dirname(path), ())
            return names is None or os.path.basename(path) in names or path in folders

        try:
            events = watch(
                *(folder for folder in folders if not STRAY_BYTE.search(folder)),
                watch_filter=matters,
                stop_event=stop,
                recursive=False,
                yield_on_timeout=True,
                step=_QUIET_MS,
                debounce=_LONGEST_WAIT_MS,
                rust_timeout=_QUIET_MS,
            )
            # The first yield comes after watching has begun, so no change can be missed in between.
            for turn, changes in enumerate(events):
                if changes or not turn:
                    yield
                    if are_renewed.is_set() or watched() != folders:
                        break
        except (FileNotFoundError, RuntimeError):  # a folder was just deleted, or a name is not UTF-8
            stop.wait(_QUIET_MS / 1000)
        except OSError as error:
            raise GuardianError(
                f"Memory's folders cannot be watched: {error}.",
                "Set WATCHFILES_FORCE_POLLING=1, then retry.",
            ) from None


def _sizes(folders: Folders) -> dict[str, int]:
    """Return the size of each note in these folders."""
    sizes: dict[str, int] = {}
    for folder, names in folders.items():
        with suppress(OSError), os.scandir(folder) as entries:
            notes = (one for one in entries if is_markdown(one.name) and (names is None or one.name in names))
            sizes |= {note.path: note.stat(follow_symlinks=False).st_size for note in notes}
    return sizes


def _is_open_for_writing(paths: Collection[str]) -> bool:
    import psutil

    files = (
        file for process in psutil.process_iter(["open_files"]) for file in process.info["open_files"] or ()
    )
    return any(file.path in paths and getattr(file, "mode", "w") != "r" for file in files)
