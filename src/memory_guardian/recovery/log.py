"""List what each change added, corrected, moved and lost in each note, and who made it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from memory_guardian.analysis.line_changes import (
    Action,
    LineChange,
    edits_between,
    is_rule,
    lines_only_in,
    rules_commented_out,
    rules_regrouped,
    words_at,
)
from memory_guardian.analysis.line_table import LineTable, permanence_of
from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.analysis.loss import Loss, less_what_was_written, lines_that_left, versions_written
from memory_guardian.changes.past import UNCOMMITTED, Kind, Step, each_with_its_notes, renames_in
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.recovery.events import Search
from memory_guardian.text.hidden import visible
from memory_guardian.text.secrets import mask

_MOST_HEADINGS = 8
#: Past this many pairs of a deleted and a new note, only unchanged notes are recognised as renamed.
_MOST_RENAME_PAIRS = 40_000


@dataclass(frozen=True)
class NoteChange:
    """One change to one note. The counts include only lines that contain words."""

    #: A commit, a snapshot, or "uncommitted".
    rev: str
    date: date
    path: str
    added: int = 0
    changed: int = 0
    #: Moved to or from another note, or by renaming the whole note.
    moved: int = 0
    #: Removed, and not found in any note that is at least as permanent.
    lost: int = 0
    #: The headings above the new text, and above the lost text.
    headings: tuple[str, ...] = ()
    lost_headings: tuple[str, ...] = ()
    moved_from: str = ""
    #: Removed in a way that does not count as a loss.
    removed: int = 0
    #: A commit's author, or "Guardian" for one of its commands. Empty where nothing records who it was.
    author: str = ""
    subject: str = ""
    #: Whether the host loads this file at the start of every session.
    loaded: bool = False
    #: For a note that was only renamed: the rules that are no longer loaded, if any.
    lines: tuple[LineChange, ...] = ()

    def with_lines(self, lines: Sequence[LineChange]) -> "NoteChange":
        """Return this change with these lines, and with its counts updated to match."""
        counts = Counter(line.action for line in lines)
        return replace(
            self,
            added=counts[Action.ADDED] + sum(line.action is Action.LOST and bool(line.new) for line in lines),
            changed=counts[Action.CORRECTED],
            moved=counts[Action.MOVED],
            removed=counts[Action.REMOVED],
            lost=counts[Action.LOST],
            lines=tuple(lines),
        )


def changes_in(
    steps: Sequence[Step], now: Memory, search: Search, *, is_in_git: bool
) -> Iterator[NoteChange]:
    """Yield the changes, newest first.

    In a git repository, snapshots contribute only ignored notes, and lost text that was never committed.
    """
    # A merge has a step for each parent that it differs from. This keeps the last of them.
    other_sides = {step.rev: step for step in steps if step.kind is Kind.MERGE}
    table, told = LineTable(), list(_steps_to_tell(steps, other_sides))
    for step, before, after in each_with_its_notes(told, now):
        loaded = {note.path for state in (now, before, after) for note in state.view(loaded_files)}
        for change in _changes(step, before, after, loaded, table):
            if not search.covers(change.path, change.moved_from or change.path):
                continue
            is_told_here = not is_in_git or (step.kind is Kind.WORK) != (change.path in now.tree.ignored())
            if step.kind is Kind.MERGE:
                other = now.note_of(change.path, other_sides[step.rev].before[change.path])
                yield from _made_by_the_merge(change, other)
            elif is_told_here or (step.kind is Kind.WORK and change.rev != UNCOMMITTED):
                yield change
            elif change.lost and step.kind is Kind.SEEN:
                lost = [replace(line, new="") for line in change.lines if line.action is Action.LOST]
                yield replace(change, headings=()).with_lines(lost)


def _steps_to_tell(steps: Sequence[Step], other_sides: Mapping[str, Step]) -> Iterator[Step]:
    """Yield the steps without leaps. A merge comes once, with the notes that differ from both its parents."""
    for step in steps:
        if step.kind not in (Kind.MERGE, Kind.LEAP):
            yield step
        elif step.kind is Kind.MERGE and (other := other_sides[step.rev]) is not step:
            paths = step.before.keys() & step.after.keys() & other.before.keys()
            before, after = ({path: side[path] for path in paths} for side in (step.before, step.after))
            yield replace(step, before=before, after=after)


def _made_by_the_merge(change: NoteChange, other: Note) -> Iterator[NoteChange]:
    """Yield the part of a merge's change that did not come from its other side, if there is any."""
    theirs = {words_at(other, number) for number in range(1, len(other.lines) + 1)}
    if own := [line for line in change.lines if (line.new not in theirs if line.new else line.old in theirs)]:
        yield replace(change, headings=(), lost_headings=()).with_lines(own)


def _changes(
    step: Step, before: Memory, after: Memory, loaded: Collection[str], table: LineTable
) -> Iterator[NoteChange]:
    author, subject = (visible(mask(text, after.known_secrets.all)) for text in (step.author, step.subject))
    blank, renames = NoteChange(step.rev, step.date, "", author=author, subject=subject), renames_in(step)
    for source, path in renames.items():
        if path in after.documents:
            size = sum(map(bool, map(str.strip, after.documents[path].lines)))
            is_loaded = source in loaded or path in loaded
            is_unloaded = source in loaded and path not in loaded
            rules = _unloaded_rules(before.documents[source], path) if is_unloaded else ()
            yield replace(blank, path=path, moved=size, moved_from=source, loaded=is_loaded, lines=rules)
    changed = sorted({*before.documents, *after.documents}.difference(renames, renames.values()))
    left = lines_that_left(step.baseline(before), after, changed)
    losses = less_what_was_written(left, versions_written(before, after, changed)) if left else []
    travelling = {loss.note.plain_lines[number - 1] for loss in losses for number in loss.moved}
    whole = after.at(step.whole()) if any(loss.gone for loss in losses) else after
    fates = {loss.note.path: _fates(loss, whole, table) for loss in losses}
    sources = _edited_renames(before, after, changed)
    for path in (path for path in changed if path not in sources.values()):
        source = sources.get(path, path)
        old, new, own = before.documents.get(source), after.documents.get(path), fates.get(source, {})
        lines = _lines(old, new, own, () if path in sources else travelling, is_loaded=path in loaded)
        if lines or path in sources:
            lost = sorted(number for number, fate in own.items() if fate is Action.LOST)
            yield replace(
                blank,
                path=path,
                moved_from=sources.get(path, ""),
                loaded=path in loaded,
                headings=_headings(new, [line.line for line in lines if line.new]) if new else (),
                lost_headings=_headings(old, lost) if old else (),
            ).with_lines(lines)


def _unloaded_rules(note: Note, path: str) -> tuple[LineChange, ...]:
    """Return the standing rules of a loaded note that was renamed to a path that the host does not load."""
    numbers = (number for number in lines_only_in(note, None) if is_rule(note, number, is_loaded=True))
    return tuple(
        LineChange(
            Action.MOVED, n, words_at(note, n), words_at(note, n), True, f"{path}, which is not loaded"
        )
        for n in numbers
    )


def _edited_renames(before: Memory, after: Memory, changed: Sequence[str]) -> dict[str, str]:
    """Map each new note to the deleted note with which it shares at least half of its lines, if any."""
    deleted = {p: before.documents[p].plain_set - {""} for p in changed if p not in after.documents}
    created = [after.documents[path] for path in changed if path not in before.documents]
    sources = {}
    for note in created if len(created) * len(deleted) <= _MOST_RENAME_PAIRS else ():
        lines = note.plain_set - {""}
        shares = ((len(old & lines) / max(1, len(old), len(lines)), path) for path, old in deleted.items())
        share, source = max(shares, default=(0, ""))
        if 2 * share >= 1:
            sources[note.path] = source
            del deleted[source]
    return sources


def _fates(loss: Loss, whole: Memory, table: LineTable) -> dict[int, Action]:
    """Return what happened to each line removed from a note, by line number."""
    plain = loss.note.plain_lines
    absent = table.absent(whole, (plain[n - 1] for n in loss.gone), permanence_of(loss.note, whole.layout))
    return (
        dict.fromkeys(loss.corrected, Action.CORRECTED)
        | dict.fromkeys(loss.moved, Action.MOVED)
        | {number: Action.LOST if plain[number - 1] in absent else Action.MOVED for number in loss.gone}
    )


def _lines(
    old: Note | None,
    new: Note | None,
    fates: Mapping[int, Action],
    travelling: Collection[str],
    *,
    is_loaded: bool,
) -> list[LineChange]:
    """Return a note's changed lines. `travelling` has the plain lines that moved between notes."""
    gone, fresh = lines_only_in(old, new), lines_only_in(new, old)
    pairs = edits_between(old, gone, new, fresh) if old and new else {}

    def change(action: Action, was: int, number: int) -> LineChange:
        sides = [(note, at) if note and at else None for note, at in ((old, was), (new, number))]
        before, after = (words_at(*side) if side else "" for side in sides)
        rule = any(is_rule(*side, is_loaded=is_loaded) for side in sides if side)
        return LineChange(action, number or was, before, after, rule)

    found: list[LineChange] = []
    if old and new:
        found += rules_regrouped(old, new, is_loaded=is_loaded)
        found += rules_commented_out(old, new, is_loaded=is_loaded)
    for was in gone:
        edit = Action.LOST if fates.get(was) is Action.LOST else Action.CORRECTED
        found.append(change(edit if was in pairs else fates.get(was, Action.REMOVED), was, pairs.get(was, 0)))
    for number in set(fresh).difference(pairs.values()):
        has_arrived = new and travelling and new.plain_lines[number - 1] in travelling
        found.append(change(Action.MOVED if has_arrived else Action.ADDED, 0, number))
    return sorted(found, key=lambda line: line.order)


def _headings(note: Note, numbers: Sequence[int]) -> tuple[str, ...]:
    """Return the headings above these lines or, if there are none, the first of the lines."""
    wanted, found, heading = set(numbers), dict[int, None](), 0
    for number, line in enumerate(note.lines[: numbers[-1]] if numbers else (), 1):
        heading = number if line.startswith(("## ", "### ")) else heading
        if heading and number in wanted:
            found[heading] = None
    shown = list(found)[:_MOST_HEADINGS] or [n for n in numbers if n > note.frontmatter_lines][:1]
    return tuple(note.excerpt(number) for number in shown)
