"""Read a workspace's settings, from the disk or from a commit."""

import os
from contextlib import suppress
from pathlib import Path

from memory_guardian import hosts
from memory_guardian.errors import GuardianError, UnreadableError
from memory_guardian.git.repo import Repo
from memory_guardian.memory.config import CONFIG_FILE, parse_config
from memory_guardian.memory.settings import Config
from memory_guardian.rules import RULES
from memory_guardian.workspace import disk


def read_config(root: Path) -> Config:
    """The settings at a workspace root, or the defaults where it has none."""
    path = root / CONFIG_FILE
    if not os.path.lexists(path):
        if os.path.lexists(root / ".guardian.yml"):
            raise GuardianError(f"{root / '.guardian.yml'} is not read.", f"Rename it to {CONFIG_FILE}.")
        return Config()
    try:
        data = disk.read_bytes(path)
    except OSError as error:
        raise GuardianError(f"{path} cannot be read: {error.strerror}.", "Fix it, or remove it.") from None
    return parse_config(data, str(path), hosts.HOSTS, RULES)


def committed_config(repo: Repo | None, rev: str) -> bytes | None:
    with suppress(UnreadableError):
        return repo.git.blob(f"{rev}:{repo.full(CONFIG_FILE)}") if repo else None
    return None


def parsed_if_sound(root: Path, data: bytes | None) -> Config | None:
    """Parse committed settings, or return None if they are invalid, since an old commit cannot be fixed."""
    with suppress(GuardianError):
        return None if data is None else parse_config(data, str(root / CONFIG_FILE), hosts.HOSTS, RULES)
    return None
