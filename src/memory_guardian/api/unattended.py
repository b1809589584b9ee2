"""A commit under `hook install --mend`: repair damage where possible, and let the commit through."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memory_guardian.analysis.caps import cut_paths
from memory_guardian.api.check import Verdict
from memory_guardian.changes import commit_context
from memory_guardian.changes.commits import staged_change
from memory_guardian.changes.finish import finish
from memory_guardian.changes.uncommitted import keep_open
from memory_guardian.edits.draft import Draft
from memory_guardian.errors import GuardianError
from memory_guardian.git.paths import holds
from memory_guardian.git.staging import read_index
from memory_guardian.guard import mend
from memory_guardian.guard.observe import Guard
from memory_guardian.guard.rollout import cut_files, record_rollout, roll_out
from memory_guardian.memory.findings import Finding
from memory_guardian.rules.lost_content import lost_since
from memory_guardian.store.journal import Actor
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace.workspace import Workspace, spelled_out


@dataclass(frozen=True)
class Mended:
    #: The findings that were repaired, and the damage that is committed unrepaired.
    done: tuple[Finding, ...] = ()
    committed: tuple[Finding, ...] = ()
    #: The secrets that could not be moved, which still block the commit, and any errors from writing.
    refusing: tuple[Finding, ...] = ()
    troubles: tuple[str, ...] = ()
    #: The files that had old records moved out, since the host would have cut them.
    rolled: tuple[str, ...] = ()


def mend_commit(verdict: Verdict) -> Mended:
    """Merge overwritten logs back, and move secrets and old records out, on the disk and in the commit."""
    failing, done, troubles = verdict.failing(), list[Finding](), list[str]()
    left: dict[Workspace, list[Finding]] = {}
    rolled: list[str] = []
    for judged in verdict.memories:
        workspace = judged.workspace
        own = [f for f, shown in zip(judged.findings, judged.shown, strict=True) if shown in failing]
        mended, meant, shortened = list[Finding](), list[Finding](), list[str]()
        try:
            mended, meant = _mend(workspace, own) if own else ([], [])
            damaged = {finding.path for finding in own if finding.rule != "not-loaded"} - {
                f.path for f in mended
            }
            if cut := cut_files(judged.memory):
                shortened = _roll_out(workspace.reopened(), cut, damaged)
        except (GuardianError, OSError) as error:
            troubles.append(str(error))
        still_cut = cut_paths(workspace.reopened().on_disk()) if shortened else ()
        meant += (
            f for f in own if f.rule == "not-loaded" and f.path in shortened and f.path not in still_cut
        )
        done += mended
        rolled += map(workspace.shown, shortened)
        left[workspace] = [finding for finding in own if finding not in (*mended, *meant)]
    refusing = tuple(finding for own in left.values() for finding in own if finding.rule == "secret")
    committed = []
    for workspace, own in () if refusing else left.items():
        lasting = [_by_commit_id(workspace, finding) for finding in own]
        keep_open(workspace, workspace.on_disk(), lasting, [finding.path for finding in own])
        committed += lasting
    return Mended(tuple(done), tuple(committed), refusing, tuple(troubles), tuple(rolled))


def _roll_out(workspace: Workspace, paths: Sequence[str], damaged: Collection[str]) -> list[str]:
    """Move old dated records out of these files on disk, and return the files that were shortened.

    The result is also staged, unless that would add unstaged changes to the commit.
    """
    repo = workspace.require_repo("A commit")
    if repo.unfinished_action or commit_context.merged_commits(repo):
        return []
    draft, index = Draft(workspace.on_disk(), damaged), read_index(repo, workspace.layout.scope)
    rolled = roll_out(workspace, draft, paths)
    changes = draft.plan("").changes
    if all(holds(repo, c.path, index[c.path].blob if c.path in index else "", c.before) for c in changes):
        draft.stage |= {change.path: change.after for change in changes}
    if rolled:
        finish(workspace, draft, "Move old records out").write(Actor.GUARD)
        record_rollout(workspace, draft, rolled)
    return rolled


def _by_commit_id(workspace: Workspace, finding: Finding) -> Finding:
    """Return the loss with a commit id in place of HEAD, which is about to move to the damaging commit."""
    commit = workspace.require_repo("A commit").commit_of(finding.since)
    return spelled_out(workspace, [lost_since(finding, commit[:12])])[0] if commit else finding


def _mend(workspace: Workspace, failing: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Repair overwritten logs and secrets. Return the repaired findings, and the intentional losses.

    The staged version may differ from the one on disk, so each is repaired separately.
    """
    take_snapshot(store_of(workspace), "before a commit with damage")
    if commit_context.merged_commits(workspace.require_repo("A commit")):
        return [], []  # git has made a merge's tree before it runs the hook
    change = staged_change(workspace)
    on_disk, staged = Draft(workspace.on_disk()), Draft(change.memory)
    lost = {finding.path: finding for finding in failing if finding.rule == "lost-content"}
    logs = mend.log_losses(workspace, Guard.COMMIT, change, lost)
    secrets = [finding for finding in failing if finding.rule == "secret" and finding.fixable]
    for draft in (on_disk, staged):
        mend.keep_both(draft, logs.accidents)
    mend.move_secrets_out(on_disk, staged, secrets)
    finished = finish(workspace, on_disk, "Mend an unattended commit", staged)
    if not finished.is_empty:
        finished.write(Actor.GUARD)
    mended, meant = ([lost[loss.note.path] for loss in losses] for losses in (logs.accidents, logs.meant))
    return [*mended, *secrets], meant
