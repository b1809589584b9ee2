"""Split a long note at its headings. The old path stays, with a pointer to each part."""

from collections.abc import Sequence
from datetime import date

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.filing import folders_for, parts_of, split_up
from memory_guardian.edits.parts import move_pieces
from memory_guardian.edits.pieces import Piece, pieces_of
from memory_guardian.edits.pointers import Size, point_to
from memory_guardian.edits.shrink import excess_over, shrink
from memory_guardian.edits.staying import Rank, fixed_lines
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note

#: A note counts as a dated log if more than this share of its pieces are dated.
_DATED_SHARE = 0.6


def can_split(memory: Memory, note: Note) -> bool:
    """Whether the note has headings to split at, and enough text for more than one note."""
    pieces = _movable_pieces(note, memory.today)
    has_sections = len({piece.headings for piece in pieces}) > 1
    # A sample of twice the limit is enough to tell, since each piece has at least one line.
    limit = memory.config.limits.file_lines
    is_long = len(parts_of(note, pieces[: 2 * limit], limit)) > 1 or _is_record(pieces)
    return has_sections and is_long and not note.managed_lines and bool(folders_for(memory, note.path))


def split(draft: Draft, path: str) -> None:
    """Move the note's sections to a few new notes. A note of dated entries keeps its newest ones."""
    note, today = draft.note(path), draft.start.today
    if _is_record(pieces := _movable_pieces(note, today)):
        shorten_to_limit(draft, path)
    if draft.note(path) is note:
        parts = split_up(draft, note, pieces)
        move_pieces(draft, path, parts, pieces_of(note, today))
        point_to(draft, path, list(parts), Size())


def shorten_to_limit(draft: Draft, path: str) -> None:
    """Move out as little text as is needed to bring the note under `limits.file_lines`."""
    limit = draft.start.config.limits.file_lines

    def excess_of(memory: Memory) -> Size:
        return Size(lines=excess_over(memory.documents[path].line_count, limit))

    shrink(draft, path, Size(lines=limit), excess_of, Rank.NEEDED)


def _movable_pieces(note: Note, today: date) -> list[Piece]:
    fixed = fixed_lines(note)
    return [piece for piece in pieces_of(note, today) if fixed.isdisjoint(piece.lines)]


def _is_record(pieces: Sequence[Piece]) -> bool:
    days = [piece.day for piece in pieces if piece.day]
    return len(days) > len(pieces) * _DATED_SHARE and len(set(days)) > 2
