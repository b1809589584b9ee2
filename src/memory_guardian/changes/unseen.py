"""Find the changes since a guard last checked memory, excluding those made by Guardian or git commands."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

from memory_guardian.changes.commits import allowed_in
from memory_guardian.changes.judge import Transition, between, new_findings, removed_between
from memory_guardian.changes.past import only_grew
from memory_guardian.git import history
from memory_guardian.git.paths import holds
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.tree import File, History, same_bytes
from memory_guardian.memory.waiver import Waiver, joined
from memory_guardian.rules import DAMAGE
from memory_guardian.store import journal
from memory_guardian.store.records import LastLook
from memory_guardian.store.snapshots import Store
from memory_guardian.workspace.workspace import Workspace

#: If a guard has missed more steps than this, the oldest ones are judged as a single step.
_MOST_STEPS = 10
_BRINGS_COMMITS = ("pull", "merge")


@dataclass(frozen=True)
class _HeadMoves:
    """The changes that are explained by HEAD having moved."""

    waiver: Waiver = field(default_factory=Waiver)
    #: The notes changed by local commits, and by commits from a pull or a merge.
    committed: frozenset[str] = frozenset()
    pulled: frozenset[str] = frozenset()


def unseen_change(store: Store, now: Memory, last: LastLook) -> Transition:
    """Return the change since the last check. Each step's baseline is today's memory with it reverted."""
    workspace, repo = store.workspace, store.workspace.usable_repo
    steps = _steps(store, last)
    is_in_git = bool(steps and repo and last.head and repo.head and repo.commit_of(last.head))
    moves = _head_moves(workspace, last) if is_in_git else _HeadMoves()
    past = now.tree.history if repo else History(versions=partial(journal.versions, store))
    baselines = []
    for state, before, after in steps:
        changed = {path for path in {*before, *after} if not same_bytes(before.get(path), after.get(path))}
        changed -= workspace.trees.out_of_sight.sparse
        if is_in_git:
            shrunk = {p for p in changed - moves.committed - moves.pulled if _has_shrunk(p, before, after)}
            changed -= _written_by_git(workspace, {path: before[path] for path in shrunk}, now)
        if changed:
            earlier = now.with_files((path, before.get(path)) for path in changed)
            baselines.append(
                Baseline(earlier.at(replace(earlier.tree, history=past, commit=last.head)), state)
            )
    waiver = joined([Waiver(journal.accepted(store).removals), moves.waiver]) if baselines else Waiver()
    return Transition(now, tuple(baselines), waiver, pulled=moves.pulled)


def _steps(store: Store, last: LastLook) -> list[tuple[str, Mapping[str, File], Mapping[str, File]]]:
    """Return the unchecked steps, oldest first, as (name of the earlier state, files before, files after)."""
    workspace, repo, states = store.workspace, store.workspace.usable_repo, journal.past_states(store)
    # On its first run, a guard starts from the previous snapshot or, if there is none, from HEAD.
    start = sum(state.number <= last.snapshot for state in states) - 1 if last.snapshot else len(states) - 2
    new = states[max(0, start) :]
    pairs = list(pairwise([*new[:-_MOST_STEPS][:1], *new[-_MOST_STEPS:]]))
    if not last.snapshot and not pairs and repo and repo.head:
        return [(repo.head[:12], workspace.at_commit(repo.head).tree.files, store.texts(states[-1].id))]
    own = {(operation.before, operation.after) for operation in journal.operations(store)}
    return [(a.short, store.texts(a.id), store.texts(b.id)) for a, b in pairs if (a.id, b.id) not in own]


def _head_moves(workspace: Workspace, last: LastLook) -> _HeadMoves:
    """Return the changes explained by the moves of HEAD since the last check.

    A commit's losses are waived only if it declares them. Those of a checkout, reset, rebase or revert always
    count as intended.
    """
    repo = workspace.require_repo("Reading history")
    if repo.head is None or repo.head == last.head:
        return _HeadMoves()
    likeliest = "commit" if repo.branch and repo.branch == last.branch else "checkout"
    waivers, committed, pulled = [], set[str](), set[str]()
    for old, new, command in history.head_moves(repo, last.head) or [(last.head, repo.head, likeliest)]:
        before, after = workspace.at_commit(old), workspace.at_commit(new)
        if command == "commit" or command in _BRINGS_COMMITS:
            (committed if command == "commit" else pulled).update(after.differs_from(before))
            waivers.append(allowed_in(workspace, old, [new]))
        else:
            brought = new_findings(between(before, after), DAMAGE, quick=True)
            fingerprints = frozenset(f.fingerprint for f in brought if f.rule != "lost-content")
            waivers.append(replace(removed_between(before, after), findings=fingerprints))
    return _HeadMoves(joined(waivers), frozenset(committed), frozenset(pulled))


def _has_shrunk(path: str, before: Mapping[str, File], after: Mapping[str, File]) -> bool:
    return path in before and not only_grew(before[path], after.get(path))


def _written_by_git(workspace: Workspace, earlier: Mapping[str, File], now: Memory) -> set[str]:
    """Return the paths where `git stash`, `reset`, `restore` or the like replaced these earlier files.

    Git records the size, time and inode of each file that it writes, and any other writer changes them.
    """
    if not earlier:
        return set()
    repo, files = workspace.require_repo("Reading history"), now.tree.files
    rows = repo.git.fields("diff-files", "--name-only", "-z", "--", *repo.specs(workspace.layout.scope))
    # Git knows nothing of the text behind a link.
    earlier = {path: file for path, file in earlier.items() if not (workspace.root / path).is_symlink()}
    untouched = {
        path
        for path in repo.listed(workspace.layout.scope)
        if path in earlier and repo.full(path) not in rows
    }
    # `git add` also records size, time and inode, so a staged version counts only if git had it before.
    staged = set() if repo.unfinished_action else {difference.path for difference in repo.staged_differences}
    known = history.known_versions(repo, {path: files[path] for path in untouched & staged & files.keys()})
    stashed = {
        path
        for path, file in earlier.items()
        if path not in files
        and holds(repo, path, repo.git.blob_name(f"refs/stash^3:{repo.full(path)}"), file)
    }
    return (untouched - staged) | known | stashed
