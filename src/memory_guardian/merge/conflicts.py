"""Merge a file with git's conflict markers again, from the two sides and the base that it was made of."""

import re
from dataclasses import dataclass

from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.reviewed import is_record
from memory_guardian.memory.tree import History, file_of
from memory_guardian.merge.notes import merge, with_both, with_markers
from memory_guardian.text.markers import CONFLICT
from memory_guardian.text.splice import Edit, raw_lines, splice

_MARKER = re.compile(rf"{CONFLICT.pattern}|\|{{7}}(?: |$)")
_DIVIDER = re.compile(r"={7}$|\|{7}(?: |$)")


@dataclass(frozen=True)
class Sides:
    """A file with each conflict replaced by one side of it."""

    ours: bytes
    theirs: bytes
    #: The file with each conflict replaced by its base. Only diff3-style markers include that.
    base: bytes | None
    #: The file with its conflicts removed.
    rest: bytes


def sides_of(note: Note) -> Sides | None:
    """Split a note at its conflict markers. Return None if they are nested or incomplete."""
    ours, theirs, bases, rest = list[Edit](), list[Edit](), list[Edit](), list[Edit]()
    for first, last in note.conflicts:
        inside = note.lines[first : last - 1]
        dividers = [index for index, line in enumerate(inside) if _DIVIDER.match(line)]
        is_closed = note.lines[first - 1].startswith("<") and note.lines[last - 1].startswith(">")
        if not is_closed or "".join(inside[index][0] for index in dividers) not in ("=", "|="):
            return None
        ours.append(Edit(first - 1, last, inside[: dividers[0]]))
        theirs.append(Edit(first - 1, last, inside[dividers[-1] + 1 :]))
        rest.append(Edit(first - 1, last, ()))
        bases += [Edit(first - 1, last, inside[dividers[0] + 1 : dividers[1]])] if dividers[1:] else []
    data = note.file.data
    base = splice(data, bases) if len(bases) == len(ours) else None
    return Sides(splice(data, ours), splice(data, theirs), base, splice(data, rest))


def base_of(note: Note, sides: Sides, history: History) -> bytes | None:
    """Return the version that both sides started from, or None if neither the markers nor git tell."""
    if sides.base is not None:
        return sides.base
    if (known := history.conflict_base(note.path)) and known.is_readable:
        return known.data
    # The last version without markers is the base only if it has none of the lines that the sides differ in.
    differing = set(lines_in(sides.ours)) ^ set(lines_in(sides.theirs))
    versions = (Note(note.path, file) for file in history.versions(note.path))
    last = next((version for version in versions if not version.conflicts), None)
    return last.file.data if last and last.file.is_readable and differing.isdisjoint(last.lines) else None


def lines_in(data: bytes) -> list[str]:
    return [line for line in raw_lines(data) if line.strip()]


def merged_sides(memory: Memory, note: Note) -> tuple[bytes | None, bool]:
    """Merge the two sides of the note's conflicts, and return the result and whether it is certain.

    The result is None if merging leaves as many lines in conflict. In a long-term note, a merge is certain
    only if the common base is known.
    """
    if note.why_unreadable:
        return None, False
    keeps_both, sides = is_record(note.path) or not note.is_long_term, sides_of(note)
    base = base_of(note, sides, memory.tree.history) if sides else None
    result = (
        merge(note.path, sides.rest if base is None else base, sides.ours, sides.theirs) if sides else None
    )
    if keeps_both:
        return result.data(with_both) if result else _without_markers(note), True
    if result is None:
        return None, False
    merged = Note(note.path, file_of(result.data(with_markers)))
    is_narrower = _lines_in_conflict(merged) < _lines_in_conflict(note)
    return merged.file.data if is_narrower else None, base is not None


def _without_markers(note: Note) -> bytes:
    numbers = (number for first, last in note.conflicts for number in range(first, last + 1))
    return splice(note.file.data, (Edit(n - 1, n, ()) for n in numbers if _MARKER.match(note.lines[n - 1])))


def _lines_in_conflict(note: Note) -> int:
    sides = sides_of(note)
    if not note.conflicts or sides is None:
        return 0
    return len(lines_in(sides.ours)) + len(lines_in(sides.theirs)) - 2 * len(lines_in(sides.rest)) + 1
