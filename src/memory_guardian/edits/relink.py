"""Update references to point to their notes' new paths, keeping each reference's style."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from urllib.parse import quote, unquote

from memory_guardian.analysis.references import Kind, Reference
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.note import Note
from memory_guardian.text.markdown import LINK_DEFINITION, replace_outside_code
from memory_guardian.text.names import anchor_of
from memory_guardian.text.splice import raw_lines

#: The destination of a link, an image, a link definition, or HTML's `src` or `href`.
_RELATIVE_LINK = re.compile(
    r"""(\]\(<?|^ {0,3}\[(?!\^)[^\]]{1,200}\]: +<?|\b(?:src|href)=["'])"""
    r"""(?:(?<=[<"'])([^<>#?:/~"'][^<>#?:"']{0,400}+)|([^\s()<>#?:/~][^\s()<>#?:]{0,400}+))(?!:)"""
)
_UNSAFE_IN_LINK = re.compile(r"[ ()<>#%?\"\[\]\\:@\x00-\x1f\udc80-\udcff]")


def repoint(draft: Draft, path: str, moves: Iterable[tuple[Reference, str]]) -> None:
    """Rewrite references in one note. `moves` pairs each reference with its new target."""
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
    """Return a reference from this note to `path`, in the style of `like`, or else as a link destination."""
    relative = posixpath.relpath(path, posixpath.dirname(note.path) or ".")
    if like and like.kind is not Kind.LINK and like.target.startswith(path.partition("/")[0] + "/"):
        relative = path
    if like and not like.target.partition("#")[0].lower().endswith(".md"):
        relative = relative[:-3]
    if like is None or like.kind is Kind.LINK:
        return _escaped(relative)
    return posixpath.basename(relative) if like.kind is Kind.WIKILINK and "/" not in like.target else relative


def rebased(
    lines: Sequence[str],
    source: str,
    target: str,
    exists: Callable[[str], bool],
    places: Mapping[str, str] = {},
) -> list[str]:
    """Return the lines with relative links adjusted for a move from `source` to `target`.

    `places` has the new paths of other files that move at the same time.
    """
    old_folder, new_folder = posixpath.dirname(source), posixpath.dirname(target)

    def moved(link: re.Match[str]) -> str:
        opening, written = link[1], link[2] or link[3]
        path = posixpath.normpath(posixpath.join(old_folder, written))
        if unquote(path) in places:
            return opening + link_to(places[unquote(path)], target)
        return opening + posixpath.relpath(path, new_folder or ".") if exists(unquote(path)) else link[0]

    return list(lines) if old_folder == new_folder else replace_outside_code(_RELATIVE_LINK, moved, lines)


def link_to(path: str, source: str) -> str:
    """The destination of a Markdown link from the note at `source` to `path`."""
    return _escaped(posixpath.relpath(path, posixpath.dirname(source) or "."))


def _escaped(path: str) -> str:
    return _UNSAFE_IN_LINK.sub(lambda match: quote(match[0], errors="surrogateescape"), path)


_ANCHORED = re.compile(r"(?:\]\(|\[\[)([^\s()\[\]#|]{0,300})#([^()\[\]|\n]{1,200})")


def follow_anchors(draft: Draft, path: str, homes: Mapping[str, str], parts: Sequence[str]) -> None:
    """Point each link to a heading of the old note at the note that has that heading now."""
    name = posixpath.basename(path)[:-3]
    others = [
        other
        for other, note in draft.start.documents.items()
        if f"{name}.md#" in note.text or f"{name}#" in note.text
    ]
    for source in dict.fromkeys([path, *parts, *others]):
        note = draft.note(source)
        if not note.why_unreadable and not note.file.is_link:
            follow = partial(_with_new_home, source, path, homes, source in (path, *parts))
            lines = replace_outside_code(_ANCHORED, follow, raw_lines(note.file.data))
            draft.rewrite_lines(source, lines, "anchors re-pointed")


def _with_new_home(
    source: str, path: str, homes: Mapping[str, str], is_own: bool, link: re.Match[str]
) -> str:
    opening, written, fragment = link[0][:2], unquote(link[1]), link[2]
    readings = (posixpath.normpath(posixpath.join(posixpath.dirname(source), written)), written)
    is_wikilink = opening == "[["
    names_it = (
        is_own if not written else f"/{path}".endswith(f"/{written}.md") if is_wikilink else path in readings
    )
    home = homes.get(anchor_of(unquote(fragment)))
    if not names_it or home is None or home == (path if written else source):
        return link[0]
    return f"{opening}{posixpath.basename(home)[:-3] if is_wikilink else link_to(home, source)}#{fragment}"
