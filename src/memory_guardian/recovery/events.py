"""Find the damage in each step of memory's history, and how much of it is still unrepaired."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from memory_guardian.analysis.damage import find_losses
from memory_guardian.analysis.line_table import LineTable
from memory_guardian.analysis.loss import (
    Damage,
    Loss,
    less_what_was_written,
    lines_that_left,
    may_have_lost,
    still_gone,
    successor,
    versions_written,
)
from memory_guardian.changes.past import Kind, Step, renames_in
from memory_guardian.edits.put_back import RECENT_DAYS
from memory_guardian.memory.findings import INTERNAL
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import same_bytes
from memory_guardian.memory.waiver import Waiver
from memory_guardian.text.paths import is_within
from memory_guardian.text.secrets import mask


@dataclass(frozen=True)
class Search:
    """A filter on the losses to look for. By default it matches all."""

    paths: Sequence[str] = ()
    since: str | None = None
    #: Look only at this commit or snapshot. Everything it removed then counts, even if small or deliberate.
    only: str | None = None
    most_commits: int | None = None
    #: Whether to include the text that `git reset` or a forced update took off the branch.
    includes_resets: bool = True

    def covers(self, *names: str) -> bool:
        return not self.paths or any(is_within(name, path) for name in names for path in self.paths)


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
    how: Damage | None
    topics: tuple[str, ...]
    #: The commit or snapshot just before the event, and the note's path today.
    last_good: str
    current_path: str
    #: The lines that are still missing, numbered as in the old version of the note.
    missing: Loss | None = field(default=None, repr=False, metadata=INTERNAL)


def lines_missing(events: Iterable[Event]) -> int:
    """Count the lines that are still missing. A line that was lost twice counts once."""
    lines = Counter[tuple[str, str]]()
    for event in events:
        if loss := event.missing:
            lines |= Counter((event.current_path, loss.note.plain_lines[number - 1]) for number in loss.gone)
    return lines.total()


#: Commits and snapshots are separate histories. This maps each kind of step to its history.
_HISTORIES = {Kind.WORK: Kind.WORK, Kind.SEEN: Kind.SEEN, Kind.OPERATION: Kind.SEEN}


class LossFinder:
    """Collects the losses in memory's past. It must be given the steps from the newest to the oldest."""

    def __init__(self, now: Memory, search: Search, accepted: Waiver) -> None:
        self._now, self._search, self._accepted = now, search, accepted
        self._past, self._present = LineTable(), LineTable()
        #: The current path of each renamed note, by its old path.
        self._homes: dict[str, str] = {}
        #: The plain lines already reported in an event.
        self._listed: set[str] = set()
        #: By history and note: the lines that a later step removed, so they must have been restored before
        #: it.
        self._removed_later: defaultdict[tuple[Kind, str], set[str]] = defaultdict(set)
        self.given_up: set[str] = set()
        self.events: list[Event] = []
        self.allowed = self.routine = 0

    def take(self, step: Step, before: Memory, after: Memory) -> None:
        """Judge one step. `before` and `after` hold only the notes that it changed."""
        renames = renames_in(step)
        self._follow(renames, before, after)
        self._find_events(step, before, after, renames)
        for path, old in before.documents.items() if step.kind in _HISTORIES else ():
            if path not in renames and may_have_lost(old, new := after.documents.get(path)):
                gone = old.plain_set - (new.plain_set if new else frozenset())
                self._removed_later[_HISTORIES[step.kind], self._home(path)] |= gone

    def _find_events(self, step: Step, before: Memory, after: Memory, renames: Mapping[str, str]) -> None:
        only = self._search.only
        if not step.rev.startswith(only or "") or (step.kind is Kind.OPERATION and not only):
            return
        changed = sorted({*before.documents, *after.documents}.difference(renames, renames.values()))
        wanted = {path for path in changed if self._search.covers(path, self._home(path))}
        if wanted.isdisjoint(before.documents):
            return
        losses = [loss for loss in self._losses(step, before, after, changed) if loss.note.path in wanted]
        for loss in losses:
            self._weigh(step, loss)
        if step.kind is not Kind.LEAP:
            corrupted = _corrupted(before, after, wanted - {loss.note.path for loss in losses})
            self.events += (_corruption_event(step, path, self._now, self._home(path)) for path in corrupted)

    def _home(self, path: str) -> str:
        return self._homes.get(path, path)

    def _follow(self, renames: Mapping[str, str], before: Memory, after: Memory) -> None:
        added = [note for path, note in after.notes.items() if path not in before.notes]
        for path in sorted(before.notes.keys() - after.notes.keys()):
            heir = after.notes.get(renames.get(path, "")) or successor(before.notes[path], added)
            if heir:
                self._homes[path] = self._home(heir.path)

    def _losses(self, step: Step, before: Memory, after: Memory, changed: Sequence[str]) -> list[Loss]:
        if not any(may_have_lost(old, after.documents.get(old.path)) for old in before.documents.values()):
            return []

        def whole() -> Memory:
            return after.at(step.whole())

        # An index's entries are judged by the notes that they list.
        later = whole() if before.layout.index in before.documents else after
        if not self._search.only:
            return find_losses(step.baseline(before), later, changed, self._past, whole)
        left = lines_that_left(
            step.baseline(before), later.with_files([(later.layout.reviewed_file, None)]), changed
        )
        losses = less_what_was_written(left, versions_written(before, later, changed))
        return [replace(loss, how=Damage.REMOVED) for loss in losses if loss.gone]

    def _weigh(self, step: Step, loss: Loss) -> None:
        """Record a loss as an event, unless it was intended, is routine, or was already reported."""
        old, home = loss.note, self._home(loss.note.path)
        lines = loss.removal.lines
        is_named = not {old.path, home}.isdisjoint(self._search.paths)
        accepted = set() if self._search.only else self._accepted.lines_of(old)
        is_accepted = accepted and still_gone(loss, self._now, self._present).removal.lines <= accepted
        if not self._search.only and (step.allows_loss or is_accepted):
            self.allowed += step.kind is not Kind.LEAP
            self.given_up |= lines
        elif (loss.is_routine or loss.how is Damage.REVISED) and not is_named:
            self.routine += step.kind is not Kind.LEAP
        elif is_named or old.role is not Role.INSTRUCTIONS or self._is_as_it_was_left(step, old.path):
            settled = self.given_up | accepted | (self._listed if step.kind is Kind.LEAP else set())
            settled |= set() if self._search.only else self._removed_later[step.kind, home]
            missing = still_gone(loss, self._now, self._present)
            missing = missing.only({n for n in missing.gone if old.plain_lines[n - 1] not in settled})
            self._listed |= lines
            if missing.gone or step.kind is not Kind.LEAP:
                self.events.append(_loss_event(step, loss, missing, self._now, home))

    def _is_as_it_was_left(self, step: Step, path: str) -> bool:
        """Return whether an instruction file is as this step left it and, if deleted, deleted recently.

        A file that was edited since, or deleted long ago, is assumed to be as its owner wants it.
        """
        file = self._now.tree.files.get(path)
        is_recent = (self._now.today - step.date).days <= RECENT_DAYS
        return same_bytes(step.after.get(path), file) and (is_recent or file is not None)


def _loss_event(step: Step, loss: Loss, missing: Loss, now: Memory, home: str) -> Event:
    return Event(
        rev=step.rev,
        date=step.date,
        subject=mask(step.subject, now.known_secrets.among(step.subject)),
        path=loss.note.path,
        lost_lines=len(loss.gone),
        still_missing=bool(missing.gone),
        missing_lines=len(missing.gone),
        how=Damage.CORRUPTED if _is_corrupt(loss.left) else loss.how,
        topics=tuple((missing if missing.gone else loss).topics),
        last_good=step.previous,
        current_path=home,
        missing=missing,
    )


def _corruption_event(step: Step, path: str, now: Memory, home: str) -> Event:
    return Event(
        rev=step.rev,
        date=step.date,
        subject=mask(step.subject, now.known_secrets.among(step.subject)),
        path=path,
        lost_lines=0,
        still_missing=_is_corrupt(now.notes.get(home)),
        missing_lines=0,
        how=Damage.CORRUPTED,
        topics=(),
        last_good=step.previous,
        current_path=home,
    )


def _is_corrupt(note: Note | None) -> bool:
    return note is not None and bool(note.why_unreadable or note.conflicts)


def _corrupted(before: Memory, after: Memory, paths: set[str]) -> Iterator[str]:
    for path in sorted(paths & before.notes.keys() & after.notes.keys()):
        if _is_corrupt(after.notes[path]) and not _is_corrupt(before.notes[path]):
            yield path
