"""Find the earlier states to compare memory on disk with, to detect lost text."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial

from memory_guardian.analysis.damage import find_losses
from memory_guardian.git import history
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.tree import History, Tree
from memory_guardian.store import journal, records
from memory_guardian.store.records import OpenLosses
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace.workspace import Workspace

#: How many states with unresolved losses `check` tracks. `recover` still lists older ones.
_MOST_OPEN = 20


def with_baselines(workspace: Workspace, memory: Memory) -> Memory:
    """Return the memory with baselines: HEAD or the last snapshot, and the state before each open loss."""
    still_open = records.read(store_of(workspace), OpenLosses).paths
    return replace(
        memory, baselines=(*_baselines(workspace, memory), *_before(workspace, memory, still_open))
    )


def keep_open(
    workspace: Workspace, memory: Memory, found: Iterable[Finding], changed: Collection[str]
) -> None:
    """Record the losses among these findings, so that `check` reports them until recovered or accepted.

    An earlier loss in a `changed` note is checked again, and dropped if it is resolved.
    """
    store, lost = store_of(workspace), dict[str, list[str]]()
    for finding in (finding for finding in found if finding.since):
        lost.setdefault(finding.since, []).append(finding.path)
    if not lost and not _touching(records.read(store, OpenLosses).paths, changed):
        return
    with store.locked():
        known = records.read(store, OpenLosses).paths
        touched = _touching(known, changed)
        still = {state: own for state, own in known.items() if state not in touched}
        for one in _before(workspace, memory, touched):
            still[one.rev] = [loss.note.path for loss in find_losses(one, memory)]
        paths = {state: sorted({*still.get(state, ()), *lost.get(state, ())}) for state in (*known, *lost)}
        latest = [(state, own) for state, own in paths.items() if own][-_MOST_OPEN:]
        records.write(store, OpenLosses(dict(latest)))


def _touching(losses: Mapping[str, list[str]], changed: Collection[str]) -> dict[str, list[str]]:
    return {state: paths for state, paths in losses.items() if any(path in changed for path in paths)}


def _before(workspace: Workspace, memory: Memory, losses: Mapping[str, list[str]]) -> list[Baseline]:
    """Return a baseline for each state in `losses`.

    Each is today's memory with only the damaged notes reverted, so that nothing else counts as changed.
    """
    store, repo = store_of(workspace), workspace.usable_repo
    found = []
    for state, paths in losses.items():
        if store.find(state):
            files = store.texts(state)
        elif repo and (commit := repo.commit_of(state)) and history.has_been_at(repo, commit):
            files = dict(workspace.at_commit(commit).tree.files)
        else:
            continue  # pruned, or on another branch
        earlier = memory.with_files((path, files[path]) for path in paths if path in files)
        found.append(Baseline(earlier, state, journal.accepted(store)))
    return found


def _baselines(workspace: Workspace, memory: Memory) -> tuple[Baseline, ...]:
    """Return HEAD as the baseline or, for memory that is not in git, the last snapshot."""
    repo, store = workspace.usable_repo, store_of(workspace)
    head = workspace.at_commit(repo.head) if repo and repo.head else None
    if repo and head and head.notes:
        if not head.documents.keys() <= memory.documents.keys():  # a sparse checkout has lost nothing
            head = head.with_files((path, None) for path in workspace.trees.out_of_sight.sparse)
        return (Baseline(head, "HEAD", journal.awaiting_commit(store)),)
    if repo and not memory.notes and (commit := _deleting_commit(workspace)):
        parent, day = commit.parents[0], commit.authored.date()
        return (Baseline(workspace.at_commit(parent), parent[:12], journal.accepted(store), deleted_on=day),)
    if workspace.git_trouble or journal.unfinished(store):
        return ()
    past, accepted = History(versions=partial(journal.versions, store)), journal.accepted(store)
    states = (workspace.memory(Tree(files, history=past)) for files in journal.states_to_compare(store))
    return tuple(Baseline(state, "", accepted) for state in states)


def _deleting_commit(workspace: Workspace) -> history.Commit | None:
    """For memory that is empty now, return the last commit that touched it, unless the loss was allowed."""
    repo = workspace.require_repo("Reading history")
    latest = history.commits(repo, ["HEAD"], workspace.layout.places, "-1") if repo.head else []
    return next((commit for commit in latest if commit.parents and not commit.allows), None)
