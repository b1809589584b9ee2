"""The folders in which Guardian has set something up, so that `uninstall --all` finds them."""

import os
from contextlib import suppress
from pathlib import Path

from memory_guardian.workspace import folders
from memory_guardian.workspace.atomic import write_whole


def remember_place(folder: Path) -> None:
    """Record a folder. If the record cannot be written, `uninstall` still works in that folder."""
    with suppress(OSError):
        write_whole(folders.user_state("places") / folders.key_of(str(folder)), os.fsencode(folder))


def set_up_places() -> list[Path]:
    return [
        Path(os.fsdecode(file.read_bytes())) for file in sorted(folders.user_state("places").glob("[!.]*"))
    ]
