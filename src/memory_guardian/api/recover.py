"""`recover`, `reindex` and `undo`: find what was lost, and propose how to bring it back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory_guardian.api.places import (
    everywhere_if_home,
    memories_at,
    memories_here_and_everywhere,
    memories_holding,
    that_know,
)
from memory_guardian.api.proposals import Proposal, propose
from memory_guardian.changes.finish import Finished, finish, finish_exact
from memory_guardian.changes.past import Progress
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.index import reindex
from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.recovery.events import Search
from memory_guardian.recovery.lost import draft_accept, draft_lost
from memory_guardian.recovery.restore import plan_restore
from memory_guardian.recovery.scan import Scan, scan
from memory_guardian.recovery.undo import last_standing, plan_undo
from memory_guardian.store.journal import Actor
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Scanned:
    """The result of scanning one memory's history for losses."""

    workspace: Workspace
    now: Memory
    #: The paths that were asked about. Empty means the whole memory.
    paths: tuple[str, ...]
    scan: Scan


def find_lost(
    place: Place,
    typed: Sequence[str] = (),
    since: str | None = None,
    only: str | None = None,
    progress: Progress = iter,
) -> list[Scanned]:
    """Return what each memory at a place has lost, in the typed paths or anywhere."""
    found, chosen = [], memories_holding(place, typed)
    for workspace, paths in that_know(chosen, since or only):
        now = workspace.on_disk()
        found.append(
            Scanned(workspace, now, tuple(paths), scan(workspace, now, Search(paths, since, only), progress))
        )
    return found


def as_one(found: Sequence[Scanned]) -> Scan:
    """Combine the scans of several memories. `last_good` comes from the first memory with missing text."""
    scans = [one.scan for one in found]
    damaged = (scan for scan in scans if any(event.still_missing for event in scan.events))
    events = [
        replace(
            event, path=one.workspace.shown(event.path), current_path=one.workspace.shown(event.current_path)
        )
        for one in found
        for event in one.scan.events
    ]
    first = next(damaged, scans[0])
    return Scan(
        last_good=first.last_good,
        sets_aside=first.sets_aside,
        events=tuple(sorted(events, key=lambda event: event.date, reverse=True) if scans[1:] else events),
        stranded=tuple(name for scan in scans for name in scan.stranded),
        steps=sum(scan.steps for scan in scans),
        allowed=sum(scan.allowed for scan in scans),
        routine=sum(scan.routine for scan in scans),
        notices=tuple(dict.fromkeys(notice for scan in scans for notice in scan.notices)),
    )


def propose_lost(found: Sequence[Scanned], *, commit: bool = False) -> Proposal:
    """Propose to merge back all the text that is still missing."""
    return propose(map(_bringing_back, found), commit=commit)


def _bringing_back(one: Scanned) -> Finished:
    """Return the plan that restores one memory's lost text.

    If the damage is already staged, the repair is staged too. Otherwise the next commit would still have it.
    """
    finished = finish(one.workspace, draft_lost(one.workspace, one.now, one.scan), "Bring back lost text")
    repo = one.workspace.repo
    staged = {difference.path for difference in repo.staged_differences} if repo else set()
    stage = {path: file for path, file in finished.plan.results if path in staged}
    return replace(finished, plan=replace(finished.plan, stage=stage))


def propose_accepting(found: Sequence[Scanned]) -> Proposal:
    """Propose to record all the text that is still missing as intentionally removed."""
    return propose(
        finish(one.workspace, draft_accept(one.now, one.scan), "Accept these losses") for one in found
    )


def propose_restore(
    place: Place, rev: str, typed: Sequence[str] = (), *, mend_index: bool = True, commit: bool = False
) -> Proposal:
    """Propose to restore the `typed` paths, or all of memory, to their state at `rev`."""
    chosen = memories_holding(place, typed, rev)
    if not any(paths for _, paths in chosen):
        first, *others = that_know(chosen, rev)
        # A commit also restores the other memories that it contains. A snapshot or a date restores only the
        # first.
        chosen = [first, *(pair for pair in others if _has_notes_at(pair[0], rev))]
    parts = (
        finish_exact(
            workspace, workspace.on_disk(), plan_restore(workspace, rev, paths, mend_index=mend_index)
        )
        for workspace, paths in chosen
    )
    return propose(parts, commit=commit)


def _has_notes_at(workspace: Workspace, rev: str) -> bool:
    commit = workspace.usable_repo and workspace.usable_repo.commit_of(rev)
    return bool(commit and workspace.at_commit(commit).notes)


def propose_reindex(place: Place, *, commit: bool = False) -> Proposal:
    """Propose to bring the index of each memory at a place up to date."""
    parts = []
    for workspace in memories_at(place):
        draft = Draft(workspace.on_disk())
        if workspace.layout.index:
            reindex(draft)
        else:
            draft.remarks.append(
                f"The {workspace.layout.name} layout has no index. Set paths.index to keep one."
            )
        parts.append(finish(workspace, draft, "Rebuild the index"))
    return propose(parts, commit=commit)


def propose_undo(place: Place, actor: Actor = Actor.COMMAND) -> Proposal:
    """Propose to undo the last command, in every memory at this place that it changed."""
    memories = memories_at(everywhere_if_home(place))
    standing = {
        workspace: operation for workspace in memories if (operation := last_standing(workspace, actor))
    }
    if not standing:
        listing = memories[0].command("snapshot", "list")
        raise GuardianError("There is nothing to undo.", f"`{listing}` shows the states that were saved.")
    latest = max(operation.confirmed for operation in standing.values())
    if any(op.confirmed == latest and one.layout.forgotten_file in op.paths for one, op in standing.items()):
        # `forget --all` may also have changed memories outside this place.
        memories = memories_here_and_everywhere(replace(place, is_everywhere=True))
        standing = {one: operation for one in memories if (operation := last_standing(one, actor))}
    changed = [workspace for workspace, operation in standing.items() if operation.confirmed == latest]
    # Journal format 1 records no time, so its operations are undone one memory at a time.
    return propose(
        plan_undo(workspace, standing[workspace]) for workspace in (changed if latest else changed[:1])
    )
