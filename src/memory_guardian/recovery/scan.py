"""Walk memory's past for the steps that lost or corrupted text, and see what is still missing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from memory_guardian.analysis.line_table import LineTable
from memory_guardian.analysis.loss import Loss, find_losses, may_have_lost, missing_from, successor
from memory_guardian.errors import GuardianError
from memory_guardian.memory.findings import INTERNAL
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import Tree
from memory_guardian.recovery.steps import Step, steps_of
from memory_guardian.store import journal
from memory_guardian.store.journal import unfinished_notice
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.paths import is_within
from memory_guardian.workspace.workspace import Workspace

Progress = Callable[[Sequence[Step]], Iterable[Step]]


@dataclass(frozen=True)
class Event:
    #: A commit, a snapshot, or "uncommitted".
    rev: str
    date: date
    subject: str
    path: str
    lost_lines: int
    still_missing: bool
    missing_lines: int
    #: "overwritten", "emptied", "deleted" or "corrupted".
    how: str
    topics: tuple[str, ...]
    #: The state just before it, and where the note is today.
    last_good: str
    current_path: str
    #: What is still missing, in the note as it was.
    missing: Loss | None = field(default=None, repr=False, metadata=INTERNAL)


@dataclass(frozen=True)
class Scan:
    #: The newest state from before all the damage that is still there.
    last_good: str | None
    #: Newest first.
    events: tuple[Event, ...]
    steps: int
    #: Losses that were meant, and rewrites of working-state files. Neither is listed.
    allowed: int
    routine: int
    notices: tuple[str, ...]
    given_up: frozenset[str] = field(default=frozenset(), repr=False, metadata=INTERNAL)


def scan(
    workspace: Workspace, now: Memory, paths: Sequence[str], since: str | None, progress: Progress = iter
) -> Scan:
    store, steps = store_of(workspace), steps_of(workspace, now, since)
    confirmed = journal.accepted(store).lines
    ever = (
        {*now.tree.files, *(path for step in steps for path in (*step.before, *step.after))} if paths else ()
    )
    for path in paths:
        if not since and not any(is_within(known, path) for known in ever):
            raise GuardianError(
                f"Memory has no {path}, and never had.", "Leave the path out to see every loss."
            )
    reader = replace(now, parsed={})  # its own cache, from which versions are dropped once passed
    past, present = LineTable(), LineTable()
    moved: dict[str, str] = {}
    given_up: set[str] = set()
    events: list[Event] = []
    allowed = routine = 0
    for step in progress(steps):
        before, after = reader.at(Tree(step.before)), reader.at(Tree(step.after))
        added = [note for path, note in after.notes.items() if path not in before.notes]
        for path in sorted(before.notes.keys() - after.notes.keys()):
            twin = next(
                (note for note in added if note.file.blob and note.file.blob == step.before[path].blob), None
            )
            if heir := twin or successor(before.notes[path], added):
                moved[path] = moved.get(heir.path, heir.path)
        wanted = {p for p in (*before.notes, *after.notes) if _is_wanted((p, moved.get(p, p)), paths)}
        losses = _losses(step, before, after, wanted, past)
        for loss in losses:
            old, home = loss.note, moved.get(loss.note.path, loss.note.path)
            lines = {old.plain_lines[number - 1] for number in loss.lines}
            is_routine = old.role is Role.GENERATED or now.layout.is_working_state(old.path)
            if step.allows_loss or lines <= set(confirmed.get(old.path, ())):
                allowed += 1
                given_up |= lines
            elif is_routine and old.path not in paths and home not in paths:
                routine += 1
            else:
                absent = missing_from(now, old, loss.lines, present)
                gone = tuple(number for number in absent if old.plain_lines[number - 1] not in given_up)
                events.append(_loss_event(step, loss, after, home, gone))
        for path in _corrupted(before, after, wanted - {loss.note.path for loss in losses}):
            events.append(_corruption_event(step, path, now, moved.get(path, path)))
        for path, file in step.after.items():
            reader.parsed.pop((path, file.blob or file), None)
            file.forget()
    outstanding = [event for event in events if event.still_missing]
    latest = (workspace.repo and workspace.repo.head) or next(
        (s.id for s in journal.past_states(store)[-1:]), None
    )
    last_good = min(reversed(outstanding), key=lambda event: event.date).last_good if outstanding else latest
    count = len({step.rev for step in steps if step.before or step.after})
    return Scan(
        last_good or None,
        tuple(events),
        count,
        allowed,
        routine,
        tuple(_notices(workspace)),
        frozenset(given_up),
    )


def _loss_event(step: Step, loss: Loss, after: Memory, home: str, gone: tuple[int, ...]) -> Event:
    old = loss.note
    missing = replace(loss, lines=gone)
    return Event(
        rev=step.rev,
        date=step.date,
        subject=step.subject,
        path=old.path,
        lost_lines=len(loss.lines),
        still_missing=bool(gone),
        missing_lines=len(gone),
        how="corrupted" if _is_corrupt(after.notes.get(old.path)) else loss.how,
        topics=tuple((missing if gone else loss).topics),
        last_good=step.previous,
        current_path=home,
        missing=missing,
    )


def _corruption_event(step: Step, path: str, now: Memory, home: str) -> Event:
    return Event(
        rev=step.rev,
        date=step.date,
        subject=step.subject,
        path=path,
        lost_lines=0,
        still_missing=_is_corrupt(now.notes.get(home)),
        missing_lines=0,
        how="corrupted",
        topics=(),
        last_good=step.previous,
        current_path=home,
    )


def _is_wanted(names: Iterable[str], paths: Sequence[str]) -> bool:
    return not paths or any(is_within(name, path) for name in names for path in paths)


def _losses(step: Step, before: Memory, after: Memory, wanted: set[str], line_table: LineTable) -> list[Loss]:
    """The notes that changed explain nearly every step, so the whole tree is read only for the rest."""
    arrived = {file.blob for file in step.after.values()} - {""}
    old_notes = [
        note for path, note in before.notes.items() if path in wanted and note.file.blob not in arrived
    ]
    suspects = [old for old in old_notes if may_have_lost(old, after.notes.get(old.path), after.config)]
    if not suspects:
        return []
    changed = sorted({*(old.path for old in suspects), *after.documents})
    # An index's entries are judged by the notes they list, and a mass rewrite is too costly to compare twice.
    needs_whole = len(suspects) > 3 or any(old.role is Role.INDEX for old in suspects)
    if not needs_whole and not find_losses(before, after, {}, changed):
        return []
    excused = {old.path: step.dropped_earlier(old.path) for old in suspects}
    return [
        loss
        for loss in find_losses(before, after.at(step.whole()), excused, changed, line_table)
        if loss.note.path in wanted
    ]


def _is_corrupt(note: Note | None) -> bool:
    return note is not None and bool(note.why_unreadable or note.conflicts)


def _corrupted(before: Memory, after: Memory, paths: set[str]) -> Iterator[str]:
    for path in sorted(paths & before.notes.keys() & after.notes.keys()):
        if _is_corrupt(after.notes[path]) and not _is_corrupt(before.notes[path]):
            yield path


def _notices(workspace: Workspace) -> Iterator[str]:
    store, repo = store_of(workspace), workspace.repo
    yield from unfinished_notice(workspace)
    if repo and repo.is_shallow:
        yield "This is a shallow clone, so older losses cannot be seen. Run: git fetch --unshallow"
    if not (repo and repo.head) and not store.snapshots():
        yield "There are no commits and no snapshots to look in. `guardian snapshot` takes one."
    for operation in journal.operations(store):
        for path, copy in journal.late_writes(store, operation):
            yield f"An agent went on writing to {path} after '{operation.summary}'. That text is in {copy}"
