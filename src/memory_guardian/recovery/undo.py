"""Plan `undo`: the last operation backwards. Run again, it goes one operation further back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.inverse import inverse
from memory_guardian.edits.plan import Change, Plan
from memory_guardian.errors import GuardianError
from memory_guardian.git import staging
from memory_guardian.git.repo import Repo
from memory_guardian.git.staging import Staged
from memory_guardian.memory.tree import File, Tree
from memory_guardian.store import journal
from memory_guardian.store.journal import Operation
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace import disk
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Undo:
    plan: Plan
    operation: Operation
    #: The entries to put back into git's index.
    index: dict[str, Staged | None]
    #: Whether a commit may hold what the operation did.
    was_committed: bool


def last_standing(workspace: Workspace) -> Operation | None:
    """The newest operation on this memory that has not been undone."""
    operations = reversed(journal.operations(store_of(workspace)))
    return next((op for op in operations if op.state != "undone" and op.undoes is None), None)


def plan_undo(workspace: Workspace, operation: Operation) -> Undo:
    """The plan that takes an operation back, and keeps what was appended since."""
    store, repo = store_of(workspace), workspace.repo
    before, after = store.files(operation.before), store.files(operation.after)
    on_disk = {path: disk.read_exact(workspace.root / path) for path in reversed(operation.paths)}
    draft = Draft(workspace.memory(Tree({path: file for path, file in on_disk.items() if file})))
    changes = []
    for path, current in on_disk.items():
        try:
            change = inverse(Change(path, before.get(path), after.get(path)), current)
        except GuardianError as error:
            way_out = workspace.command("recover", "--to", operation.before[:12])
            hint = f"Nothing was changed. To go back anyway, with that writing saved in a snapshot: {way_out}"
            raise GuardianError(error.cause, hint) from None
        if change:
            changes.append(change)
    _add_to(draft, changes)
    draft.remarks += (
        f"Later writing to {path} is in {copy}" for path, copy in journal.late_writes(store, operation)
    )
    index: dict[str, Staged | None] = {}
    if repo:
        now = staging.read_index(repo, workspace.scope)
        wanted = _added_since(repo, operation, after) | dict(operation.staged_before)
        index = {path: entry for path, entry in wanted.items() if now.get(path) != entry}
    if index:
        draft.remarks.append("What was staged before is staged again.")
    return Undo(
        draft.plan(f"Undo '{operation.summary}'"),
        operation,
        index,
        bool(repo and repo.head and repo.head != operation.head),
    )


def _added_since(repo: Repo, operation: Operation, after: Mapping[str, File]) -> dict[str, Staged | None]:
    """Results that the user has staged, with HEAD's entries. Left staged, they would still be committed."""
    return {
        difference.path: difference.old and Staged(difference.old.mode, difference.old.blob)
        for difference in repo.staged_differences
        if difference.path in operation.paths
        and (difference.new and difference.new.blob)
        == (after[difference.path].blob if difference.path in after else None)
    }


def _add_to(draft: Draft, changes: Sequence[Change]) -> None:
    """A file that goes from one path and comes back at another, with the same bytes, is moved."""
    going = {(c.before.data, c.before.mode): c.path for c in changes if c.before and c.after is None}
    moves = {}
    for change in changes:
        if (
            change.before is None
            and change.after
            and (source := going.pop((change.after.data, change.after.mode), None))
        ):
            moves[change.path] = source
    sources = set(moves.values())
    for change in changes:
        if change.path in moves:
            draft.move(moves[change.path], change.path)
        elif change.path not in sources:
            draft.set_aside(change.path, change.after, change.reason)
