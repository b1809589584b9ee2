"""A merge conflict was left unresolved in a note, or in one of Guardian's records.

The agent reads both sides as true. Markers inside a code fence are treated as an example, and ignored.

Fix: `guardian fix` merges the two sides statement by statement, during the merge or after the markers were
committed. Both sides' additions stay. Where both changed one statement, markers stay around that statement
for you to resolve; in a log, both versions stay. If git cannot tell which version the sides started from, a
deleted line could come back, so that merge is made only with `--select conflict-marker`.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity, by_path
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.reviewed import is_record

FIX = "merge both sides of a conflict"
_BY_HAND = "Edit it so that it says what is true now, keep what each side added, and remove the marker lines."


def find(memory: Memory) -> Iterator[Finding]:
    records = (
        memory.note_of(p, f) for p, f in memory.tree.files.items() if is_record(p) and memory.examines(p)
    )
    for note in (note for note in (*memory.examined, *records) if note.conflicts):
        from memory_guardian.merge.conflicts import merged_sides

        merged, is_certain = merged_sides(memory, note)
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
    from memory_guardian.edits.merged import replace_with
    from memory_guardian.merge.conflicts import merged_sides

    for path in by_path(findings):
        if (merged := merged_sides(draft.memory, draft.note(path))[0]) is not None:
            replace_with(draft, path, merged, "both sides merged")
