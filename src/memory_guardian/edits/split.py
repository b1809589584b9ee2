"""Split a long note at its headings. The old path stays, as a contents page."""

from collections.abc import Sequence
from itertools import pairwise

from memory_guardian.analysis.outline import Section, sections_of
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.parts import Piece, free_part_path, move_to_parts, piece_of, pointer_line
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.names import slug, subject_of
from memory_guardian.text.splice import Edit

#: A section of this many lines gets a part of its own. Shorter ones go with a neighbour.
_OWN_PART = 12
_LONGEST_STEM = 26
#: Room in a part for its link back and its context.
_SPARE_LINES = 10


def pieces_of(note: Note, limit: int) -> list[Piece]:
    """The note's sections, each cut further until it fits a part. Nothing, if the note cannot be split so."""
    sections, room = sections_of(note), max(1, limit - _SPARE_LINES)
    pieces = [piece for section in sections for piece in fitting(note, section, room)]
    staying = note.line_count - sum(len(piece.lines) for piece in pieces)
    is_possible = (
        len(pieces) > 1 and staying < room // 2 and all(len(piece.lines) <= room for piece in pieces)
    )
    has_headings_to_split_at = len(sections) > 1 or any(section.children for section in sections)
    return pieces if is_possible and has_headings_to_split_at else []


def fitting(note: Note, section: Section, room: int) -> list[Piece]:
    """The section as one piece or, where it has more than `room` lines, as its subsections or
    runs of blocks.
    """
    whole = piece_of(note, section)
    if len(whole.lines) <= room:
        return [whole]
    own = range(
        section.lines.start, section.children[0].lines.start if section.children else section.lines.stop
    )
    cuts = [own.start]
    for block in note.structure.blocks:
        if block.line in own and block.end_line - cuts[-1] >= room - 1:
            cuts.append(block.line)
    pieces = [
        Piece(
            whole.title,
            tuple(range(start, stop)),
            whole.context if start == own.start else (*whole.context, section.heading.line),
        )
        for start, stop in pairwise([*cuts, own.stop])
    ]
    return [*pieces, *(piece for child in section.children for piece in fitting(note, child, room))]


def split(draft: Draft, path: str, limit: int) -> None:
    """Move the note's sections to parts beside it, and list them where they stood."""
    note = draft.note(path)
    pieces = pieces_of(note, limit)
    stem = slug(subject_of(note.stem) or "notes", _LONGEST_STEM)
    parts: dict[str, list[Piece]] = {}
    for group in _packed(pieces, max(1, limit - _SPARE_LINES)):
        largest = max(group, key=lambda piece: len(piece.lines))
        subjects = (subject_of(largest.title), words.plain(largest.title))
        parts[
            free_part_path(
                draft, path, [f"{stem}-{slug(name)}" for name in subjects if name] or [stem], parts
            )
        ] = group
    contents = [pointer_line(note, [piece], target) for target, group in parts.items() for piece in group]
    if len(contents) > limit // 3:
        contents = [pointer_line(note, group, target) for target, group in parts.items()]
    at = pieces[0].lines[0] - 1
    opening = [""] if at and note.lines[at - 1].strip() else []
    move_to_parts(draft, path, parts, [Edit(at, at, [*opening, *dict.fromkeys(contents)])])


def _packed(pieces: Sequence[Piece], room: int) -> list[list[Piece]]:
    """One group for each section of some size. Short ones gather until they are a few times that size."""
    groups: list[list[Piece]] = []
    size = 0
    for piece in pieces:
        length = len(piece.lines) + len(piece.context)
        stands_alone = min(size, length) >= _OWN_PART
        if not groups or stands_alone or size >= 4 * _OWN_PART or size + length > room:
            groups.append([])
            size = 0
        groups[-1].append(piece)
        size += length
    return groups
