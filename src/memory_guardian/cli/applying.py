"""What every command that changes memory does with its plan: preview, ask, apply, and say how to go back."""

from dataclasses import dataclass, replace

from memory_guardian.cli import prompts
from memory_guardian.model.errors import GitError, GuardianError
from memory_guardian.model.links import Links
from memory_guardian.model.memory import Memory
from memory_guardian.model.plan import Plan, Waiver
from memory_guardian.model.tree import File
from memory_guardian.model.wording import listed
from memory_guardian.recovery.undo import Undo
from memory_guardian.render.as_json import show_json
from memory_guardian.render.plan import action_of, preview
from memory_guardian.render.terminal import Styled, show
from memory_guardian.reports.check import command_for
from memory_guardian.reports.waivers import waiver_for
from memory_guardian.storage import commit_context, guards, journal, staging, writing
from memory_guardian.storage.snapshots import store_of
from memory_guardian.storage.workspace import Workspace


@dataclass(frozen=True)
class Manner:
    """The flags that all such commands share."""

    dry_run: bool = False
    yes: bool = False
    commit: bool = False
    verbose: bool = False
    as_json: bool = False


def carry_out(
    workspace: Workspace, now: Memory, plan: Plan, manner: Manner, undo: Undo | None = None
) -> None:
    if plan.is_empty and not undo:
        show([*plan.remarks, "Nothing to change."], err=manner.as_json)
        if not manner.dry_run:
            writing.settle(workspace)
        return _report(plan, manner)
    waiver = show_preview(workspace, now, plan, manner)
    if manner.dry_run:
        show(["Dry run: nothing was written."], err=manner.as_json)
        return _report(plan, manner)
    if not manner.yes:
        prompts.require_consent("Go ahead?")
    return write(workspace, plan, waiver, manner, undo)


def show_preview(
    workspace: Workspace, now: Memory, plan: Plan, manner: Manner, beyond: Plan | None = None
) -> Waiver:
    """With `beyond`, a plan that was shown already, only what this one adds to it."""
    if manner.commit:
        workspace.require_repo("--commit")
    guards.require_safe(workspace, plan)
    waiver, brought = waiver_for(workspace, now, plan)
    if beyond:
        seen = {(path, file and file.data) for path, file in beyond.results}
        changes = tuple(c for c in plan.changes if (c.path, c.after and c.after.data) not in seen)
        plan = replace(
            plan, changes=changes, remarks=tuple(r for r in plan.remarks if r not in beyond.remarks)
        )
    show(preview(plan, brought, verbose=manner.verbose), err=manner.as_json)
    if manner.commit and not beyond:
        more = _to_commit(workspace, plan).keys() - dict(plan.results).keys() - plan.stage.keys()
        show(
            [f"The commit also takes what the index lists: {listed(sorted(more), 8)}"] * bool(more),
            err=manner.as_json,
        )
    return waiver


def write(workspace: Workspace, plan: Plan, waiver: Waiver, manner: Manner, undo: Undo | None = None) -> None:
    repo = workspace.repo
    if manner.commit:
        plan = replace(plan, stage=_to_commit(workspace, plan))
    operation = writing.apply(
        workspace, plan, waiver, undoes=undo.operation if undo else None, index=undo.index if undo else None
    )
    command, saved = command_for(workspace), operation.before[:12]
    back = f"`{command} recover --to {saved}` brings it back" if undo else f"`{command} undo` takes this back"
    show([[Styled("Done. ", "green"), f"The state before is snapshot {saved}; {back}."]], err=manner.as_json)
    if repo and not manner.commit and not undo:
        created = {change.path for change in plan.changes if change.before is None}
        if new := [path for path in commit_context.untracked_notes(workspace) if path in created]:
            show([f"New notes, to `git add` before you commit: {listed(new, 8)}"], err=manner.as_json)
    commit = None
    if manner.commit and repo:
        try:
            commit = staging.commit_only(repo, plan.stage, plan.summary, waiver.rules)
        except GitError as error:
            raise GuardianError(
                f"The files were written, but {error.cause}", "Mend that, then run `git commit`."
            ) from None
        show(
            [f"Committed as {commit}." if commit else "Memory matches HEAD, so there was nothing to commit."],
            err=manner.as_json,
        )
    _report(plan, manner, snapshot=operation.before, commit=commit)


def _to_commit(workspace: Workspace, plan: Plan) -> dict[str, File | None]:
    """The touched paths, and the new notes that the index lists, whose entries would otherwise be dead."""
    repo = workspace.require_repo("--commit")
    files = {path: file for path, file in plan.results if path not in (*plan.private, *plan.ignored)}
    chosen = ({} if plan.is_exact else files) | dict(plan.stage)
    if workspace.layout.index in chosen:
        after = workspace.on_disk().with_files(plan.results)
        new = after.view(Links).listed() - workspace.at_commit(repo.head).tree.files.keys()
        chosen = {path: after.notes[path].file for path in sorted(new & after.notes.keys())} | chosen
    ignored = repo.ignored_among(chosen.keys() - plan.stage.keys()) | {*plan.ignored}
    return {path: file for path, file in chosen.items() if path not in ignored}


def warn_of_unfinished(workspace: Workspace) -> None:
    if operation := journal.unfinished(store_of(workspace)):
        show([Styled(operation.notice, "yellow")], err=True)


def _report(plan: Plan, manner: Manner, snapshot: str | None = None, commit: str | None = None) -> None:
    if manner.as_json:
        changes = [{"path": change.path, "action": action_of(change)} for change in plan.changes]
        show_json(
            {
                "applied": bool(snapshot),
                "snapshot": snapshot,
                "commit": commit,
                "changes": changes,
                "remarks": plan.remarks,
            }
        )
