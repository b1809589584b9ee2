"""Decide when to remind an agent of upkeep, without repeating a reminder too often."""

from collections.abc import Sequence

from memory_guardian import rules
from memory_guardian.guard import upkeep
from memory_guardian.guard.upkeep import is_within_days
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.workspace.workspace import Workspace


def is_reminder_due(workspace: Workspace) -> bool:
    """Return whether to tell the agent that upkeep is overdue.

    This is checked at most once a week, and not at all while the weekly job is running on schedule.
    """
    record, today = upkeep.upkeep_of(workspace), workspace.today
    if record.is_scheduled(today) or is_within_days(max(record.last_ran, record.looked), today, upkeep.DAYS):
        return False
    upkeep.update(workspace, looked=str(today))
    memory = workspace.on_disk()
    overdue = memory.config.limits.stale_days + upkeep.DAYS
    if any(memory.age_of(note) > overdue and not memory.is_reviewed(note) for note in memory.backlog()):
        return True
    # On the first check, there is no way to know that a finding is a week old.
    findings = (
        rules.run(memory, rules.choose(ignore=["lost-content"]), with_a_fix=True) if record.looked else ()
    )
    return any(finding.fixable and finding.severity is not Severity.NOTE for finding in findings)


def without_repeats(workspace: Workspace, findings: Sequence[Finding], *, are_all: bool) -> list[Finding]:
    """Return the findings, without over-cap files that need a manual fix and were already reported.

    `are_all` means that these are all of memory's errors. Any other file is then under its cap again, and
    will be reported anew if it goes over.
    """
    stuck = [finding for finding in findings if finding.rule == "not-loaded" and not finding.fixable]
    told = upkeep.upkeep_of(workspace).told
    upkeep.update(workspace, told=sorted({*(() if are_all else told), *(finding.path for finding in stuck)}))
    return [finding for finding in findings if finding not in stuck or finding.path not in told]
