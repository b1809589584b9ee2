"""A commit, made or about to be, as a change to judge: what it is compared with, and what it was allowed."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from memory_guardian import rules
from memory_guardian.edits.waiver import Waiver, joined
from memory_guardian.git import history
from memory_guardian.guard import commit_context
from memory_guardian.guard.transition import Transition, new_findings
from memory_guardian.memory.memory import Baseline
from memory_guardian.rules import DAMAGE, RULES
from memory_guardian.store import journal
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace.workspace import Workspace


def staged_change(workspace: Workspace, base: str | None = None) -> Transition:
    """What is about to be committed, against HEAD or `base`, and against each side of a merge."""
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
    # Commits that this one takes in, or takes the place of, bring their trailers with them.
    tips = [tip for tip in (head, *merged) if tip and tip != bases[0][0]]
    waiver = joined([journal.awaiting_commit(store_of(workspace)), _trailers(workspace, bases[0][0], tips)])
    removed = [d.path for d in repo.staged_differences if d.new is None and is_markdown(d.path)]
    return Transition(workspace.staged(), tuple(baselines), waiver, removed)


def committed_change(workspace: Workspace, rev: str, base: str | None = None) -> Transition:
    """A commit, against its parents or `base`."""
    repo = workspace.require_repo("--rev")
    commit = repo.require_commit(rev)
    first, *merged = repo.parents(commit) or [""]
    start, name = _since(workspace, base, commit) if base else (first or None, first[:12])
    baselines = _sides(workspace, Baseline(workspace.at_commit(start), name), first, () if base else merged)
    return Transition(workspace.at_commit(commit), tuple(baselines), _trailers(workspace, start, [commit]))


def disk_change(workspace: Workspace, base: str) -> Transition:
    """Memory on the disk, against where it parted from `base`."""
    head = workspace.require_repo("--base").require_commit("HEAD")
    start, name = _since(workspace, base, head)
    waiver = joined([journal.awaiting_commit(store_of(workspace)), _trailers(workspace, start, [head])])
    return Transition(workspace.on_disk(), (Baseline(workspace.at_commit(start), name),), waiver)


def allowed_by_environment() -> set[str]:
    """The rules that GUARDIAN_ALLOW names."""
    return {rules.rule_named(name).id for name in history.allowed_rules(os.environ.get("GUARDIAN_ALLOW", ""))}


def trailers_due(change: Transition) -> set[str]:
    """The rules for which someone accepted what this commit does."""
    allowed = allowed_by_environment() | change.waiver.rules
    unwaived = new_findings(
        replace(change, waiver=Waiver()), [rule for rule in DAMAGE if rule.id in allowed], quick=True
    )
    # A confirmed loss is recorded even where it is too small to have stopped the commit.
    before, after = change.baselines[0].memory.notes, change.memory.notes
    gives_up = any(path in before and path not in after for path in change.waiver.lines)
    return {finding.rule for finding in unwaived} | ({"lost-content"} if gives_up else set())


def _since(workspace: Workspace, base: str, tip: str) -> tuple[str | None, str]:
    """Where the two lines of history part, so that what the base gained since is not taken for lost."""
    repo = workspace.require_repo("--base")
    commit = repo.require_commit(base)
    start = repo.merge_base(commit, tip) or commit
    return start, start[:12]


def _sides(workspace: Workspace, ours: Baseline, head: str, merged: Sequence[str]) -> list[Baseline]:
    """Our side and each other side of a merge.

    Of theirs, only what was written since they parted can be lost here.
    """
    sides = []
    for other in merged:
        theirs = workspace.at_commit(other)
        parted = workspace.at_commit(workspace.require_repo("A merge").merge_base(head, other))
        changed = theirs.differs_from(parted)
        older = frozenset().union(*(parted.documents[p].plain_set for p in changed if p in parted.documents))
        untouched = [(path, None) for path in theirs.documents if path not in changed]
        sides.append(Baseline(theirs.with_files(untouched), "", dict.fromkeys(changed, older), parted))
        ours = replace(ours, parted=parted)
    return [ours, *sides]


def _trailers(workspace: Workspace, start: str | None, tips: Sequence[str]) -> Waiver:
    """What the commits after `start` declared with a Guardian-Allow trailer."""
    if not tips:
        return Waiver()
    repo, found = workspace.require_repo("Reading history"), []
    revisions = [*tips, *([f"^{start}"] if start else [])]
    for commit in history.commits(
        repo, revisions, [""], "--full-history", "-i", f"--grep={history.TRAILER}:"
    ):
        before, after = workspace.at_commit(next(iter(commit.parents), None)), workspace.at_commit(commit.id)
        changed = [
            path
            for path in after.differs_from(before)
            if path in before.documents and "lost-content" in commit.allows
        ]
        lines = {
            p: before.documents[p].plain_set
            - (after.documents[p].plain_set if p in after.documents else set())
            for p in changed
        }
        allowed = [RULES[name] for name in commit.allows if name in RULES]
        brought = new_findings(Transition(after, (Baseline(before, ""),), Waiver(lines)), allowed, quick=True)
        found.append(Waiver(lines, [finding.fingerprint for finding in brought]))
    return joined(found)


def add_trailers(workspace: Workspace, message: Path) -> None:
    """Record in the commit message each rule for which someone accepted what this commit does."""
    repo, store = workspace.require_repo("A commit"), store_of(workspace)
    if not journal.awaiting_commit(store):
        journal.waiver_flag(store).unlink(missing_ok=True)
    written = message.read_bytes().partition(b"------------------------ >8")[0]
    if not repo.git.run("stripspace", "--strip-comments", stdin=written).strip():
        return  # an empty message aborts the commit, and a trailer would stop it from doing so
    if not commit_context.touches_memory(workspace):
        return
    for rule in sorted(trailers_due(staged_change(workspace))):
        # Spelled out, since the user's own settings for trailers could drop it or change its form.
        options = ("--in-place", "--no-divider", "--if-exists=addIfDifferent", "--if-missing=add")
        trailer = f"--trailer={history.TRAILER}: {rule}"
        repo.git.run("-c", "trailer.separators=:", "interpret-trailers", *options, trailer, str(message))
