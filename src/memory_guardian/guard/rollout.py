"""Move the oldest dated records out of a file that the host would truncate. This is part of `--mend`."""

from collections.abc import Iterable
from contextlib import suppress

from memory_guardian.analysis.caps import cut_paths
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.staying import Rank
from memory_guardian.edits.under_cap import bring_under_cap
from memory_guardian.errors import UnprotectedMoveError
from memory_guardian.guard import objections
from memory_guardian.memory.memory import Memory
from memory_guardian.rules import RULES, run
from memory_guardian.store.preconditions import obstacle
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace.workspace import Workspace

_ACTOR = "rollout"


def cut_files(memory: Memory) -> list[str]:
    """Return the paths of the files that the host truncates, unless the settings silence that finding."""
    has_cut = cut_paths(memory) and not memory.layout.is_hosts_own
    found = run(memory, [RULES["not-loaded"]], with_a_fix=True) if has_cut else ()
    return [finding.path for finding in found if finding.fixable and finding.line]


def roll_out(workspace: Workspace, draft: Draft, paths: Iterable[str]) -> list[str]:
    """Move dated records out of these files, and return the paths of those that got shorter.

    A file is skipped if someone has restored it to exactly what it was before an earlier rollout.
    """
    store, rolled = store_of(workspace), []
    for path in paths:
        before, trial = draft.note(path), draft.copy()
        if any(
            (one.actor, one.before) == (_ACTOR, objections.digest_of(path, before))
            for one in objections.standing(store)
        ):
            continue
        with suppress(UnprotectedMoveError):
            bring_under_cap(trial, path, Rank.RECORD)
            changed = trial.changed_since(draft)
            if changed and not any(
                obstacle(workspace, one.path) or one.path in draft.held for one in changed
            ):
                draft.adopt(trial)
                rolled.append(path)
    return rolled


def record_rollout(workspace: Workspace, draft: Draft, paths: Iterable[str]) -> None:
    """Record each file's digest from before the rollout. Call it once the rollout is written."""
    for path in paths:
        objection = objections.objection_to(_ACTOR, path, draft.start.documents[path], None, None)
        objections.remember(store_of(workspace), objection)
