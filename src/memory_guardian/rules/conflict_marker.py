"""A merge conflict was left unresolved in a note, or in one of Guardian's records.

The agent reads both sides as true. Markers inside a code fence are treated as an example, and ignored.

Fix: `guardian fix` merges the two sides statement by statement, during the merge or after the markers were
committed. Both sides' additions stay. Where both changed one statement, markers stay around that statement
for you to resolve; in a log, both versions stay. If git cannot tell which version the sides started from, a
deleted line could come back, so that merge is made only with `--select conflict-marker`.
"""

import re
from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.merged import replace_with
from memory_guardian.memory.findings import Finding, Severity, by_path
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.reviewed import is_record
from memory_guardian.memory.tree import file_of
from memory_guardian.merge.conflicts import base_of, lines_in, sides_of
from memory_guardian.merge.notes import merge, with_both, with_markers
from memory_guardian.text.markers import CONFLICT
from memory_guardian.text.splice import Edit, splice

FIX = "merge both sides of a conflict"
_MARKER = re.compile(rf"{CONFLICT.pattern}|\|{{7}}(?: |$)")
_BY_HAND = "Edit it so that it says what is true now, keep what each side added, and remove the marker lines."


def find(memory: Memory) -> Iterator[Finding]:
    records = (
        memory.note_of(p, f) for p, f in memory.tree.files.items() if is_record(p) and memory.examines(p)
    )
    for note in (note for note in (*memory.examined, *records) if note.conflicts):
        merged, is_certain = _merged(memory, note)
        for first, last in note.conflicts:
            yield Finding(
                "conflict-marker",
                Severity.ERROR,
                note.path,
                "unresolved merge",
                _BY_HAND if merged is None else "Merge both sides",
                first,
                last,
                identity="-",
                fixable=merged is not None and is_certain,
                held_back="" if merged is None or is_certain else "git cannot find the common base",
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for path in by_path(findings):
        if (merged := _merged(draft.memory, draft.note(path))[0]) is not None:
            replace_with(draft, path, merged, "both sides merged")


def _merged(memory: Memory, note: Note) -> tuple[bytes | None, bool]:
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
