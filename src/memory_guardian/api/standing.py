"""The state of memory (findings, missing text, refused commits), and the next step.

`guardian` with no command prints this, and `status` starts with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from memory_guardian.api.check import Judged, Scope, Verdict, judge
from memory_guardian.api.guards import is_guarded
from memory_guardian.api.offers import offers_for
from memory_guardian.api.places import memories_at, memories_of_user
from memory_guardian.api.report import CheckReport, report_of, summary_of
from memory_guardian.guard.observe import Guard
from memory_guardian.guard.refusals import standing_refusals
from memory_guardian.guard.upkeep import Upkeep, upkeep_of
from memory_guardian.memory.findings import Severity
from memory_guardian.recovery.events import Event, Search
from memory_guardian.recovery.scan import scan
from memory_guardian.store.records import Refusals
from memory_guardian.text import wording
from memory_guardian.workspace.discovery import Place

#: How many commits to scan for lost text. Reading all of history, as `recover` does, can take seconds.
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
    #: The record of an upkeep run that failed or, if none did, the first memory's record.
    upkeep: Upkeep
    #: True where a schedule was set up, and has not run for two weeks.
    is_schedule_stalled: bool


def standing_at(place: Place, *, may_fork: bool = False) -> Standing:
    """Return the combined state of the memories at a place."""
    return standing_of(judge(memories_at(place), Scope(may_fork=may_fork)))


def standings_of_user(place: Place) -> list[Standing]:
    """Return the state of each of this user's memories separately."""
    memories = memories_of_user(place)
    return [standing_of(judge([replace(memory, covered_from=None)], Scope())) for memory in memories]


def standing_of(verdict: Verdict) -> Standing:
    """Return the state of memory: the verdict, plus missing text, refused commits and the last upkeep."""
    missing = [event for judged in verdict.memories for event in _missing(judged)]
    refusals = (standing_refusals(judged.workspace) for judged in verdict.memories)
    summary = summary_of(verdict.memories)
    upkeep = max(
        (upkeep_of(judged.workspace) for judged in verdict.memories), key=lambda one: bool(one.failure)
    )
    return Standing(
        report_of(verdict),
        summary.errors,
        summary.warnings,
        tuple(missing),
        next(filter(None, refusals), None),
        next_step(verdict, missing),
        upkeep,
        bool(upkeep.scheduled) and not upkeep.is_scheduled(verdict.memories[0].workspace.today),
    )


def next_step(verdict: Verdict, missing: Sequence[Event]) -> NextStep | None:
    """Return the one thing to do next, or None if nothing needs doing."""
    return next(_steps(verdict, missing), None)


def _missing(judged: Judged) -> list[Event]:
    if judged.workspace.git_trouble:
        return []
    search = Search(most_commits=_RECENT_COMMITS, includes_resets=False)
    events = scan(judged.workspace, judged.memory, search).events
    shown = judged.workspace.shown
    return [replace(event, current_path=shown(event.current_path)) for event in events if event.missing_lines]


def _steps(verdict: Verdict, missing: Sequence[Event]) -> Iterator[NextStep]:
    """Yield the commands to run, most urgent first: a merge, guards, losses, fixes, old logs, verdicts."""
    workspaces = [judged.workspace for judged in verdict.memories]

    def step(purpose: str, *arguments: str) -> NextStep:
        return NextStep(purpose, workspaces[0].command(*arguments, alone=len(workspaces) == 1))

    if workspaces[1:] and workspaces[0].shown_as:  # unrelated memories need separate commands
        for judged in verdict.memories:
            own = [event for event in missing if event.current_path.startswith(judged.workspace.shown_as)]
            yield from _steps(replace(verdict, memories=(judged,)), own)
        return

    if action := next((one.repo.unfinished_action for one in workspaces if one.usable_repo and one.repo), ""):
        if any(finding.rule == "conflict-marker" and finding.fixable for finding in verdict.findings):
            yield step("merge both sides of a conflict", "fix", "--select", "conflict-marker")
        yield NextStep(f"finish the {action} that is in progress", "git status")
    by_root = (list(siblings) for _, siblings in groupby(workspaces, key=lambda workspace: workspace.root))
    offers = [offer for siblings in by_root if not is_guarded(siblings) for offer in offers_for(siblings)]
    if any(offer.guard is Guard.COMMIT for offer in offers):
        yield step("guard it against overwrites", "hook", "install")
    for offer in (offer for offer in offers if offer.guard is Guard.AGENT):
        yield step("guard it against overwrites", "init", "--agent", offer.host)
    if missing:
        yield step("bring lost text back, or accept the loss", "recover")
    if fixable := sum(finding.fixable for finding in verdict.findings):
        is_minor = all(finding.severity is Severity.NOTE for finding in verdict.findings)
        findings = wording.count(fixable, "minor finding" if is_minor else "finding")
        yield step(f"fix {findings}, with nothing lost", "fix")
    for error in (finding for finding in verdict.failing() if finding.held_back):
        yield step(f"fix the error in {error.path}", "fix", "--select", error.rule)
    memories = (judged.memory for judged in verdict.memories)
    if waiting := sum(not m.is_reviewed(note) and not note.flaw for m in memories for note in m.backlog()):
        yield step(f"save the durable facts of {wording.count(waiting, 'old session')}", "promote")
    if doubts := sum(finding.rule == "outdated" for finding in verdict.findings):
        yield step(f"confirm or dismiss {wording.count(doubts, 'verdict')}", "audit")
