"""Recover both sides and the base from a file with git's conflict markers, so that it can be merged again."""

import re
from dataclasses import dataclass

from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import History
from memory_guardian.text.splice import Edit, raw_lines, splice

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
