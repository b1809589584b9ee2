"""Memory's past as a list of steps, newest first: uncommitted work, commits and snapshots alike."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from itertools import pairwise

from memory_guardian.errors import GuardianError
from memory_guardian.git import history, staging
from memory_guardian.git.repo import SUBMODULE, Entry
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.tree import File, Tree, same_bytes
from memory_guardian.store import journal
from memory_guardian.store.snapshots import Snapshot, store_of
from memory_guardian.text.paths import is_markdown
from memory_guardian.text.secrets import mask
from memory_guardian.workspace.workspace import Workspace

UNCOMMITTED = "uncommitted"


@dataclass(frozen=True)
class Step:
    rev: str
    date: date
    subject: str
    #: The state before it, as `recover --to` takes it.
    previous: str
    #: Only the notes that differ, as they were and as they became.
    before: Mapping[str, File]
    after: Mapping[str, File]
    #: All of memory after the step. It is read only when the notes that differ do not explain a loss.
    whole: Callable[[], Tree]
    allows_loss: bool = False
    #: For a merge: whether this line of this note was already dropped on the other side.
    dropped_earlier: Callable[[str], frozenset[str]] = field(default=lambda _: frozenset())


def steps_of(workspace: Workspace, now: Memory, since: str | None) -> list[Step]:
    repo, store = workspace.repo, store_of(workspace)
    snapshots = journal.past_states(store)
    first = store.find(since) if since else None
    if first:
        later = [snapshot for snapshot in snapshots if snapshot.number >= first.number]
        return list(_between_snapshots(workspace, now, later, beside_git=False))
    if repo is None and since:
        raise GuardianError(f"'{since}' is not a snapshot.", "`guardian snapshot list` shows them.")
    if repo is None or (repo.head is None and not since):
        return list(_between_snapshots(workspace, now, snapshots, beside_git=False))
    start = repo.require_commit(since) if since else None
    if start:
        made = int(repo.git.text("log", "-1", "--no-show-signature", "--format=%ct", start, "--"))
        older = sum(snapshot.taken.timestamp() < made for snapshot in snapshots)
        snapshots = snapshots[max(0, older - 1) :]
    return [
        *_uncommitted(workspace, now),
        *_between_snapshots(workspace, now, snapshots, beside_git=True),
        *_committed(workspace, ["HEAD", *([f"^{start}"] if start else [])]),
    ]


def _uncommitted(workspace: Workspace, now: Memory) -> Iterator[Step]:
    repo = workspace.require_repo("Reading history")
    sparse = [(path, None) for path in staging.left_out_by_sparse_checkout(repo, workspace.scope, now.notes)]
    head, staged = workspace.at_commit(repo.head).with_files(sparse), workspace.staged().with_files(sparse)
    only_staged = {
        path: staged.tree.files[path] for path in staged.differs_from(head) if path in staged.notes
    }
    for subject, files in (("not committed yet", head.tree.files), ("staged, then overwritten", only_staged)):
        before, after = _differing(files, now.tree.files)
        yield Step(UNCOMMITTED, workspace.today, subject, repo.head or "", before, after, lambda: now.tree)


def _committed(workspace: Workspace, revisions: list[str]) -> Iterator[Step]:
    repo = workspace.require_repo("Reading history")

    def files(entries: Iterator[tuple[str, Entry | None]]) -> dict[str, File]:
        notes = (
            (p, e)
            for p, e in entries
            if e and e.mode != SUBMODULE and is_markdown(p) and workspace.layout.watches(p)
        )
        return {path: workspace.file_in_git(path, entry) for path, entry in notes}

    def tree_of(commit: str) -> Tree:
        return workspace.at_commit(commit).tree

    # With -m, a merge is listed once for each parent that it differs from.
    found = history.commits(repo, revisions, workspace.scope, "--full-history", "--topo-order", "-m")
    for commit in found:
        before = files((d.source or d.path, d.old) for d in commit.differences)
        after = files((d.path, d.new) for d in commit.differences)
        parent = next(iter(commit.parents), "")
        if len(commit.parents) > 1 and before:
            path, file = next(iter(before.items()))
            holds = (p for p in commit.parents if repo.git.blob_name(f"{p}:{repo.full(path)}") == file.blob)
            parent = next(holds, parent)
        yield Step(
            commit.id,
            commit.authored.date(),
            mask(commit.subject),
            parent,
            before,
            after,
            partial(tree_of, commit.id),
            "lost-content" in commit.allows,
            partial(_dropped_on_other_side, workspace, commit.parents, parent),
        )


def _dropped_on_other_side(
    workspace: Workspace, parents: tuple[str, ...], parent: str, path: str
) -> frozenset[str]:
    """Such lines are the loss of that side's own commit, and not of the merge."""
    repo = workspace.require_repo("Reading history")

    def plain_set(commit: str | None) -> frozenset[str]:
        entry = repo.entries(commit, [path]).get(path) if commit else None
        return (
            workspace.memory(Tree({})).note_of(path, workspace.file_in_git(path, entry)).plain_set
            if entry
            else frozenset()
        )

    return frozenset().union(
        *(plain_set(repo.merge_base(parent, o)) - plain_set(o) for o in parents if o != parent)
    )


def _between_snapshots(
    workspace: Workspace, now: Memory, snapshots: list[Snapshot], *, beside_git: bool
) -> Iterator[Step]:
    store, repo = store_of(workspace), workspace.repo
    operations = {operation.before: operation for operation in journal.operations(store)}
    states = [(snapshot, store.files(snapshot.id)) for snapshot in snapshots]
    for (earlier, old), (later, new) in reversed(list(pairwise([*states, (None, dict(now.tree.files))]))):
        if earlier is None or (
            later and earlier.id in operations and operations[earlier.id].after == later.id
        ):
            continue  # what an operation did, the user confirmed
        before, after = _differing(old, new)
        if repo and beside_git and before:
            # A version that git holds is judged in git's history. Here it may only be another branch's.
            committed = history.known_versions(repo, before)
            before = {path: file for path, file in before.items() if path not in committed}
        when = later.taken.date() if later else workspace.today
        subject = f"after snapshot {earlier.short}"
        yield Step(
            later.id if later else UNCOMMITTED, when, subject, earlier.id, before, after, partial(Tree, new)
        )


def _differing(old: Mapping[str, File], new: Mapping[str, File]) -> tuple[dict[str, File], dict[str, File]]:
    paths = [
        path for path in {*old, *new} if is_markdown(path) and not same_bytes(old.get(path), new.get(path))
    ]
    return {path: old[path] for path in paths if path in old}, {
        path: new[path] for path in paths if path in new
    }
