"""A commit under `hook install --mend`: mend what can be, and let it through."""

from dataclasses import dataclass, replace

from memory_guardian.api import changes
from memory_guardian.api.check import Judged, Verdict
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.host_format import conform
from memory_guardian.errors import GuardianError
from memory_guardian.git import staging
from memory_guardian.guard import commit, commit_context, mend
from memory_guardian.guard.baselines import keep_open
from memory_guardian.memory.findings import Finding
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import store_of


@dataclass(frozen=True)
class Mended:
    #: The findings that were mended in this commit, and the damage that goes into it.
    done: tuple[Finding, ...] = ()
    committed: tuple[Finding, ...] = ()
    #: The secrets that could not be moved, which still refuse it, and why anything could not be written.
    refusing: tuple[Finding, ...] = ()
    troubles: tuple[str, ...] = ()


def mend_commit(verdict: Verdict) -> Mended:
    """Merge overwritten logs back and move secrets out, both on the disk and in the commit."""
    failing, done, troubles = verdict.failing(), [], []
    for judged in verdict.memories:
        own = [finding for finding in judged.findings if finding in failing]
        try:
            done += _mend(judged, own) if own else []
        except (GuardianError, OSError) as error:
            troubles.append(str(error))
    left = [finding for finding in failing if finding not in done]
    refusing = tuple(finding for finding in left if finding.rule == "secret")
    heads = (judged.workspace.require_repo("A commit").head for judged in verdict.memories)
    head = (next(heads, None) or "")[:12]
    for judged in verdict.memories if not refusing else ():
        lost = [f.path for f in judged.findings if f in left and f.rule == "lost-content"]
        keep_open(judged.workspace, judged.workspace.on_disk(), {head: lost} if lost and head else {}, lost)
    # By the time anyone reads a hint, HEAD is the damaging commit.
    committed = (
        replace(f, hint=f.hint.replace("--since HEAD", f"--since {head}")) for f in left if f not in refusing
    )
    return Mended(tuple(done), tuple(committed), refusing, tuple(troubles))


def _mend(judged: Judged, failing: list[Finding]) -> list[Finding]:
    """What is staged may be only a part of what is on the disk, so each of the two is mended by itself."""
    workspace = judged.workspace
    repo = workspace.require_repo("A commit")
    take_snapshot(store_of(workspace), "automatic", "before a commit with damage")
    if commit_context.merged_commits(repo):
        return []  # git has made a merge's tree before it runs the hook
    change, now = commit.staged_change(workspace), workspace.on_disk()
    on_disk, staged = Draft(now), Draft(change.memory)
    lost = [finding.path for finding in failing if finding.rule == "lost-content"]
    logs = mend.overwritten_logs(change.memory, change.baselines, lost)
    secrets = [finding for finding in failing if finding.rule == "secret" and finding.fixable]
    for draft in (on_disk, staged):
        mend.keep_both(draft, logs)
    mend.move_secrets_out(on_disk, staged, secrets)
    conform(on_disk)
    plan = on_disk.plan("Mend an unattended commit")
    if not plan.is_empty:
        changes.apply(changes.propose([changes.part_for(workspace, now, plan)]))
    results = {path: file for path, file in staged.plan("").results if file}
    staging.add_to_commit(repo, results)
    return [
        f
        for f in failing
        if f in secrets or (f.rule == "lost-content" and f.path in {loss.note.path for loss in logs})
    ]
