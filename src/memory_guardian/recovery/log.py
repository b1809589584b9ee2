"""What each change did to each note: what it added, corrected, moved and lost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from memory_guardian.analysis.line_table import LineTable, permanence_of
from memory_guardian.analysis.loss import Loss, less_what_was_written, lines_that_left, versions_written
from memory_guardian.changes.past import UNCOMMITTED, Kind, Step, each_with_its_notes, renames_in
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.recovery.events import Search

_MOST_HEADINGS = 8


@dataclass(frozen=True)
class NoteChange:
    """The figures count lines that hold words."""

    #: A commit, a snapshot, or "uncommitted".
    rev: str
    date: date
    path: str
    added: int = 0
    changed: int = 0
    #: To or from another note, or with the whole note.
    moved: int = 0
    #: Removed, and in no place as good.
    lost: int = 0
    #: What the new text stands under, and what the lost text did.
    headings: tuple[str, ...] = ()
    lost_headings: tuple[str, ...] = ()
    moved_from: str = ""


def changes_in(
    steps: Sequence[Step], now: Memory, search: Search, *, is_in_git: bool
) -> Iterator[NoteChange]:
    """Newest first.

    Beside git, snapshots tell only of ignored notes, and of lost text that no commit held.
    """
    table, told = LineTable(), [step for step in steps if step.kind not in (Kind.MERGE, Kind.LEAP)]
    for step, before, after in each_with_its_notes(told, now):
        for change in _changes(step, before, after, table):
            if not search.covers(change.path, change.moved_from or change.path):
                continue
            is_told_here = not is_in_git or (step.kind is Kind.WORK) != (change.path in now.tree.ignored())
            if is_told_here or (step.kind is Kind.WORK and change.rev != UNCOMMITTED):
                yield change
            elif change.lost and step.kind is Kind.SEEN:
                yield replace(change, added=0, changed=0, moved=0, headings=())


def _changes(step: Step, before: Memory, after: Memory, table: LineTable) -> Iterator[NoteChange]:
    renames = renames_in(step)
    for source, path in renames.items():
        if path in after.documents:
            lines = sum(map(bool, map(str.strip, after.documents[path].lines)))
            yield NoteChange(step.rev, step.date, path, moved=lines, moved_from=source)
    changed = sorted({*before.documents, *after.documents}.difference(renames, renames.values()))
    left = lines_that_left(step.baseline(before), after, changed)
    losses = less_what_was_written(left, versions_written(before, after, changed)) if left else []
    by_path = {loss.note.path: loss for loss in losses}
    travelling = {loss.note.plain_lines[number - 1] for loss in losses for number in loss.moved}
    whole = after.at(step.whole()) if any(loss.gone for loss in losses) else after
    for path in changed:
        old, new = before.documents.get(path), after.documents.get(path)
        fresh = _fresh_lines(old, new) if new else []
        arrived = (
            sum(new.plain_lines[number - 1] in travelling for number in fresh) if new and travelling else 0
        )
        change = NoteChange(step.rev, step.date, path, len(fresh) - arrived, moved=arrived)
        change = replace(change, headings=_headings(new, fresh) if new else ())
        change = _with_loss(change, by_path[path], whole, table) if path in by_path else change
        if old and new and (reformatted := min(change.added, _reformatted(old, new, fresh))):
            change = replace(change, added=change.added - reformatted, changed=change.changed + reformatted)
        if change.added or change.changed or change.moved or change.lost:
            yield change


def _with_loss(change: NoteChange, loss: Loss, whole: Memory, table: LineTable) -> NoteChange:
    old = loss.note
    absent = table.absent(
        whole, (old.plain_lines[n - 1] for n in loss.gone), permanence_of(old, whole.layout)
    )
    lost = [number for number in loss.gone if old.plain_lines[number - 1] in absent]
    return replace(
        change,
        added=max(0, change.added - len(loss.corrected)),
        changed=len(loss.corrected),
        moved=change.moved + len(loss.moved) + len(loss.gone) - len(lost),
        lost=len(lost),
        lost_headings=_headings(old, lost),
    )


def _fresh_lines(old: Note | None, new: Note) -> list[int]:
    """Raw lines are compared, so that an append costs no reading of the words before it."""
    is_append = old is None or new.text.startswith(old.text)
    start, known = (old.line_count if old else 0, set()) if is_append else (0, set(old.lines if old else ()))
    lines = enumerate(new.lines[start:], start + 1)
    return [number for number, line in lines if line not in known and any(map(str.isalnum, line))]


def _reformatted(old: Note, new: Note, fresh: Sequence[int]) -> int:
    """How many of the fresh lines have the words of an old one, as a ticked task has."""
    if new.text.startswith(old.text):
        return 0
    return sum(new.plain_lines[number - 1] in old.plain_set for number in fresh)


def _headings(note: Note, numbers: Sequence[int]) -> tuple[str, ...]:
    """The headings that these lines stand under or, where there are none, the first of the lines."""
    wanted, found, heading = set(numbers), dict[int, None](), 0
    for number, line in enumerate(note.lines[: numbers[-1]] if numbers else (), 1):
        heading = number if line.startswith(("## ", "### ")) else heading
        if heading and number in wanted:
            found[heading] = None
    shown = list(found)[:_MOST_HEADINGS] or [n for n in numbers if n > note.frontmatter_lines][:1]
    return tuple(note.excerpt(number) for number in shown)
