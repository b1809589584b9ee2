"""Memory on the disk, with the earlier states that it may have lost text from."""

from dataclasses import replace
from functools import partial

from memory_guardian.git import history
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.tree import History, Tree
from memory_guardian.store import journal
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace.workspace import Workspace


def with_baselines(workspace: Workspace, memory: Memory) -> Memory:
    """The memory, set against HEAD or, where git does not hold it, against its last snapshot."""
    return replace(memory, baselines=_baselines(workspace, memory))


def _baselines(workspace: Workspace, memory: Memory) -> tuple[Baseline, ...]:
    """HEAD or, for memory that git does not hold, the last snapshot."""
    repo, store = workspace.usable_repo, store_of(workspace)
    head = workspace.at_commit(repo.head) if repo and repo.head else None
    if repo and head and head.notes:
        if not head.documents.keys() <= memory.documents.keys():  # a sparse checkout has lost nothing
            head = head.with_files((path, None) for path in workspace.out_of_sight.sparse)
        return (Baseline(head, "HEAD", journal.awaiting_commit(store).lines),)
    if repo and not memory.notes and (commit := _last_with_notes(workspace)):
        return (Baseline(workspace.at_commit(commit), commit[:12]),)
    if workspace.git_trouble or journal.unfinished(store):
        return ()
    past, accepted = History(versions=partial(journal.versions, store)), journal.accepted(store).lines
    states = (workspace.memory(Tree(files, history=past)) for files in journal.states_to_compare(store))
    return tuple(Baseline(state, "", accepted) for state in states)


def _last_with_notes(workspace: Workspace) -> str:
    """For memory that is empty now: the commit before the last one that touched it, unless that
    was allowed.
    """
    repo = workspace.require_repo("Reading history")
    latest = history.commits(repo, ["HEAD"], workspace.layout.places, "-1") if repo.head else []
    return next((commit.parents[0] for commit in latest if commit.parents and not commit.allows), "")
