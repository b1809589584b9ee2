"""Move pieces of a note, word for word, to new notes that are named for them. Links and anchors follow."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from urllib.parse import unquote

from memory_guardian.analysis.outline import Section, sections_of
from memory_guardian.edits.draft import Draft, with_spare_blanks
from memory_guardian.edits.relink import link_to, rebased
from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.text.markdown import (
    LINK_DEFINITION,
    Heading,
    continues_list,
    replace_outside_code,
    without_code,
)
from memory_guardian.text.names import anchor_of, bare, first_words, subject_of, without_asides
from memory_guardian.text.splice import Edit, raw_lines, splice

_MOST_TOPICS, _TOPIC_WIDTH, _TITLE_WIDTH = 3, 44, 80
_MOST_NAMESAKES = 100
#: On a disk that ignores letter case, these would be taken for the files that hosts load.
_RESERVED_NAMES = (
    "memory.md",
    "agents.md",
    "claude.md",
    "gemini.md",
    "skill.md",
    "readme.md",
    "user.md",
    "soul.md",
)
_LABEL = re.compile(r"\W{0,8}?(?:\*\*([^*]{3,80})\*\*|\[([^\]]{3,80})\]\()")
_ANCHORED = re.compile(r"(?:\]\(|\[\[)([^\s()\[\]#|]{0,300})#([^()\[\]|\n]{1,200})")


@dataclass(frozen=True)
class Piece:
    """Lines that belong together, and the lines above them that they need in order to be understood."""

    title: str
    lines: tuple[int, ...]
    #: Headings, a lead-in or a table's header. They are repeated in the new note.
    context: tuple[int, ...] = ()


def piece_of(note: Note, section: Section) -> Piece:
    """A whole section as a piece."""
    return Piece(
        title_at(note, section.heading), tuple(section.lines), tuple(h.line for h in section.parents)
    )


def title_at(note: Note, heading: Heading) -> str:
    """A heading's words, safe to repeat elsewhere."""
    return bare(note.masked_lines[heading.line - 1].strip(" \t#"))


def move_to_parts(
    draft: Draft, path: str, parts: Mapping[str, Sequence[Piece]], left: Sequence[Edit] = ()
) -> None:
    """Write each list of pieces to the new note whose path it is under, and take them out of `path`.

    `left` are insertions that the source gains at the same time, such as a list of the new notes.
    """
    note = draft.note(path)
    new_homes: dict[str, str] = {}
    for target, pieces in parts.items():
        _write_part(draft, note, target, pieces)
        numbers = {number for piece in pieces for number in piece.lines}
        new_homes |= {
            anchor_of(h.title): target for h in reversed(note.structure.headings) if h.line in numbers
        }
    gone = {number for pieces in parts.values() for piece in pieces for number in piece.lines}
    gone |= _left_empty(
        note, gone, {n for pieces in parts.values() for piece in pieces for n in piece.context}
    )
    gone = with_spare_blanks(note, gone)
    draft.edit(path, [*left, *(Edit(number - 1, number, ()) for number in gone)], "text moved out")
    staying = {anchor_of(heading.title) for heading in note.structure.headings if heading.line not in gone}
    _follow_anchors(draft, path, new_homes | dict.fromkeys(staying, path), list(parts))


def free_part_path(draft: Draft, source: str, names: Sequence[str], taken: Collection[str]) -> str:
    """A new path for a part of `source`, with the first of these names that is free and reads
    as long-term.
    """
    layout = draft.start.layout
    numbered = (f"{names[0] if number < _MOST_NAMESAKES else 'part'}-{number}" for number in count(2))
    for name in chain(names, numbered):
        path = posixpath.join(layout.folder_for_parts(source), f"{name}.md")
        is_lasting = layout.role_of(path) in (Role.PERMANENT, Role.TOPIC) and not layout.is_working_state(
            path
        )
        is_free = name and path not in taken and draft.is_free(path) and f"{name}.md" not in _RESERVED_NAMES
        if is_free and ((is_lasting and layout.holds(path)) or name.startswith("part-")):
            return path
    raise AssertionError("the numbered names never run out")


def pointer_line(note: Note, pieces: Sequence[Piece], target: str) -> str:
    """The line that stays behind, and tells the agent when to read the new note."""
    topics = _topics(note, pieces)
    named = ", ".join(topics[:_MOST_TOPICS]) + (" and more" if topics[_MOST_TOPICS:] else "")
    when = f"read for {named}" if topics else "read when this comes up"
    return f"- [{first_words(pieces[0].title, _TITLE_WIDTH)}]({link_to(target, note.path)}) — {when}"


def _topics(note: Note, pieces: Sequence[Piece]) -> list[str]:
    """What the pieces cover beyond their title: their headings, or else the labels and links that open lines.

    A label of one word, such as "Status", names a field and not a topic.
    """
    numbers = [number for piece in pieces for number in piece.lines if number not in note.code_lines]
    inside = set(numbers)
    headings = [title_at(note, heading) for heading in note.structure.headings if heading.line in inside]
    labels = [
        bare(found[1] or found[2]) for n in numbers if (found := _LABEL.match(note.masked_lines[n - 1]))
    ]
    own = subject_of(pieces[0].title)
    telling = [title for title in headings if subject_of(title) not in ("", own)]
    telling = telling or [label for label in labels if " " in subject_of(label) and subject_of(label) != own]
    return list(dict.fromkeys(first_words(without_asides(topic), _TOPIC_WIDTH) for topic in telling))


def _write_part(draft: Draft, note: Note, target: str, pieces: Sequence[Piece]) -> None:
    raw = raw_lines(note.file.data)
    name = bare(note.masked(note.title)) if note.role is Role.TOPIC else note.name
    lines = [f"Part of [{name}]({link_to(note.family, target)})."]
    lines += [line for line in without_code(raw) if line.startswith("<!-- guardian-ignore-file")]
    shown: set[int] = set()
    previous = 0
    for piece in pieces:
        for number in sorted({*piece.context} - shown) + list(piece.lines):
            goes_on = number == previous + 1 or (
                previous and continues_list(raw[previous - 1], raw[number - 1])
            )
            if (not previous or not goes_on) and lines[-1].strip():
                lines.append("")
            lines.append(raw[number - 1])
            previous = number
        shown.update(piece.context)
    while not lines[-1].strip():
        lines.pop()
    if definitions := list(link_definitions(raw, "\n".join(lines))):
        lines += ["", *definitions]
    moved = rebased(lines[1:], note.path, target, draft.start.tree.exists)
    draft.give_up(old for old, new in zip(lines[1:], moved, strict=True) if old != new)
    draft.ignore_like(note.path, target)
    data = splice(note.file.data, [Edit(0, len(raw), ()), Edit(len(raw), len(raw), [lines[0], *moved])])
    draft.put(target, file_of(data, note.file.mode), f"from {note.name}")


def link_definitions(lines: Iterable[str], text: str) -> Iterator[str]:
    """The lines that say where the reference-style links in `text` lead, unless it has them already."""
    lowered = text.lower()
    for line in lines if "[" in text else []:
        if (found := LINK_DEFINITION.match(line)) and found[1].lower() in lowered and line not in text:
            yield line


def _left_empty(note: Note, gone: Collection[int], context: Collection[int]) -> set[int]:
    """The lines of sections that have only context left, which the new notes repeat."""
    empty: set[int] = set()
    waiting = sections_of(note)
    while waiting:
        section = waiting.pop()
        if all(n in gone or n in context or not note.lines[n - 1].strip() for n in section.lines):
            empty.update(section.lines)
        else:
            waiting += section.children
    return empty


def _follow_anchors(draft: Draft, path: str, homes: Mapping[str, str], parts: Sequence[str]) -> None:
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
