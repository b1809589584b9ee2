"""The user's own settings for `sync`: the remote, and the names given to projects that have no remote URL."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from memory_guardian.errors import GuardianError
from memory_guardian.workspace import folders
from memory_guardian.workspace.atomic import write_whole

_FORMAT = 1


@dataclass(frozen=True)
class SyncSettings:
    remote: str = ""
    #: By the path of the project's folder.
    names: dict[str, str] = field(default_factory=dict)


def read_sync_settings() -> SyncSettings:
    """Return the saved settings, which are empty before the first sync."""
    if not _file().exists():
        return SyncSettings()
    try:
        saved = json.loads(_file().read_bytes())
        return SyncSettings(str(saved["remote"]), {path: str(name) for path, name in saved["names"].items()})
    except (ValueError, KeyError, TypeError, AttributeError):
        raise GuardianError(f"{_file()} is damaged.", "Remove it, then run: guardian sync REMOTE") from None


def save_sync_settings(settings: SyncSettings) -> None:
    write_whole(_file(), json.dumps({"format": _FORMAT, **asdict(settings)}, indent=2).encode())


def _file() -> Path:
    return folders.user_settings("sync.json")
