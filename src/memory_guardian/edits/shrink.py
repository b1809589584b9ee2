"""Bring a file that the host loads down to a size, by moving to other notes what need not always be loaded.

Whole sections go first: the dated, long and reference ones before the rest. Then single entries go, in
groups, which makes second-level indexes of an index. Standing rules go last, and only if the host would cut
the file.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from memory_guardian.analysis.links import Links
from memory_guardian.analysis.outline import Section, introduces, is_record, is_standing, sections_of
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.entries import add_under
from memory_guardian.edits.parts import Piece, free_part_path, move_to_parts, piece_of, pointer_line, title_at
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.dates import find_date
from memory_guardian.text.names import bare, slug, subject_of

POINTERS_HEADING = "More notes: read one when its subject comes up"
#: A file is brought to this share of its limit, so that it has room to grow.
TARGET_SHARE = 0.8
#: What a pointer takes, about. Moving less than that gains nothing.
_POINTER_CHARS = 170
_STANDING_TYPES = ("user", "feedback")
#: How readily a section goes.
_RECORD_WEIGHT, _REFERENCE_WEIGHT = 4, 2


@dataclass(frozen=True)
class Excess:
    """How much must leave a file."""

    lines: int = 0
    chars: int = 0
    #: True where the host cuts the file, so that even standing rules are better off in a note.
    is_cut: bool = False

    def __bool__(self) -> bool:
        return self.lines > 0 or self.chars > 0

    def less(self, lines: int, chars: int) -> "Excess":
        return replace(self, lines=self.lines - lines, chars=self.chars - chars)


def shrink(draft: Draft, path: str, excess_of: Callable[[Memory], Excess]) -> int:
    """Move text out until `excess_of` finds none, or nothing more can go. Returns the number of new notes."""
    made, was_cut = 0, excess_of(draft.memory).is_cut
    while groups := choose(draft.memory, path, replace(excess_of(draft.memory), is_cut=was_cut)):
        note, parts = draft.note(path), dict[str, Sequence[Piece]]()
        for pieces in groups:
            subject, whole = slug(subject_of(pieces[0].title)), slug(words.plain(pieces[0].title))
            names = [subject, whole, f"{subject or whole or 'more'}-notes"]
            parts[free_part_path(draft, path, names if subject else names[::-1], parts)] = pieces
        pointers = [pointer_line(note, pieces, target) for target, pieces in parts.items()]
        move_to_parts(draft, path, parts)
        add_under(draft, path, POINTERS_HEADING, pointers)
        made += len(parts)
    return made


def choose(memory: Memory, path: str, excess: Excess) -> list[list[Piece]]:
    """The pieces that should leave next, in one list for each new note."""
    note = memory.documents[path]
    if not excess or note.why_unreadable or note.conflicts:
        return []
    room = max(1, memory.config.limits.file_lines - 10)
    sections = list(_movable(note, sections_of(note), room))
    ruled = {number for piece, is_rules in sections if is_rules for number in piece.lines}
    for standing in (False, True) if excess.is_cut else (False,):
        whole = [piece for piece, is_rules in sections if is_rules == standing]
        entries = (
            piece
            for piece, is_rule in _entries(memory, note)
            if (is_rule or piece.lines[0] in ruled) == standing
        )
        groups = _whole_sections(note, whole, excess, room) or _single_entries(note, entries, excess, room)
        if groups:
            return sorted(groups, key=lambda pieces: pieces[0].lines[0])
    return []


def _movable(note: Note, sections: Sequence[Section], room: int) -> Iterator[tuple[Piece, bool]]:
    """Each section that can move whole, with whether it is standing rules.

    Where one cannot, its subsections.
    """
    for section in sections:
        piece = piece_of(note, section)
        if piece.title == POINTERS_HEADING:
            continue
        is_rules = is_standing(note, piece.title, piece.lines) or _is_latest_news(section, sections)
        holds_rules = any(is_standing(note, child.heading.title, child.lines) for child in section.children)
        is_most_of_it = len(piece.lines) > min(room, note.line_count * 0.6)
        is_whole = (
            not is_most_of_it and not _names_no_subject(note, section) and (is_rules or not holds_rules)
        )
        if is_whole and note.managed_lines.isdisjoint(piece.lines):
            yield piece, is_rules
        else:
            yield from ((inner, is_rules or own) for inner, own in _movable(note, section.children, room))


def _names_no_subject(note: Note, section: Section) -> bool:
    """Whether its heading is empty, or is the note's title with newer sections put above it."""
    titles = [heading for heading in note.structure.headings if heading.level == 1]
    return not words.plain(section.heading.title) or (titles == [section.heading] and bool(section.children))


def _is_latest_news(section: Section, siblings: Sequence[Section]) -> bool:
    """Whether it opens a file that is kept newest first, and so says how things stand now."""
    days = [find_date(other.heading.title) for other in siblings[:2]] if section is siblings[0] else []
    return len(days) == 2 and days[0] is not None and days[1] is not None and days[0] > days[1]


def _chars(note: Note, piece: Piece) -> int:
    return sum(len(note.lines[number - 1]) + 1 for number in piece.lines)


def _is_reference(note: Note, piece: Piece) -> bool:
    """Whether tables and code make up a good part of it."""
    return 3 * sum(n in note.code_lines or note.lines[n - 1].startswith("|") for n in piece.lines) > len(
        piece.lines
    )


def _whole_sections(note: Note, pieces: Sequence[Piece], excess: Excess, room: int) -> list[list[Piece]]:
    """Sections until enough has gone. Those on one subject share a note."""

    def saving(piece: Piece) -> float:
        """The share of the excess that goes with it."""
        lines, chars = len(piece.lines) - 1, _chars(note, piece) - _POINTER_CHARS
        by_lines = lines / excess.lines if excess.lines > 0 and lines > 2 else 0
        return max(by_lines, chars / excess.chars if excess.chars > 0 and chars > _POINTER_CHARS else 0)

    def urge_to_go(piece: Piece) -> float:
        weight = (
            _RECORD_WEIGHT
            if is_record(piece.title)
            else _REFERENCE_WEIGHT
            if _is_reference(note, piece)
            else 1
        )
        return min(1, saving(piece)) * weight

    waiting = sorted((piece for piece in pieces if saving(piece)), key=urge_to_go, reverse=True)
    if note.role is Role.INSTRUCTIONS and (enough := [piece for piece in waiting if saving(piece) >= 1]):
        waiting = [min(enough, key=saving)]  # as little as will do
    groups: list[list[Piece]] = []
    by_subject: dict[str, list[Piece]] = {}
    left = excess
    for piece in waiting:
        if not left:
            break
        subject = subject_of(piece.title) or piece.title
        group = by_subject.get(subject)
        if group is None or sum(len(other.lines) for other in (*group, piece)) > room:
            groups.append(group := [])
            by_subject[subject] = group
            left = left.less(-1, -_POINTER_CHARS)
        group.append(piece)
        left = left.less(len(piece.lines), _chars(note, piece))
    return [sorted(group, key=lambda piece: piece.lines[0]) for group in groups]


def _single_entries(note: Note, entries: Iterable[Piece], excess: Excess, room: int) -> list[list[Piece]]:
    """From the largest group of like entries, the earliest, which are as a rule the oldest."""
    groups: dict[str, list[Piece]] = {}
    for piece in entries:
        groups.setdefault(piece.title, []).append(piece)
    for group in sorted(groups.values(), key=lambda group: -sum(_chars(note, piece) for piece in group)):
        chosen: list[Piece] = []
        lines = chars = 0
        for piece in group:
            if not excess.less(lines - 4, chars - 2 * _POINTER_CHARS) or (
                chosen and lines + len(piece.lines) > room
            ):
                break
            chosen.append(piece)
            lines, chars = lines + len(piece.lines), chars + _chars(note, piece)
        if (excess.lines > 0 and lines > 4) or (excess.chars > 0 and chars > 2 * _POINTER_CHARS):
            is_all = len(chosen) == len(group) and group[0].context
            return [
                chosen
                if is_all
                else [replace(piece, title=f"{piece.title}, earlier entries") for piece in chosen]
            ]
    return []


def _entries(memory: Memory, note: Note) -> Iterator[tuple[Piece, bool]]:
    """Each block or table row, titled by its group, with whether it is a standing rule."""
    targets = {r.line: paths for r, paths in memory.view(Links).edges(note) if len(paths) == 1}
    blocks, lead_in = note.structure.blocks, None
    for block, following in pairwise([*blocks, None]):
        if block is None or block.kind == "html" or not note.managed_lines.isdisjoint(block.numbers):
            continue
        if introduces(note, block) and following and following.headings == block.headings:
            lead_in = block
            continue
        lead_in = (
            lead_in if lead_in and block.kind != "paragraph" and lead_in.headings == block.headings else None
        )
        headings = [heading for heading in block.headings if heading.level > 1]
        context = (*(heading.line for heading in headings), *(lead_in.numbers if lead_in else ()))
        is_table = block.kind == "table"
        spans = [range(row, row + 1) for row in block.numbers[2:]] if is_table else [block.numbers]
        for lines in spans:
            target = memory.notes.get(next(iter(targets.get(lines[0], "")), ""))
            kind = target.frontmatter.first("type") if target else ""
            own_title = title_at(note, headings[-1]) if headings else ""
            title = _group_title(own_title, kind, bool(target))
            is_rules = kind in _STANDING_TYPES or is_standing(
                note, "" if own_title == POINTERS_HEADING else own_title, lines
            )
            yield (
                Piece(title, tuple(lines), (*context, *block.numbers[:2]) if is_table else context),
                is_rules,
            )


def _group_title(heading: str, kind: str, is_link: bool) -> str:
    if heading and heading != POINTERS_HEADING:
        return heading
    if is_link:
        return f"Index of {bare(kind)} notes" if kind else "Index of notes"
    return "Facts"
