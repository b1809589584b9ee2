"""What the files that the host loads say about where the owner keeps long-term notes."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_guardian.memory.layout import Layout
from memory_guardian.text.decoding import decode
from memory_guardian.text.paths import inner_path, matches
from memory_guardian.workspace import disk

_LONG_TERM_FOLDER = re.compile(r"(?i)(?<![\w./-])(?:\./)?((?:[\w.-]+/){0,3}long[-_]?term[\w-]*)/")
_SAYS_LONG_TERM = re.compile(
    r"(?i)\b(?:long[- ]term|durable|permanent|lasting) (?:notes?|memor\w+|facts|knowledge)\b"
    r"[^\n.`]{0,40}`(?:\./)?((?:[\w-]+/){0,3}[\w-]+)/`"
)
_MOST_BYTES = 200_000


def with_owners_structure(layout: Layout, root: Path) -> Layout:
    """The layout with the owner's folder for long-term notes, in a workspace that is the agent's own."""
    if not layout.is_agents_workspace:
        return layout
    text = "\n".join(_text_of(root / path) for path in layout.single_files)
    named = (*_SAYS_LONG_TERM.findall(text), *_LONG_TERM_FOLDER.findall(text))
    folders = (
        path for path in map(inner_path, named) if path and path not in (layout.folder, layout.archive)
    )
    folder = next(
        (path for path in folders if (root / path).is_dir() and not matches(path, layout.excluded)), ""
    )
    places = tuple(dict.fromkeys((*layout.places, folder))) if folder else layout.places
    return replace(layout, owners_folder=folder, places=places)


def _text_of(path: Path) -> str:
    with suppress(OSError):
        return (
            decode(disk.read_bytes(path))[0] if path.is_file() and path.stat().st_size < _MOST_BYTES else ""
        )
    return ""
