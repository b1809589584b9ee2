"""The one way from a plan to the disk: propose it, which refuses what is unsafe, and then apply it."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from memory_guardian.analysis.links import Links
from memory_guardian.api.waivers import waiver_for
from memory_guardian.edits.plan import Plan
from memory_guardian.edits.waiver import Waiver, joined
from memory_guardian.errors import GitError, GuardianError
from memory_guardian.git import staging
from memory_guardian.guard import commit_context
from memory_guardian.guard.transition import Transition, new_findings
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.tree import File
from memory_guardian.recovery.undo import Undo
from memory_guardian.rules import RULES
from memory_guardian.store import writing
from memory_guardian.store.journal import unfinished_notice
from memory_guardian.store.preconditions import require_safe
from memory_guardian.text import wording
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Part:
    """What a proposal does to one memory."""

    workspace: Workspace
    plan: Plan
    #: What confirming it accepts, and the faults that it brings, which must be shown before asking.
    waiver: Waiver
    brought: tuple[Finding, ...]
    undo: Undo | None = None


@dataclass(frozen=True)
class Proposal:
    """Plans that have been found safe, and wait for someone to confirm them."""

    parts: tuple[Part, ...]
    commits: bool = False

    @property
    def plan(self) -> Plan:
        """All the parts as one plan, to be shown."""
        plans = [part.plan for part in self.parts if not part.plan.is_empty] or [self.parts[0].plan]
        return Plan(
            plans[0].summary,
            tuple(change for plan in plans for change in plan.changes),
            stage={path: file for plan in plans for path, file in plan.stage.items()},
            accepts={path: lines for plan in plans for path, lines in plan.accepts.items()},
            private=tuple(path for plan in plans for path in plan.private),
            secrets=tuple(secret for plan in plans for secret in plan.secrets),
            remarks=tuple(dict.fromkeys(remark for part in self.parts for remark in part.plan.remarks)),
        )

    @property
    def brought(self) -> list[Finding]:
        return [finding for part in self.parts for finding in part.brought]

    @property
    def is_empty(self) -> bool:
        return all(part.plan.is_empty and not part.undo for part in self.parts)


@dataclass(frozen=True)
class Outcome:
    #: The snapshot of the state before, and the command that goes back to it.
    snapshot: str
    way_back: str
    commit: str | None
    #: Notes that were made, and that git does not track yet.
    new_notes: tuple[str, ...]


def part_for(workspace: Workspace, now: Memory, plan: Plan, undo: Undo | None = None) -> Part:
    """The plan with what it accepts. Raises where it could not be written, or could not be undone."""
    if not undo:
        plan = replace(plan, remarks=(*unfinished_notice(workspace), *plan.remarks))
    if plan.is_empty and not undo:
        return Part(workspace, plan, Waiver(), ())
    require_safe(workspace, plan)
    plan = replace(plan, remarks=(*plan.remarks, *_leaving_git(workspace, now, plan)))
    if undo and not undo.was_committed:  # it only returns to what was there before, which no commit has left
        return Part(workspace, plan, Waiver(), (), undo)
    waiver, brought = waiver_for(workspace, now, plan)
    return Part(workspace, plan, waiver, tuple(brought), undo)


def _leaving_git(workspace: Workspace, now: Memory, plan: Plan) -> Iterator[str]:
    """A warning where a note moves to a path that git ignores, so that a commit would only delete it."""
    moved = [c.path for c in plan.changes if c.moved_from and c.moved_from not in now.tree.ignored()]
    if moved and workspace.repo and (hidden := sorted(workspace.repo.ignored_among(moved))):
        yield f"Warning: git ignores {wording.listed(hidden)}, so no clone will have them. See .gitignore."


def propose(parts: Iterable[Part], *, commit: bool = False) -> Proposal:
    """The parts as one proposal. With `commit`, each also stages what the commit will take."""
    return Proposal(tuple(map(_staged_for_commit, parts) if commit else parts), commit)


def apply(proposal: Proposal) -> Outcome:
    """Write a confirmed proposal that is not empty, and commit it if it asks for that."""
    confirmed = time.time_ns()
    parts = [part for part in proposal.parts if not part.plan.is_empty or part.undo]
    operations = [
        writing.apply(
            part.workspace.reopened(),
            part.plan,
            part.waiver,
            confirmed,
            undoes=part.undo.operation if part.undo else None,
            index=part.undo.index if part.undo else None,
        )
        for part in parts
    ]
    first, snapshot = parts[0], operations[0].before
    back = (
        first.workspace.command("recover", "--to", snapshot[:12])
        if first.undo
        else first.workspace.command("undo", alone=False)
    )
    if proposal.commits:
        return Outcome(snapshot, back, _commit(first.workspace.reopened(), proposal), ())
    return Outcome(snapshot, back, None, tuple(path for part in parts for path in _new_notes(part)))


def settle(proposal: Proposal) -> None:
    """With nothing left to write, close the record of an operation that was killed after its last write."""
    for part in proposal.parts:
        writing.settle(part.workspace)


def _new_notes(part: Part) -> list[str]:
    created = {change.path for change in part.plan.changes if change.before is None}
    if not created or part.undo or not part.workspace.repo:
        return []
    return [path for path in commit_context.untracked_notes(part.workspace) if path in created]


def _commit(workspace: Workspace, proposal: Proposal) -> str | None:
    plan, waiver = proposal.plan, joined(part.waiver for part in proposal.parts)
    try:
        return staging.commit_only(workspace.require_repo("--commit"), plan.stage, plan.summary, waiver.rules)
    except GitError as error:
        raise GuardianError(
            f"The files were written, but {error.cause}", "Mend that, then run `git commit`."
        ) from None


def _staged_for_commit(part: Part) -> Part:
    """Stage the touched paths, and the new notes that they list, whose entries would otherwise be dead."""
    workspace, plan = part.workspace, part.plan
    repo = workspace.require_repo("--commit")
    touched = {} if plan.is_exact else dict(plan.results)
    listed: dict[str, File | None] = {}
    if workspace.layout.index in touched or workspace.layout.index in plan.stage:
        after = workspace.on_disk().with_files(plan.results)
        new = after.view(Links).listed() - workspace.at_commit(repo.head).tree.files.keys()
        listed = {path: after.notes[path].file for path in sorted(new & after.notes.keys())}
    chosen = listed | touched | dict(plan.stage)
    left_out = repo.ignored_among(chosen.keys() - plan.stage.keys()) | {*plan.ignored, *plan.private}
    stage = {path: file for path, file in chosen.items() if path not in left_out}
    if not plan.is_from_history:
        _require_no_new_secret(workspace, stage)
    also = sorted(stage.keys() - dict(plan.results).keys() - plan.stage.keys())
    remarks = [f"The commit also takes what the index lists: {wording.listed(also, 8)}"] if also else []
    return replace(part, plan=replace(plan, stage=stage, remarks=(*plan.remarks, *remarks)))


def _require_no_new_secret(workspace: Workspace, stage: Mapping[str, File | None]) -> None:
    """A note is committed whole, with whatever the agent has written in it, and there may be no
    hook to look.
    """
    head = workspace.at_commit(workspace.require_repo("--commit").head)
    change = Transition(head.with_files(stage.items()), (Baseline(head, ""),), Waiver())
    for finding in new_findings(change, [RULES["secret"]], quick=True):
        if finding.severity is Severity.ERROR:
            raise GuardianError(
                f"The commit would hold a credential, at {wording.place(finding.path, finding.line)}.",
                "Nothing was written. Leave out --commit, or first run: "
                f"{workspace.command('fix', '--select', 'secret')}",
            )
