"""Point references at the new places of their notes, in the spelling that each already has."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import quote, unquote

from memory_guardian.analysis.references import Kind, Reference
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.note import Note
from memory_guardian.text.markdown import LINK_DEFINITION, replace_outside_code
from memory_guardian.text.splice import raw_lines

#: The destination of a link, an image, a link definition, or HTML's `src` or `href`.
_RELATIVE_LINK = re.compile(
    r"""(\]\(<?|^ {0,3}\[(?!\^)[^\]]{1,200}\]: +<?|\b(?:src|href)=["'])"""
    r"""(?:(?<=[<"'])([^<>#?:/~"'][^<>#?:"']{0,400}+)|([^\s()<>#?:/~][^\s()<>#?:]{0,400}+))(?!:)"""
)
_UNSAFE_IN_LINK = re.compile(r"[ ()<>#%?\"\[\]\\:@\x00-\x1f\udc80-\udcff]")


def repoint(draft: Draft, path: str, moves: Iterable[tuple[Reference, str]]) -> None:
    """Rewrite these references of one note, each to lead to the path beside it."""
    note = draft.note(path)
    lines = raw_lines(note.file.data)
    changed: dict[int, list[str]] = {}
    for reference, target in moves:
        old, new = reference.target.partition("#")[0], spelled_like(note, reference, target)
        spellings = "|".join(map(re.escape, {old, old.replace("_", "\\_")}))
        written = re.compile(rf"(?<![\w/.-])(?:{spellings})(?![\w/-]|\.\w)")
        # A reference-style link has its target in a definition, on another line.
        definitions = (number for number, line in enumerate(lines, 1) if LINK_DEFINITION.match(line))
        for number in [reference.line] if written.search(lines[reference.line - 1]) else definitions:
            line = changed.get(number, [lines[number - 1]])[0]
            changed[number] = [written.sub(new.replace("\\", r"\\"), line)]
    if changed:
        draft.replace_lines(path, changed, "references re-pointed")


def spelled_like(note: Note, like: Reference | None, path: str) -> str:
    """How this note should write a reference to `path`: as `like` is written, or else as a link."""
    relative = posixpath.relpath(path, posixpath.dirname(note.path) or ".")
    if like and like.kind is not Kind.LINK and like.target.startswith(path.partition("/")[0] + "/"):
        relative = path
    if like and not like.target.partition("#")[0].lower().endswith(".md"):
        relative = relative[:-3]
    if like is None or like.kind is Kind.LINK:
        return _escaped(relative)
    return posixpath.basename(relative) if like.kind is Kind.WIKILINK and "/" not in like.target else relative


def rebased(lines: Sequence[str], source: str, target: str, exists: Callable[[str], bool]) -> list[str]:
    """Lines that move from one note to another, with each relative link still leading where it led."""
    old_folder, new_folder = posixpath.dirname(source), posixpath.dirname(target)

    def moved(link: re.Match[str]) -> str:
        opening, written = link[1], link[2] or link[3]
        path = posixpath.normpath(posixpath.join(old_folder, written))
        return opening + posixpath.relpath(path, new_folder or ".") if exists(unquote(path)) else link[0]

    return list(lines) if old_folder == new_folder else replace_outside_code(_RELATIVE_LINK, moved, lines)


def link_to(path: str, source: str) -> str:
    """The destination of a Markdown link from the note at `source` to `path`."""
    return _escaped(posixpath.relpath(path, posixpath.dirname(source) or "."))


def _escaped(path: str) -> str:
    return _UNSAFE_IN_LINK.sub(lambda match: quote(match[0], errors="surrogateescape"), path)
