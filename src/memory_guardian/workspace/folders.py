"""Where Guardian keeps its own files, and where its bundled ones are."""

import hashlib
import os
import stat
from collections.abc import Callable
from pathlib import Path

from memory_guardian.git.spelling import as_on_disk

_APP = "memory-guardian"

#: Written beside the snapshots of memory outside git, so that it is still found once it has been wiped.
LAYOUT_RECORD = "layout"


def state_folder(root: Path, folder: str) -> Path:
    """Return a memory's folder for persistent state: snapshots outside git, and the record of reads."""
    from platformdirs import user_state_path

    return _folder_for(root, folder, user_state_path(_APP, appauthor=False))


def user_state(name: str) -> Path:
    """Return a path for persistent state that belongs to no single memory."""
    from platformdirs import user_state_path

    return user_state_path(_APP, appauthor=False) / name


def user_settings(name: str) -> Path:
    """Return a path for the user's own settings, which no workspace can change."""
    from platformdirs import user_config_path

    return user_config_path(_APP, appauthor=False) / name


def cache_folder(root: Path, folder: str) -> Path:
    """Return a memory's folder for data that can be rebuilt, such as the search index."""
    return _folder_for(root, folder, cache_root())


def cache_root() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path(_APP, appauthor=False)


def remove(folder: Path) -> None:
    """Delete one of Guardian's folders, if it exists."""
    import shutil

    def retry_writable(delete: Callable[[str], object], path: str, _: object) -> None:
        """Git's objects are read-only, and Windows deletes no such file."""
        os.chmod(path, stat.S_IRWXU)
        delete(path)

    if folder.exists():
        shutil.rmtree(folder, onerror=retry_writable)


def key_of(text: str) -> str:
    """Return a short hash of the text, for use as a folder name."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _folder_for(root: Path, folder: str, parent: Path) -> Path:
    """Return the same folder under `parent` however the root is spelled.

    If an earlier release made a folder for this exact spelling, that one is used.
    """
    as_typed = parent / key_of(str(root / folder))
    return as_typed if as_typed.exists() else parent / key_of(str(as_on_disk(root) / folder))


def bundled(name: str) -> Path:
    """Return a path under hooks/ or templates/, in the installed package or at the top of a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).exists() else package.parent.parent / name
