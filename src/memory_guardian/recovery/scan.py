"""Scan memory's history for steps that lost or corrupted text, and find what is still missing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memory_guardian.analysis.pointers import without_values
from memory_guardian.changes.past import Kind, Progress, Step, each_with_its_notes, steps_of
from memory_guardian.errors import GuardianError
from memory_guardian.memory.findings import INTERNAL
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.tree import Tree
from memory_guardian.recovery.events import Event, LossFinder, Search
from memory_guardian.store import journal
from memory_guardian.store.journal import unfinished_notice
from memory_guardian.store.snapshots import former_credentials, store_of
from memory_guardian.text.paths import is_within
from memory_guardian.workspace.workspace import Workspace

_SHORTEST_REV = 4
_UNCOUNTED = (Kind.OPERATION, Kind.LEAP)


@dataclass(frozen=True)
class Scan:
    #: The newest commit or snapshot from before all the unrepaired damage.
    last_good: str | None
    #: Newest first.
    events: tuple[Event, ...]
    steps: int
    #: Counts of intended losses, and of revisions or rewrites of working state. Neither kind is in `events`.
    allowed: int
    routine: int
    notices: tuple[str, ...]
    #: How many of today's lines a restore to `last_good` would remove.
    sets_aside: int = 0
    #: The names of credentials whose values are missing on disk but still in a snapshot.
    stranded: tuple[str, ...] = ()
    given_up: frozenset[str] = field(default=frozenset(), repr=False, metadata=INTERNAL)


def scan(workspace: Workspace, now: Memory, search: Search, progress: Progress = iter) -> Scan:
    """Find every step that damaged a note, by the hook's rule, and how much of the text is still missing."""
    steps = steps_of(workspace, now, search.since, search.most_commits, resets=search.includes_resets)
    _require_known(workspace, now, steps, search)
    walk = LossFinder(now, search, journal.accepted(store_of(workspace)))
    for step, before, after in each_with_its_notes(steps, now, progress):
        walk.take(step, before, after)
    outstanding = [event for event in walk.events if event.still_missing]
    last_good = min(reversed(outstanding), key=lambda event: event.date).last_good if outstanding else ""
    return Scan(
        last_good or _latest_state(workspace),
        tuple(walk.events),
        len({step.rev for step in steps if (step.before or step.after) and step.kind not in _UNCOUNTED}),
        walk.allowed,
        walk.routine,
        tuple(_notices(workspace)),
        _written_since(workspace, now, last_good, search) if last_good else 0,
        _stranded(workspace, now) if search.covers(now.layout.credentials_file) and not search.only else (),
        frozenset(walk.given_up),
    )


def _require_known(workspace: Workspace, now: Memory, steps: Sequence[Step], search: Search) -> None:
    only = search.only
    if only is not None and (
        len(only) < _SHORTEST_REV or not any(step.rev.startswith(only) for step in steps)
    ):
        raise GuardianError(
            f"No change to memory is named '{only}'.", f"`{workspace.command('recover')}` lists them."
        )
    if search.paths and not search.since:
        ever = {
            now.layout.credentials_file,
            *now.tree.files,
            *(path for step in steps for path in (*step.before, *step.after)),
        }
        for path in search.paths:
            if not any(is_within(known, path) for known in ever):
                raise GuardianError(f"Memory has never had {path}.", "Leave the path out to see every loss.")


def _stranded(workspace: Workspace, now: Memory) -> tuple[str, ...]:
    names = without_values(now)
    return tuple(sorted(names.keys() & former_credentials(workspace))) if names else ()


def _latest_state(workspace: Workspace) -> str | None:
    snapshots = (snapshot.id for snapshot in reversed(journal.past_states(store_of(workspace))))
    return (workspace.repo and workspace.repo.head) or next(snapshots, None)


def _written_since(workspace: Workspace, now: Memory, state: str, search: Search) -> int:
    """Count today's lines that `recover --to` this state would remove."""
    store, repo = store_of(workspace), workspace.repo
    then = workspace.memory(Tree(store.files(state))) if store.find(state) else workspace.at_commit(state)
    reached = {*then.notes, *(repo.listed(workspace.layout.scope) if repo else ())}
    paths = [path for path in now.differs_from(then) if path in reached and search.covers(path)]
    older = {line for path in paths if path in then.notes for line in then.notes[path].lines}
    newer = (line for path in paths if path in now.notes for line in now.notes[path].lines)
    return sum(line not in older for line in newer if line.strip())


def _notices(workspace: Workspace) -> Iterator[str]:
    store, repo = store_of(workspace), workspace.repo
    yield from unfinished_notice(workspace)
    yield from workspace.submodule_notices()
    if repo and repo.is_shallow:
        yield "This is a shallow clone, so older losses cannot be seen. Run: git fetch --unshallow"
    if not (repo and repo.head) and not store.snapshots():
        yield "There are no commits and no snapshots to look in. `guardian snapshot` takes one."
    for operation in journal.operations(store):
        for path, copy in journal.late_writes(store, operation):
            yield f"An agent went on writing to {path} after '{operation.summary}'. That text is in {copy}"
