"""Find where the owner keeps long-term notes, from what the files loaded by the host say."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from memory_guardian.hosts.host import CODE_PROJECT_FILES
from memory_guardian.memory.layout import PROJECT_FILES, SKIPPED_FOLDERS, Layout
from memory_guardian.text.copy_names import original_of
from memory_guardian.text.decoding import decode
from memory_guardian.text.paths import folders_above, inner_path, matches
from memory_guardian.workspace import disk

_LONG_TERM_FOLDER = re.compile(r"(?i)(?<![\w./-])(?:\./)?((?:[\w.-]+/){0,3}long[-_]?term[\w-]*)/")
_SAYS_LONG_TERM = re.compile(
    r"(?i)\b(?:long[- ]term|durable|permanent|lasting) (?:notes?|memor\w+|facts|knowledge)\b"
    r"[^\n.`]{0,40}`(?:\./)?((?:[\w-]+/){0,3}[\w-]+)/`"
)
_LINK = re.compile(r"\]\(<?([^()<>:#\n]{1,200}\.[mM][dD])[)>#]")
_SAYS_TO_WRITE = re.compile(
    r"(?i)\b(?:write|record|save|log|append|go(?:es)?)\b[^\n.`]{0,40}\b(?:to|in|into) `([\w./-]{1,200}\.md)`"
)
_SAYS_OLD_LOGS = re.compile(
    r"(?i)\b(?:old|older|archived?) (?:\w+ )?(?:logs|sessions)\b[^\n.`]{0,40}\b(?:to|in|into) `([\w/-]+)/`"
)
_NOT_NOTES = ("skills", "skill.md", *SKIPPED_FOLDERS, *(f"{name}.md" for name in PROJECT_FILES))
_MOST_BYTES = 200_000


def with_owners_structure(layout: Layout, root: Path) -> Layout:
    """Return the layout extended with notes that lie outside its folders.

    These are conflicted copies of its main file and, in an agent's own workspace, the owner's folder for
    long-term notes and the notes that loaded files link to or say to write in. A folder that they name for
    old logs becomes the archive, if there is none yet.
    """
    ls = disk.listing(root)
    copies = [name for name in sorted(ls("")) if layout.main and original_of(name) == layout.main]
    if not layout.is_agents_workspace:
        return replace(layout, loose_notes=tuple(copies)) if copies else layout
    texts = {path: _text_of(root / path) for path in layout.single_files}
    text = "\n".join(texts.values())
    named = (*_SAYS_LONG_TERM.findall(text), *_LONG_TERM_FOLDER.findall(text))
    folders = (
        path for path in map(inner_path, named) if path and path not in (layout.folder, layout.archive)
    )
    folder = next(
        (path for path in folders if (root / path).is_dir() and not matches(path, layout.excluded)), ""
    )
    places = tuple(dict.fromkeys((*layout.places, folder))) if folder else layout.places
    layout = replace(layout, owners_folder=folder, places=places)
    for archive in filter(None, map(inner_path, _SAYS_OLD_LOGS.findall(text)[:1])):
        is_in_memory = archive.startswith(f"{layout.folder}/") and archive not in (layout.sessions, folder)
        if is_in_memory and (root / archive).is_dir() and not (root / layout.archive).exists():
            layout = replace(layout, archive=archive)
    is_code_project = "SOUL.md" not in ls("") and not CODE_PROJECT_FILES.isdisjoint(ls(""))
    linked = () if is_code_project else _linked_notes(layout, root, texts)
    return replace(layout, loose_notes=tuple(dict.fromkeys((*copies, *linked))))


def _linked_notes(layout: Layout, root: Path, texts: Mapping[str, str]) -> Iterator[str]:
    """Yield the Markdown files outside memory that these texts link to, apart from skills and projects."""
    for source, text in texts.items():
        named = (path for path in _SAYS_TO_WRITE.findall(text) if "/" in path and (root / path).is_file())
        for link in (*_LINK.findall(text), *named):
            path = inner_path(posixpath.join(posixpath.dirname(source), unquote(link)))
            if path and not layout.watches(path) and not matches(path, (*_NOT_NOTES, *layout.excluded)):
                folders = [root / folder for folder in folders_above(path)]
                if not any(folder.is_symlink() or (folder / ".git").exists() for folder in folders):
                    yield path


def _text_of(path: Path) -> str:
    with suppress(OSError):
        return (
            decode(disk.read_bytes(path))[0] if path.is_file() and path.stat().st_size < _MOST_BYTES else ""
        )
    return ""
