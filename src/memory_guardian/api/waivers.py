"""What confirming a plan accepts, so that the commit which follows passes the hook."""

from memory_guardian.analysis.damage import find_losses
from memory_guardian.analysis.fates import text_lines
from memory_guardian.edits.plan import Plan, without_plain_moves
from memory_guardian.edits.waiver import Waiver
from memory_guardian.guard.transition import Transition, new_findings
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.rules import DAMAGE
from memory_guardian.workspace.workspace import Workspace

_OTHER_DAMAGE = tuple(rule for rule in DAMAGE if rule.id != "lost-content")


def waiver_for(workspace: Workspace, now: Memory, plan: Plan) -> tuple[Waiver, list[Finding]]:
    """The waiver, and the faults that the plan brings, which must be shown before asking."""
    after, repo = now.with_files(plan.results), workspace.repo
    lines = _given_up(now, after, plan)
    for path, settled in plan.accepts.items():
        lines.setdefault(path, set()).update(settled)
    # The credentials file looks committed where it comes from a snapshot.
    brought = [f for f in _damage(now, after) if f.path not in plan.private or f.path in plan.stage]
    if repo and repo.head and plan.stage and plan.is_exact:
        # What is staged replaces HEAD's text, whatever was on the disk.
        head = workspace.at_commit(repo.head)
        for loss in find_losses(Baseline(head, ""), head.with_files(plan.stage.items())):
            lines.setdefault(loss.note.path, set()).update(loss.note.plain_of(loss.gone))
        known = {finding.fingerprint for finding in brought}
        brought += [f for f in _damage(head, after) if f.path in plan.stage and f.fingerprint not in known]
    # A credential that git has never held is not let in by a restore.
    from_git = {path for path, file in plan.stage.items() if plan.is_from_history and file}
    accepted = [f.fingerprint for f in brought if f.rule != "secret" or f.path in from_git]
    return Waiver({path: gone for path, gone in lines.items() if gone}, accepted), brought


def _damage(before: Memory, after: Memory) -> list[Finding]:
    return new_findings(Transition(after, (Baseline(before, ""),), Waiver()), _OTHER_DAMAGE, quick=True)


def _given_up(now: Memory, after: Memory, plan: Plan) -> dict[str, set[str]]:
    """Of the lines that the plan declares, those that would count as lost, and all of a note
    that it removes.
    """
    if not plan.gives_up:
        return {}
    paths = [change.path for change in without_plain_moves(plan.changes)]
    lost = {
        loss.note.path: loss.note.plain_of(loss.gone) for loss in find_losses(Baseline(now, ""), after, paths)
    }
    kept = set().union(*(after.notes[path].plain_set for path in paths if path in after.notes))
    sources = {change.moved_from for change in plan.changes}
    for note in (
        now.notes[path]
        for path in paths
        if path in now.notes and path not in after.notes and path not in sources
    ):
        lost[note.path] = note.plain_of(text_lines(note)) - kept
    return lost
