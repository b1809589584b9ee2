"""Describe a staged or existing commit as a change to judge, with its baselines and waivers."""

from collections.abc import Sequence
from dataclasses import replace

from memory_guardian.changes import commit_context
from memory_guardian.changes.judge import Transition, between, new_findings, removed_between
from memory_guardian.git import history
from memory_guardian.memory.memory import Baseline
from memory_guardian.memory.waiver import Removal, Waiver, joined
from memory_guardian.rules import RULES
from memory_guardian.store import journal
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace.workspace import Workspace


def staged_change(workspace: Workspace, base: str | None = None) -> Transition:
    """Return the staged change, compared with HEAD or `base`, and with each side of a merge."""
    repo = workspace.require_repo("--staged")
    head, merged = repo.head, commit_context.merged_commits(repo)
    bases = [(head, "HEAD")]
    if head and base:
        bases = [_since(workspace, base, head)]
    elif head and commit_context.is_amending():
        bases.insert(0, (next(iter(repo.parents(head)), None), "HEAD~1"))
    baselines = [Baseline(workspace.at_commit(commit), name) for commit, name in bases]
    if head:
        baselines[-1:] = _sides(workspace, baselines[-1], head, merged)
    # The trailers of the commits that this one merges or replaces still apply.
    tips = [tip for tip in (head, *merged) if tip and tip != bases[0][0]]
    confirmed = journal.awaiting_commit(store_of(workspace))
    waiver = joined([confirmed, _being_reverted(workspace), allowed_in(workspace, bases[0][0], tips)])
    removed = [d.path for d in repo.staged_differences if d.new is None and is_markdown(d.path)]
    return Transition(workspace.staged(), tuple(baselines), waiver, removed)


def committed_change(workspace: Workspace, rev: str, base: str | None = None) -> Transition:
    """Return a commit's change, compared with its parents or with `base`."""
    repo = workspace.require_repo("--rev")
    commit = repo.require_commit(rev)
    first, *merged = repo.parents(commit) or [""]
    start, name = _since(workspace, base, commit) if base else (first or None, first[:12])
    baselines = _sides(workspace, Baseline(workspace.at_commit(start), name), first, () if base else merged)
    return Transition(workspace.at_commit(commit), tuple(baselines), allowed_in(workspace, start, [commit]))


def disk_change(workspace: Workspace, base: str) -> Transition:
    """Return the change from the merge base of HEAD and `base` to memory on disk."""
    head = workspace.require_repo("--base").require_commit("HEAD")
    start, name = _since(workspace, base, head)
    waiver = joined([journal.awaiting_commit(store_of(workspace)), allowed_in(workspace, start, [head])])
    return Transition(workspace.on_disk(), (Baseline(workspace.at_commit(start), name),), waiver)


def _since(workspace: Workspace, base: str, tip: str) -> tuple[str | None, str]:
    """Return the merge base and its short name. Text added to `base` since then must not count as lost."""
    repo = workspace.require_repo("--base")
    commit = repo.require_commit(base)
    start = repo.merge_base(commit, tip) or commit
    return start, start[:12]


def _sides(workspace: Workspace, ours: Baseline, head: str, merged: Sequence[str]) -> list[Baseline]:
    """Return a baseline for our side and for each other side of a merge.

    From another side, only text written since the merge base can count as lost.
    """
    sides = []
    for other in merged:
        theirs = workspace.at_commit(other)
        parted = workspace.at_commit(workspace.require_repo("A merge").merge_base(head, other))
        changed = theirs.differs_from(parted)
        older = frozenset().union(*(parted.documents[p].plain_set for p in changed if p in parted.documents))
        untouched = [(path, None) for path in theirs.documents if path not in changed]
        waiver = Waiver(tuple(Removal(path, older) for path in changed))
        sides.append(Baseline(theirs.with_files(untouched), "", waiver, parted))
        ours = replace(ours, parted=parted)
    return [ours, *sides]


def allowed_in(workspace: Workspace, start: str | None, tips: Sequence[str]) -> Waiver:
    """Return a waiver for the reverts, and the commits with a Guardian-Allow trailer, after `start`."""
    if not tips:
        return Waiver()
    repo, found = workspace.require_repo("Reading history"), []
    revisions = [*tips, *([f"^{start}"] if start else [])]
    marked = ("--full-history", "-i", f"--grep={history.TRAILER}:", f"--grep={history.REVERT}")
    for commit in history.commits(repo, revisions, [""], *marked):
        before, after = workspace.at_commit(next(iter(commit.parents), None)), workspace.at_commit(commit.id)
        removed = removed_between(before, after) if "lost-content" in commit.allows else Waiver()
        allowed = [RULES[name] for name in commit.allows if name in RULES]
        brought = new_findings(replace(between(before, after), waiver=removed), allowed, quick=True)
        found.append(replace(removed, findings=frozenset(finding.fingerprint for finding in brought)))
    return joined(found)


def _being_reverted(workspace: Workspace) -> Waiver:
    """Return a waiver for the lines that a `git revert` in progress is meant to remove."""
    repo = workspace.require_repo("A commit")
    commit = repo.commit_of("REVERT_HEAD") if repo.unfinished_action == "revert" else None
    parents = repo.parents(commit) if commit else []
    return (
        removed_between(workspace.at_commit(commit), workspace.at_commit(parents[0])) if parents else Waiver()
    )
