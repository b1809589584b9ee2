"""Plan `undo`, which reverses the last operation. Each further run goes back one more."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from memory_guardian.changes.finish import Finished, finish_exact
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.inverse import inverse
from memory_guardian.edits.plan import Change
from memory_guardian.errors import GuardianError
from memory_guardian.git import staging
from memory_guardian.git.paths import holds
from memory_guardian.git.staging import Staged
from memory_guardian.memory.tree import File, Tree
from memory_guardian.store import journal
from memory_guardian.store.journal import Actor, Operation, State
from memory_guardian.store.preconditions import require_safe
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace import disk
from memory_guardian.workspace.workspace import Workspace


def last_standing(workspace: Workspace, actor: Actor) -> Operation | None:
    """Return the newest operation that this actor may undo, or None.

    An MCP client may undo only what was done over MCP. A guard's repair can be undone only by a command, only
    while it is the newest operation, and only if nothing else is left to undo.
    """
    store = store_of(workspace)
    operations, killed = journal.operations(store), journal.unfinished(store)
    resumed = killed.undoes if killed else None  # finish an interrupted undo, and go no further
    standing = [
        op
        for op in operations
        if op.number == resumed or (op.state is not State.UNDONE and op.undoes is None)
    ]
    own = [op for op in standing if op.actor in (actor, Actor.MCP)]
    if not own and actor is Actor.COMMAND:
        own = [op for op in standing if op is operations[-1] or op.number == resumed]
    return own[-1] if own else None


def plan_undo(workspace: Workspace, operation: Operation) -> Finished:
    """Return the plan that reverses an operation, and keeps any text appended since."""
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
            hint = (
                f"Nothing was changed. To go back anyway, with the newer text saved in a snapshot: {way_out}"
            )
            raise GuardianError(error.cause, hint) from None
        if change:
            changes.append(change)
    _add_to(draft, changes)
    draft.remarks += (
        f"Text written later to {path} is in {copy}" for path, copy in journal.late_writes(store, operation)
    )
    index, stage = _index_afterwards(workspace, operation, after, changes)
    if index:
        draft.remarks.append("What was staged before is staged again.")
    plan = replace(draft.plan(f"Undo '{operation.summary}'"), stage=stage)
    if repo and repo.head and repo.head != operation.head:
        finished = finish_exact(workspace, workspace.on_disk(), plan)
    else:  # nothing was committed since the operation, so the next commit needs no waiver
        require_safe(workspace, plan)
        finished = Finished(workspace, plan)
    return replace(finished, undoes=operation, index=index)


def resume(workspace: Workspace, draft: Draft, operation: Operation) -> None:
    """Add an interrupted operation's remaining writes to the draft, or none if a note was rewritten since."""
    store = store_of(workspace)
    before, after = store.files(operation.before), store.files(operation.after)
    on_disk = {path: disk.read_exact(workspace.root / path) for path in operation.paths}
    with suppress(GuardianError):
        rest = [
            inverse(Change(path, after.get(path), before.get(path)), now) for path, now in on_disk.items()
        ]
        for change in filter(None, rest):
            draft.take_in(change.path, change.before)
            draft.set_aside(change.path, change.after, "left to do")


def _index_afterwards(
    workspace: Workspace, operation: Operation, results: Mapping[str, File], changes: Sequence[Change]
) -> tuple[dict[str, Staged | None], dict[str, File | None]]:
    """Return the git index entries to restore, and the files to stage again.

    An entry is restored only if it still holds exactly what the operation wrote. An entry with later edits
    gets the result of the undo, which keeps those edits, or else is left alone.
    """
    repo = workspace.repo
    if repo is None:
        return {}, {}
    now = staging.read_index(repo, workspace.layout.scope)
    # If the user has staged the operation's results, reset them to HEAD, or they would still be committed.
    added = {d.path: d.old and Staged(*d.old) for d in repo.staged_differences if d.path in operation.paths}
    by_path, index, stage = {change.path: change for change in changes}, {}, {}
    for path, earlier in (added | dict(operation.staged_before)).items():
        blob, change = now[path].blob if path in now else "", by_path.get(path)
        if now.get(path) == earlier or (
            path not in operation.staged_before and blob == operation.blobs_before.get(path)
        ):
            continue
        if holds(repo, path, blob, results.get(path)):
            index[path] = earlier
        elif change and holds(repo, path, blob, change.before):
            stage[path] = change.after
    return index, stage


def _add_to(draft: Draft, changes: Sequence[Change]) -> None:
    """Add the changes to the draft, treating a deletion and a creation of the same bytes as a move."""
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
