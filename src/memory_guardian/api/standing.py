"""How memory stands, and the one thing to do next.

A bare `guardian` says this, and `status` leads with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory_guardian.api.check import Judged, Scope, Verdict, judge
from memory_guardian.api.guards import is_guarded
from memory_guardian.api.places import memories_at
from memory_guardian.api.report import CheckReport, report_of, summary_of
from memory_guardian.edits.put_back import RECENT_DAYS
from memory_guardian.guard.refusals import standing_refusals
from memory_guardian.memory.findings import Severity
from memory_guardian.recovery.events import Event, Search
from memory_guardian.recovery.scan import scan
from memory_guardian.store.records import Refusals
from memory_guardian.text import wording
from memory_guardian.workspace.discovery import Place

#: `recover` reads all of history, which can take seconds.
_RECENT_COMMITS = 100


@dataclass(frozen=True)
class NextStep:
    purpose: str
    command: str


@dataclass(frozen=True)
class Standing:
    report: CheckReport
    errors: int
    warnings: int
    #: Losses in the last commits and snapshots whose text has not come back.
    missing: tuple[Event, ...]
    #: The commits that were refused since the last one went through.
    refusals: Refusals | None
    #: None where nothing needs doing.
    next_step: NextStep | None


def standing_at(place: Place, *, may_fork: bool = False) -> Standing:
    """How the memories at a place stand."""
    return standing_of(judge(memories_at(place), Scope(may_fork=may_fork)))


def standing_of(verdict: Verdict) -> Standing:
    """The verdict, together with what only history and the guards know."""
    missing = [event for judged in verdict.memories for event in _missing(judged)]
    refusals = (standing_refusals(judged.workspace) for judged in verdict.memories)
    summary = summary_of(verdict.memories)
    return Standing(
        report_of(verdict),
        summary.errors,
        summary.warnings,
        tuple(missing),
        next(filter(None, refusals), None),
        next(_steps(verdict, missing), None),
    )


def _missing(judged: Judged) -> list[Event]:
    if judged.workspace.git_trouble:
        return []
    events = scan(judged.workspace, judged.memory, Search(most_commits=_RECENT_COMMITS)).events
    return [event for event in events if event.missing_lines]


def _steps(verdict: Verdict, missing: Sequence[Event]) -> Iterator[NextStep]:
    """All that is worth doing, the most urgent first: a recent loss, then errors, then guards,
    then upkeep.
    """
    workspaces = [judged.workspace for judged in verdict.memories]

    def step(purpose: str, command: str) -> NextStep:
        return NextStep(purpose, workspaces[0].command(command, alone=len(workspaces) == 1))

    fixable = sum(finding.fixable for finding in verdict.findings)
    mend = step(f"mend {wording.count(fixable, 'finding')}, with nothing lost", "fix")
    if any((workspaces[0].today - event.date).days <= RECENT_DAYS for event in missing):
        yield step("see what was lost, and how to bring it back", "recover")
    if errors := verdict.failing():
        yield (
            mend if any(error.fixable for error in errors) else step("see what takes your judgement", "check")
        )
    if not is_guarded(workspaces):
        yield step("guard it against overwrites", "init")
    if fixable:
        yield mend
    if waiting := sum(len(judged.memory.archived_unreviewed()) for judged in verdict.memories):
        yield step(f"keep the lasting facts of {wording.count(waiting, 'archived session')}", "promote")
    if missing:
        yield step("bring back older losses, or accept them", "recover")
    if verdict.failing(Severity.WARNING):
        yield step("see what takes your judgement", "check")
