"""Finish a plan: apply the host's format, keep the layout, run the safety checks, and build its waiver."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from memory_guardian.analysis.damage import find_losses
from memory_guardian.analysis.fates import text_lines
from memory_guardian.changes.judge import between, losses_in, new_findings
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.host_format import conform
from memory_guardian.edits.plan import Plan, require_declared, without_plain_moves
from memory_guardian.git.staging import Staged
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.waiver import Removal, Waiver, removal_from
from memory_guardian.rules import DAMAGE
from memory_guardian.store import writing
from memory_guardian.store.journal import Actor, Operation, unfinished_notice
from memory_guardian.store.preconditions import require_safe
from memory_guardian.text import wording
from memory_guardian.workspace.recognition import keep_layout
from memory_guardian.workspace.workspace import Workspace

_OTHER_DAMAGE = tuple(rule for rule in DAMAGE if rule.id != "lost-content")


@dataclass(frozen=True)
class Finished:
    """A plan for one memory that is ready to be shown and written."""

    workspace: Workspace
    plan: Plan
    #: The damage that confirming the plan accepts, so that the next commit passes the hook.
    waiver: Waiver = field(default_factory=Waiver)
    #: The new damage that the plan causes, which must be shown before asking for confirmation.
    brought: tuple[Finding, ...] = ()
    #: For an undo: the operation that it reverses, and the entries to put back into git's index.
    undoes: Operation | None = None
    index: Mapping[str, Staged | None] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return self.plan.is_empty and not self.undoes

    def write(self, actor: Actor, confirmed: int | None = None) -> Operation:
        """Carry the plan out. Plans with the same `confirmed` time are undone together."""
        return writing.apply(
            self.workspace.reopened(),
            self.plan,
            self.waiver,
            confirmed or time.time_ns(),
            actor,
            undoes=self.undoes,
            index=self.index,
        )


def finish(workspace: Workspace, draft: Draft, summary: str, staged: Draft | None = None) -> Finished:
    """Complete a draft, and check its plan. `staged` is a draft of git's index that goes with it."""
    conform(draft)
    keep_layout(workspace, draft)
    if staged:
        conform(staged)
        require_declared(staged.plan(summary))
        draft.stage |= staged.plan(summary).results
    return finish_exact(workspace, draft.start, draft.plan(summary))


def finish_exact(workspace: Workspace, now: Memory, plan: Plan) -> Finished:
    """Check a plan without altering its bytes. Raise if it could not be written or could not be undone."""
    plan = replace(plan, remarks=(*unfinished_notice(workspace), *plan.remarks))
    if plan.is_empty:
        return Finished(workspace, plan)
    require_safe(workspace, plan)
    plan = replace(plan, remarks=(*plan.remarks, *_leaving_git(workspace, now, plan)))
    after, repo = now.with_files(plan.results), workspace.repo
    removals = [*_given_up(now, after, plan), *plan.accepts]
    # A credentials file restored from a snapshot would otherwise look as if it were committed.
    brought = [f for f in _damage(now, after) if f.path not in plan.private or f.path in plan.stage]
    if repo and repo.head and plan.stage and plan.is_exact:
        # What is staged replaces HEAD's text, whatever was on the disk.
        head = workspace.at_commit(repo.head)
        removals += (loss.removal for loss in losses_in(between(head, head.with_files(plan.stage.items()))))
        known = {finding.fingerprint for finding in brought}
        brought += [f for f in _damage(head, after) if f.path in plan.stage and f.fingerprint not in known]
    # A restore waives a secret only if it comes from git's history.
    from_git = {path for path, file in plan.stage.items() if plan.is_from_history and file}
    accepted = frozenset(f.fingerprint for f in brought if f.rule != "secret" or f.path in from_git)
    return Finished(workspace, plan, Waiver(_also_from_git(workspace, removals), accepted), tuple(brought))


def _also_from_git(workspace: Workspace, removals: Sequence[Removal]) -> tuple[Removal, ...]:
    """Return the removals, extended to cover the versions of their notes in HEAD and in git's index."""
    repo = workspace.usable_repo
    states = [workspace.at_commit(repo.head), workspace.staged()] if repo and removals else []

    def versions(path: str) -> set[str]:
        return {state.documents[path].fingerprint for state in states if path in state.documents}

    return tuple(replace(one, versions=one.versions | versions(one.path)) for one in removals if one.lines)


def _damage(before: Memory, after: Memory) -> list[Finding]:
    return new_findings(between(before, after), _OTHER_DAMAGE, quick=True)


def _given_up(now: Memory, after: Memory, plan: Plan) -> Iterator[Removal]:
    """Yield the plan's removals: lines that would count as lost, and the text of each deleted note."""
    if not plan.gives_up:
        return
    paths = [change.path for change in without_plain_moves(plan.changes)]
    yield from (loss.removal for loss in find_losses(between(now, after).baselines[0], after, paths))
    kept = set().union(*(after.notes[path].plain_set for path in paths if path in after.notes))
    deleted = (now.notes.keys() & paths) - after.notes.keys() - {change.moved_from for change in plan.changes}
    for note in map(now.notes.__getitem__, sorted(deleted)):
        yield removal_from(note, (n for n in text_lines(note) if note.plain_lines[n - 1] not in kept))


def _leaving_git(workspace: Workspace, now: Memory, plan: Plan) -> Iterator[str]:
    """Yield a warning if a note moves to a path that git ignores, since a commit would just delete it."""
    moved = [c.path for c in plan.changes if c.moved_from and c.moved_from not in now.tree.ignored()]
    if moved and workspace.repo and (hidden := sorted(workspace.repo.ignored_among(moved))):
        yield f"Warning: git ignores {wording.listed(hidden)}, so no clone will have them. See .gitignore."
