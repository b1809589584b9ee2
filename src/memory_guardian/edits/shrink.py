"""Shrink a file to a given size by moving out as little text as possible, oldest records first."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from datetime import date

from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.filing import chars_of, file_away, folders_for
from memory_guardian.edits.parts import move_pieces
from memory_guardian.edits.pieces import Piece, pieces_of
from memory_guardian.edits.pointers import NARROWEST, Size, point_to, pointers_in
from memory_guardian.edits.staying import Rank, ranks_of, section_of
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text.markdown import Heading

#: A file that is over its limit is brought just under this share of it.
TARGET_SHARE = 0.9
#: Shares of the limit: how much pointers may use, and how much extra may move to keep a section whole.
_POINTER_SHARE, _SLACK_SHARE = 0.085, 0.03
_MOST_TRIES = 8
#: Sections are compared in steps of this many characters, so that those of like size keep their order.
_SIZE_STEP = 2_000


def excess_over(used: int, limit: int) -> int:
    """Return how much must be removed to bring `used` under `TARGET_SHARE` of the limit."""
    return used - math.ceil(limit * TARGET_SHARE) + 1


def movable(memory: Memory, note: Note, up_to: Rank) -> bool:
    """Return whether the note has enough movable text, up to this rank, to be worth a pointer."""
    if note.why_unreadable or note.conflicts or not folders_for(memory, note.path):
        return False
    ranks = ranks_of(memory, note, pieces_of(note, memory.today))
    lines = [number for piece, rank in ranks.items() if rank <= up_to for number in piece.lines]
    return chars_of(note, lines) > 4 * NARROWEST or len(lines) > 10


def shrink(draft: Draft, path: str, limit: Size, excess_of: Callable[[Memory], Size], up_to: Rank) -> None:
    """Move text up to this rank out of a file, until `excess_of` finds no excess or nothing more may go."""
    note, wanted = draft.note(path), excess_of(draft.memory)
    if not wanted or not movable(draft.memory, note, up_to):
        return
    every = pieces_of(note, draft.start.today)
    ranks = ranks_of(draft.memory, note, every, draft.needed)
    waiting = _in_turn(draft.memory, note, {piece: rank for piece, rank in ranks.items() if rank <= up_to})
    room = Size(int(limit.lines * _POINTER_SHARE), int(limit.chars * _POINTER_SHARE))
    most_new = min(filter(None, (room.lines, room.chars // NARROWEST)), default=1) - len(pointers_in(note))
    for _ in range(_MOST_TRIES):  # the pointers' size is known only once they are written
        trial, chosen = draft.copy(), _enough(note, waiting, every, wanted, limit)
        parts = file_away(trial, note, chosen, most_new)
        move_pieces(trial, path, parts, every)
        point_to(trial, path, list(parts), room)
        left = excess_of(trial.memory)
        if not left or len(chosen) == len(waiting):
            break
        saved = _savings(note, chosen, every)[-1]
        wanted = Size(
            *(
                done + more if more > 0 else 0
                for done, more in zip(astuple(saved), astuple(left), strict=True)
            )
        )
    draft.adopt(trial)
    if note in draft.start.view(loaded_files) or path in draft.start.layout.single_files:
        draft.unloaded += dict.fromkeys((path, section_of(note, piece)) for piece in chosen)


def _in_turn(memory: Memory, note: Note, ranks: Mapping[Piece, Rank]) -> list[Piece]:
    """Return the pieces in the order in which they move out.

    The order is by rank, then oldest first, then text that the host already cuts from the middle. After that
    the largest section goes first, so that a long list gives way before a short profile does.
    """
    cuts = [load.cut for load in memory.view(loads) if load.path == note.path and load.cut]
    sizes = Counter[tuple[Heading, ...]]()
    for piece in (piece for piece in ranks if not piece.day):
        sizes[piece.headings] += chars_of(note, piece.lines)

    def turn(piece: Piece) -> tuple[object, ...]:
        start = piece.headings[0].line if piece.headings else piece.lines[0]
        is_cut = any(first <= start <= last < note.line_count for first, last in cuts)
        is_newest = ranks[piece] is Rank.ESSENTIAL and piece.day is not None
        size = sizes[piece.headings] // _SIZE_STEP
        return ranks[piece], is_newest, piece.day or date.max, not is_cut, -size, piece.lines

    return sorted(ranks, key=turn)


def _enough(
    note: Note, waiting: Sequence[Piece], every: Sequence[Piece], wanted: Size, limit: Size
) -> list[Piece]:
    """The first pieces that save as much as is wanted, and the rest of their section if that is small."""
    savings = _savings(note, waiting, every)
    enough = (index for index, s in enumerate(savings) if s.lines >= wanted.lines and s.chars >= wanted.chars)
    last = end = next(enough, len(waiting) - 1)
    while end + 1 < len(waiting) and waiting[end + 1].headings == waiting[last].headings:
        end += 1

    def is_within_slack(index: int) -> bool:
        sizes = zip(astuple(savings[index]), astuple(wanted), astuple(limit), strict=True)
        return any(needed > 0 and saved - needed <= most * _SLACK_SHARE for saved, needed, most in sizes)

    return list(waiting[: (end if is_within_slack(end) else last) + 1])


def _savings(note: Note, going: Sequence[Piece], every: Sequence[Piece]) -> list[Size]:
    """Return the cumulative size saved after each piece in `going` is moved out."""
    users, found, lines, chars = Counter(frame for piece in every for frame in piece.frames), [], 0, 0
    for piece in going:
        users.subtract(piece.frames)
        for numbers in (piece.lines, *(frame for frame in piece.frames if not users[frame])):
            blank = note.lines[numbers[-1] : numbers[-1] + 1] == [""]
            lines, chars = lines + len(numbers) + blank, chars + chars_of(note, numbers) + blank
        found.append(Size(lines, chars))
    return found
