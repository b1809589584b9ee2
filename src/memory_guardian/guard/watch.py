"""Wait for memory to change, and then to be quiet."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from threading import Event

from memory_guardian.errors import GuardianError

#: Memory is quiet once nothing has changed for so long. A writer that never pauses is judged all the same.
_QUIET_MS, _LONGEST_WAIT_MS = 700, 30_000


def quiet_moments(watched: Callable[[], Mapping[str, Collection[str] | None]], stop: Event) -> Iterator[None]:
    """Yield at the start, and whenever memory has changed and is quiet again, until `stop` is set.

    `watched` gives each folder with the names that matter in it, or None for all. Folders are watched one by
    one, since the root may be a large project's.
    """
    from watchfiles import watch

    while not stop.is_set():
        folders = watched()

        def matters(_: object, path: str, folders: Mapping[str, Collection[str] | None] = folders) -> bool:
            names = folders.get(os.path.dirname(path), ())
            return names is None or os.path.basename(path) in names or path in folders

        try:
            events = watch(
                *folders,
                watch_filter=matters,
                stop_event=stop,
                recursive=False,
                yield_on_timeout=True,
                step=_QUIET_MS,
                debounce=_LONGEST_WAIT_MS,
                rust_timeout=_QUIET_MS,
            )
            # The first turn comes once the watching has begun, so nothing can fall between the two.
            for turn, changes in enumerate(events):
                if changes or not turn:
                    yield
                    if watched() != folders:
                        break
        except FileNotFoundError:
            continue  # a folder went just now
        except OSError as error:
            raise GuardianError(
                f"Memory's folders cannot be watched: {error}.",
                "Set WATCHFILES_FORCE_POLLING=1, and run this again.",
            ) from None
