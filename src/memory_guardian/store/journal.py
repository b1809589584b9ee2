"""The record of each operation, written before it starts, so that even an interrupted one can be undone."""

import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum, auto
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

from memory_guardian.errors import GuardianError
from memory_guardian.git.staging import Staged
from memory_guardian.memory.tree import File, same_bytes
from memory_guardian.memory.waiver import Removal, Waiver, joined
from memory_guardian.store.snapshots import Snapshot, SnapshotKind, Store, store_of
from memory_guardian.workspace.atomic import write_whole
from memory_guardian.workspace.workspace import Workspace

#: In release 0.1, this ended the summary of a snapshot that was taken just after text was lost.
_AFTER_A_LOSS = ", with text lost"
_MOST_OPEN_LOSSES = 5
_RECENT_STATES = 20


class State(StrEnum):
    STARTED = auto()
    DONE = auto()
    UNDONE = auto()


class Actor(StrEnum):
    """Who made an operation."""

    COMMAND = auto()
    MCP = auto()
    #: A hook or the watcher, with nobody asking for it.
    GUARD = auto()


@dataclass(frozen=True)
class Operation:
    number: int
    summary: str
    state: State
    #: Snapshots of memory as it was, and as the plan leaves it.
    before: str
    after: str
    paths: list[str]
    new_folders: list[str]
    staged_before: Mapping[str, Staged | None]
    #: The size of each replaced file as it was set aside, by its name in the trash.
    trash: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    waiver: Waiver = field(default_factory=Waiver)
    #: HEAD's blob for each path that is not committed yet. The waiver expires once all of them have changed.
    pending: Mapping[str, str] = field(default_factory=dict)
    #: The operation that this one undoes, if it is an undo.
    undoes: int | None = None
    #: False if the files on disk never reached the state in the `after` snapshot.
    finished: bool = False
    #: When it was confirmed, in nanoseconds. One command's operations on several memories share it.
    confirmed: int = 0
    #: The commit that HEAD was at.
    head: str = ""
    #: The blob in git's index for each of its paths when it began, or the empty string for none.
    blobs_before: Mapping[str, str] = field(default_factory=dict)
    actor: Actor = Actor.COMMAND


def operations(store: Store) -> list[Operation]:
    """Return every recorded operation, oldest first."""
    files = (store.path / "operations").glob("*.json")
    return sorted((_read(file) for file in files), key=lambda operation: operation.number)


def record(store: Store, operation: Operation) -> Operation:
    """Write the record of an operation, and return the operation."""
    write_whole(_file(store, operation), json.dumps(asdict(operation), default=sorted).encode())
    return operation


def forget(store: Store, operation: Operation) -> None:
    """Remove an operation and the files that it replaced."""
    _file(store, operation).unlink(missing_ok=True)
    shutil.rmtree(trash_of(store, operation.number), ignore_errors=True)


def trash_of(store: Store, number: int) -> Path:
    """Return the folder that keeps the files which an operation replaced."""
    return store.path / "trash" / str(number)


def unfinished(store: Store) -> Operation | None:
    """Return the last operation if it was interrupted, looking past any later repairs by a guard."""
    for operation in reversed(operations(store)):
        if operation.state is State.STARTED:
            return operation
        if operation.actor is not Actor.GUARD:
            break
    return None


def past_states(store: Store) -> list[Snapshot]:
    """Return the snapshots of states that really existed on disk, oldest first."""
    only_planned = {operation.after for operation in operations(store) if not operation.finished}
    return [snapshot for snapshot in store.snapshots() if snapshot.id not in only_planned]


def states_to_compare(store: Store) -> Iterator[dict[str, File]]:
    """Yield the last snapshot's files, then the notes as they were before each loss not yet accepted."""
    states = past_states(store)
    yield from (store.texts(last.id) for last in states[-1:])
    since_accepted = takewhile(
        lambda pair: pair[1].kind is not SnapshotKind.MANUAL, reversed(list(pairwise(states)))
    )
    losses = [pair for pair in since_accepted if pair[1].summary.endswith(_AFTER_A_LOSS)]
    for earlier, later in losses[:_MOST_OPEN_LOSSES]:
        after = store.texts(later.id)
        yield {
            path: file
            for path, file in store.texts(earlier.id).items()
            if not same_bytes(file, after.get(path))
        }


def versions(store: Store, path: str) -> list[File]:
    """Return the versions of a note in the last snapshots, newest first."""
    files = (store.texts(state.id).get(path) for state in reversed(past_states(store)[-_RECENT_STATES:]))
    return list({file.blob: file for file in files if file}.values())


def late_writes(store: Store, operation: Operation) -> Iterator[tuple[str, Path]]:
    """Yield the replaced files that changed size in the trash, because an agent still had them open."""
    for name, (path, size) in operation.trash.items():
        copy = trash_of(store, operation.number) / name
        if copy.is_file() and not copy.is_symlink() and copy.stat().st_size != size:
            yield path, copy


def accepted(store: Store) -> Waiver:
    """Return a waiver for all the damage that was confirmed as intended, and not undone."""
    return joined(op.waiver for op in operations(store) if op.state is not State.UNDONE and op.undoes is None)


def awaiting_commit(store: Store) -> Waiver:
    """Return a waiver for the damage that was confirmed as intended, and is not committed yet."""
    return joined(operation.waiver for operation, is_waiting in _pending(store) if is_waiting)


def close_committed(store: Store) -> None:
    """Expire each waiver whose notes have been committed, so that it does not apply to a later commit."""
    for operation, is_waiting in _pending(store):
        if not is_waiting:
            record(store, replace(operation, pending={}))


def _pending(store: Store) -> list[tuple[Operation, bool]]:
    """Return the operations with an open waiver, each with whether it is still waiting for a commit."""
    waiting = [op for op in operations(store) if op.state is not State.UNDONE and op.waiver and op.pending]
    repo = store.workspace.usable_repo
    if not waiting or repo is None or repo.head is None:
        return []
    now = {path: entry.blob for path, entry in repo.entries(repo.head, store.workspace.layout.scope).items()}
    return [(op, any(now.get(path, "") == blob for path, blob in op.pending.items())) for op in waiting]


def waiver_flag(store: Store) -> Path:
    """Return the path of the flag file that exists while a waiver may be waiting for a commit.

    When the file is absent, the commit-msg hook can skip starting Python.
    """
    repo = store.workspace.require_repo("A commit")
    return repo.git_dir / f"guardian-pending-{store.path.stem}"


def _file(store: Store, operation: Operation) -> Path:
    return store.path / "operations" / f"{operation.number}.json"


def _read(file: Path) -> Operation:
    try:
        fields = json.loads(file.read_bytes())
        staged = {path: entry and Staged(*entry) for path, entry in fields["staged_before"].items()}
        kinds = {"state": State(fields["state"]), "actor": Actor(fields.get("actor", Actor.COMMAND))}
        return Operation(**fields | kinds | {"waiver": _waiver(fields["waiver"]), "staged_before": staged})
    except (ValueError, KeyError, TypeError, AttributeError):
        raise GuardianError(
            f"The record {file} is damaged.", "Remove it. Its snapshots stay usable."
        ) from None


def _waiver(stored: Mapping[str, Any]) -> Waiver:
    """Parse a stored waiver. Releases before 0.3 stored `lines` by path, with no versions."""
    removals = [
        {"path": path, "lines": lines, "versions": ()} for path, lines in stored.get("lines", {}).items()
    ]
    return Waiver(
        tuple(
            Removal(one["path"], frozenset(one["lines"]), frozenset(one["versions"]))
            for one in stored.get("removals", removals)
        ),
        frozenset(stored["findings"]),
    )


def unfinished_notice(workspace: Workspace) -> Iterator[str]:
    """Yield a notice if the last operation on this memory was interrupted."""
    if operation := unfinished(store_of(workspace)):
        undo = workspace.command("undo")
        yield f"'{operation.summary}' did not finish. Run it again to finish it, or `{undo}` to take it back."
