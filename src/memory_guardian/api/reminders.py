"""What an agent is told of upkeep, and how seldom."""

from collections.abc import Sequence

from memory_guardian import rules
from memory_guardian.guard import upkeep
from memory_guardian.guard.upkeep import is_within_days
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.workspace.workspace import Workspace


def is_reminder_due(workspace: Workspace) -> bool:
    """Whether to tell the agent that upkeep is overdue. Without a schedule, that is looked into weekly."""
    record, today = upkeep.upkeep_of(workspace), workspace.today
    if record.is_scheduled(today) or is_within_days(max(record.last_ran, record.looked), today, upkeep.DAYS):
        return False
    upkeep.update(workspace, looked=str(today))
    memory = workspace.on_disk()
    overdue = memory.config.limits.stale_days + upkeep.DAYS
    if any(memory.age_of(note) > overdue and not memory.is_reviewed(note) for note in memory.backlog()):
        return True
    # At the first look, nothing shows that a finding has waited for a week.
    findings = (
        rules.run(memory, rules.choose(ignore=["lost-content"]), with_a_fix=True) if record.looked else ()
    )
    return any(finding.fixable and finding.severity is not Severity.NOTE for finding in findings)


def without_repeats(workspace: Workspace, findings: Sequence[Finding], *, are_all: bool) -> list[Finding]:
    """Leave out a file over its cap that only judgement can shorten, if the agent has been told of it.

    `are_all` says that these are all of memory's errors, so any other file is under its cap again.
    """
    stuck = [finding for finding in findings if finding.rule == "not-loaded" and not finding.fixable]
    told = upkeep.upkeep_of(workspace).told
    upkeep.update(workspace, told=sorted({*(() if are_all else told), *(finding.path for finding in stuck)}))
    return [finding for finding in findings if finding not in stuck or finding.path not in told]
