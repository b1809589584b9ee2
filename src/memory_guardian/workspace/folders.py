"""Where Guardian keeps its own files, and where its bundled ones are."""

import hashlib
import os
from pathlib import Path

from memory_guardian.git.spelling import as_on_disk

_APP = "memory-guardian"

#: Written beside the snapshots of memory outside git, so that it is still found once it has been wiped.
LAYOUT_RECORD = "layout"


def state_folder(root: Path, folder: str) -> Path:
    """For what must last: snapshots of memory outside git, and the record of reads."""
    from platformdirs import user_state_path

    return _folder_for(root, folder, user_state_path(_APP, appauthor=False))


def user_state(name: str) -> Path:
    """For what must last and belongs to no one memory."""
    from platformdirs import user_state_path

    return user_state_path(_APP, appauthor=False) / name


def user_settings(name: str) -> Path:
    """For the user's own settings, which no workspace can change."""
    from platformdirs import user_config_path

    return user_config_path(_APP, appauthor=False) / name


def cache_folder(root: Path, folder: str) -> Path:
    """For what can be built again: the search index."""
    return _folder_for(root, folder, cache_root())


def cache_root() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path(_APP, appauthor=False)


def key_of(text: str) -> str:
    """A short name that stands for any text, for use as a folder name."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _folder_for(root: Path, folder: str, parent: Path) -> Path:
    """One folder for all spellings of a root. One that an earlier release made for this spelling is kept."""
    as_typed = parent / key_of(str(root / folder))
    return as_typed if as_typed.exists() else parent / key_of(str(as_on_disk(root) / folder))


def bundled(name: str) -> Path:
    """A path under hooks/ or templates/: inside the installed package, or at the top of a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).exists() else package.parent.parent / name
