"""Spell a path as the disk does, which is also how git spells it.

macOS ignores letter case and the Unicode form of accents, and there `Path.resolve` keeps what was typed.
"""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def as_on_disk(path: Path) -> Path:
    """Return an absolute path with each name as its parent folder lists it."""
    if path == path.parent:
        return path
    parent, wanted = as_on_disk(path.parent), _folded(path.name)
    with suppress(OSError):
        for listed in (parent / name for name in os.listdir(parent) if _folded(name) == wanted):
            if not listed.is_symlink() and listed.samefile(path):
                return listed
    return parent / path.name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
