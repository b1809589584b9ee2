"""A command's finished plans for all its memories, as one proposal to confirm, write and commit."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memory_guardian.analysis.links import Links
from memory_guardian.changes import commit_context
from memory_guardian.changes.finish import Finished
from memory_guardian.changes.judge import between, new_findings
from memory_guardian.edits.plan import Plan
from memory_guardian.errors import GitError, GuardianError
from memory_guardian.git import staging
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.tree import File
from memory_guardian.memory.waiver import joined
from memory_guardian.rules import RULES
from memory_guardian.store import writing
from memory_guardian.store.journal import Actor
from memory_guardian.text import wording
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Proposal:
    """Plans that have been found safe, and wait for someone to confirm them."""

    parts: tuple[Finished, ...]
    commits: bool = False

    @property
    def plan(self) -> Plan:
        """All the parts as one plan, to be shown."""
        plans = [_as_shown(part) for part in self.parts if not part.plan.is_empty] or [self.parts[0].plan]
        return Plan(
            plans[0].summary,
            tuple(change for plan in plans for change in plan.changes),
            stage={path: file for plan in plans for path, file in plan.stage.items()},
            accepts=tuple(removal for plan in plans for removal in plan.accepts),
            private=tuple(path for plan in plans for path in plan.private),
            secrets=tuple(secret for plan in plans for secret in plan.secrets),
            remarks=tuple(dict.fromkeys(remark for part in self.parts for remark in part.plan.remarks)),
        )

    @property
    def brought(self) -> list[Finding]:
        return [replace(f, path=part.workspace.shown(f.path)) for part in self.parts for f in part.brought]

    @property
    def is_empty(self) -> bool:
        return all(part.is_empty for part in self.parts)


@dataclass(frozen=True)
class Outcome:
    #: The snapshot taken before the change, and the command that goes back to it.
    snapshot: str
    way_back: str
    commit: str | None
    #: Notes that were made, and that git does not track yet.
    new_notes: tuple[str, ...]


def propose(parts: Iterable[Finished], *, commit: bool = False) -> Proposal:
    """Combine the parts into one proposal. With `commit`, each part also stages the files to commit."""
    every = tuple(parts)
    if not commit:
        return Proposal(every)
    # Memory outside git is still written, as long as any memory here has a repository.
    has_repo = any(part.workspace.repo for part in every)
    return Proposal(
        tuple(_staged_for_commit(p) if p.workspace.repo or not has_repo else p for p in every), True
    )


def apply(proposal: Proposal, actor: Actor = Actor.COMMAND) -> Outcome:
    """Write a confirmed proposal that is not empty, and commit it if it asks for that."""
    confirmed = time.time_ns()
    parts = [part for part in proposal.parts if not part.is_empty]
    operations = [part.write(actor, confirmed) for part in parts]
    first, snapshot = parts[0], operations[0].before
    back = (
        first.workspace.command("recover", "--to", snapshot[:12])
        if first.undoes
        else first.workspace.command("undo", alone=False)
    )
    if proposal.commits:
        by_repo: dict[Path, list[Finished]] = {}
        for part in (part for part in parts if part.workspace.repo):
            by_repo.setdefault(part.workspace.require_repo("--commit").git_dir, []).append(part)
        return Outcome(snapshot, back, next(filter(None, [*map(_commit, by_repo.values())]), None), ())
    return Outcome(snapshot, back, None, tuple(path for part in parts for path in _new_notes(part)))


def settle(proposal: Proposal) -> None:
    """Close the journal record of any operation that was killed after its last write.

    Call this in place of `apply` when the proposal is empty.
    """
    for part in proposal.parts:
        writing.settle(part.workspace)


def _new_notes(part: Finished) -> list[str]:
    created = {change.path for change in part.plan.changes if change.before is None and not change.moved_from}
    if not created or part.undoes or not part.workspace.repo:
        return []
    return [
        part.workspace.shown(path)
        for path in commit_context.untracked_notes(part.workspace)
        if path in created
    ]


def _as_shown(part: Finished) -> Plan:
    """Return the plan with its paths as reports display them."""
    plan, shown = part.plan, part.workspace.shown
    if not part.workspace.shown_as:
        return plan
    changes = (
        replace(c, path=shown(c.path), moved_from=c.moved_from and shown(c.moved_from)) for c in plan.changes
    )
    stage = {shown(path): file for path, file in plan.stage.items()}
    return replace(plan, changes=tuple(changes), stage=stage, private=tuple(map(shown, plan.private)))


def _commit(parts: Sequence[Finished]) -> str | None:
    """Commit what these plans for one repository have staged."""
    repos = [part.workspace.reopened().require_repo("--commit") for part in parts]
    paths = [repo.full(path) for repo, part in zip(repos, parts, strict=True) for path in part.plan.stage]
    allowed = joined(part.waiver for part in parts).rules
    try:
        return staging.commit_only(replace(repos[0], prefix=""), paths, parts[0].plan.summary, allowed)
    except GitError as error:
        raise GuardianError(
            f"The files were written, but {error.cause}", "Fix that, then run `git commit`."
        ) from None


def _staged_for_commit(part: Finished) -> Finished:
    """Make the plan stage its paths and the new notes that the index lists, so that no entry is dead."""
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
    """Raise if the commit would add a credential.

    A note is committed whole, including whatever the agent wrote in it, and no hook may be installed.
    """
    head = workspace.at_commit(workspace.require_repo("--commit").head)
    change = between(head, head.with_files(stage.items()))
    for finding in new_findings(change, [RULES["secret"]], quick=True):
        if finding.severity is Severity.ERROR:
            raise GuardianError(
                f"The commit would hold a credential, at {wording.place(finding.path, finding.line)}.",
                "Nothing was written. Leave out --commit, or first run: "
                f"{workspace.command('fix', '--select', 'secret')}",
            )
