"""Plan `undo`: the last operation backwards. Run again, it goes one operation further back."""

from collections.abc import Mapping
from dataclasses import dataclass

from memory_guardian.model.errors import GuardianError
from memory_guardian.model.plan import Change, Plan
from memory_guardian.model.reversal import reversal
from memory_guardian.model.tree import File
from memory_guardian.storage import disk, journal, staging
from memory_guardian.storage.journal import Operation
from memory_guardian.storage.repo import Repo
from memory_guardian.storage.snapshots import store_of
from memory_guardian.storage.staging import Staged
from memory_guardian.storage.workspace import Workspace


@dataclass(frozen=True)
class Undo:
    plan: Plan
    operation: Operation
    #: The entries to put back into git's index.
    index: dict[str, Staged | None]


def plan_undo(workspace: Workspace) -> Undo:
    store, repo = store_of(workspace), workspace.repo
    standing = [op for op in journal.operations(store) if op.state != "undone" and op.undoes is None]
    if not standing:
        raise GuardianError(
            "There is nothing to undo.", "`guardian snapshot list` shows the states that were saved."
        )
    operation = standing[-1]
    before, after = store.files(operation.before), store.files(operation.after)
    changes = []
    for path in reversed(operation.paths):
        try:
            changes.append(
                reversal(
                    Change(path, before.get(path), after.get(path)), disk.read_exact(workspace.root / path)
                )
            )
        except GuardianError as error:
            way_out = f"guardian recover --to {operation.before[:12]}"
            hint = f"Nothing was changed. To go back anyway, with that writing saved in a snapshot: {way_out}"
            raise GuardianError(error.cause, hint) from None
    remarks = [
        f"Later writing to {path} is in {copy}" for path, copy in journal.late_writes(store, operation)
    ]
    index: dict[str, Staged | None] = {}
    if repo:
        now = staging.read_index(repo, workspace.scope)
        wanted = _added_since(repo, operation, after) | dict(operation.staged_before)
        index = {path: entry for path, entry in wanted.items() if now.get(path) != entry}
        remarks += ["What was staged before is staged again."] if index else []
    private = (workspace.layout.credentials_file,)
    plan = Plan(
        f"Undo '{operation.summary}'", tuple(filter(None, changes)), private=private, remarks=tuple(remarks)
    )
    return Undo(plan, operation, index)


def _added_since(repo: Repo, operation: Operation, after: Mapping[str, File]) -> dict[str, Staged | None]:
    """Results that the user has staged, with HEAD's entries. Left staged, they would still be committed."""
    return {
        difference.path: difference.old and Staged(difference.old.mode, difference.old.blob)
        for difference in repo.staged_differences
        if difference.path in operation.paths
        and (difference.new and difference.new.blob)
        == (after[difference.path].blob if difference.path in after else None)
    }
