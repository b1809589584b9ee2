"""The status report: zones, growth, context budget, decay and migration triggers. It writes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from pathlib import Path

from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.health.budget import BudgetLine, context_budget
from memory_guardian.analysis.health.decay import Activity, Decay, measure_activity, measure_decay
from memory_guardian.analysis.health.growth import Growth, Point, growth_of
from memory_guardian.analysis.health.migration import Trigger, triggers
from memory_guardian.analysis.health.size import (
    UNCOUNTED,
    Totals,
    active_lines,
    advice_for,
    totals_of,
    zone_of,
    zone_starts,
)
from memory_guardian.api.check import Scope, Verdict, judge
from memory_guardian.api.places import memories_at, memories_here_and_everywhere
from memory_guardian.api.report import report_of
from memory_guardian.api.standing import NextStep, next_step, standing_of
from memory_guardian.changes.past import by_blob
from memory_guardian.git import history
from memory_guardian.memory.caps import Load
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.recovery.events import Event
from memory_guardian.store.records import Refusals
from memory_guardian.text import wording
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace import chatgpt, usage
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace

_LAYERS = {
    "working": (Role.SESSION, Role.GENERATED),
    "permanent": (Role.INDEX, Role.PERMANENT, Role.TOPIC),
    "archive": (Role.ARCHIVE,),
}
_POINTS = 12

_COMMITS_BEHIND = 5


@dataclass(frozen=True)
class Layer:
    layer: str
    files: int
    lines: int


@dataclass(frozen=True)
class StatusReport:
    root: Path
    layout: str
    folder: str
    zone: str
    #: The lines that decide the zone, where each zone starts, and what to do in this one.
    active_lines: int
    zones: dict[str, int]
    action: str
    totals: Totals
    layers: tuple[Layer, ...]
    growth: Growth
    budget: tuple[BudgetLine, ...]
    window: int
    caps: tuple[Load, ...]
    activity: Activity
    decay: Decay
    migration: tuple[Trigger, ...]
    notices: tuple[str, ...] = ()
    #: How many errors and warnings `check` finds.
    errors: int = 0
    warnings: int = 0
    #: Losses in the last commits and snapshots whose text has not come back.
    missing: tuple[Event, ...] = ()
    #: The commits that were refused since the last one went through.
    refusals: Refusals | None = None
    #: None where nothing needs doing.
    next_step: NextStep | None = None
    #: The project or the host that this memory belongs to.
    name: str = ""
    #: Where there are several memories, a report on each. This one then measures the first, and counts the
    #: findings and losses of all.
    memories: tuple["StatusReport", ...] = ()


def status_at(place: Place, *, may_fork: bool = False) -> StatusReport:
    """Return the status report for the memories at a place."""
    memories = memories_at(place)
    report = status_of(judge(memories, Scope(may_fork=may_fork)))
    if place.is_everywhere and len(memories_here_and_everywhere(place)) > len(memories):
        left_out = "--all covers the home folder's memories. For those in this folder: guardian status"
        return replace(report, notices=(*report.notices, left_out))
    return report


def status_of(verdict: Verdict) -> StatusReport:
    """Measure each memory of a verdict."""
    reports = [_status_of_one(replace(verdict, memories=(judged,))) for judged in verdict.memories]
    if not reports[1:] and not verdict.memories[0].workspace.covered_from:
        return reports[0]
    missing = [event for report in reports for event in report.missing]
    return replace(
        reports[0],
        notices=report_of(verdict).notices,
        errors=sum(report.errors for report in reports),
        warnings=sum(report.warnings for report in reports),
        missing=tuple(missing),
        next_step=next_step(verdict, missing),
        memories=tuple(reports),
    )


def _status_of_one(verdict: Verdict) -> StatusReport:
    workspace, memory = verdict.memories[0].workspace, verdict.memories[0].memory
    config, standing = workspace.config, standing_of(verdict)
    lines = active_lines(memory)
    decay = measure_decay(memory, usage.all_reads(workspace))
    layers = {
        name: [note for note in memory.notes.values() if note.role in roles]
        for name, roles in _LAYERS.items()
    }
    advice, remedy = advice_for(memory)
    repo = workspace.usable_repo
    shallow = (
        ["This is a shallow clone, so older notes look newer than they are."]
        if repo and repo.is_shallow
        else []
    )
    return StatusReport(
        root=workspace.root,
        layout=workspace.layout.name,
        folder=workspace.layout.folder,
        zone=zone_of(lines, config),
        active_lines=lines,
        zones=zone_starts(config),
        action=f"{advice}: {workspace.spelled(remedy)}" if remedy else advice,
        totals=totals_of(memory.notes.values()),
        layers=tuple(
            Layer(name, len(notes), sum(n.line_count for n in notes)) for name, notes in layers.items()
        ),
        growth=growth_of([*_past_sizes(workspace, memory), Point(workspace.today, lines)], config),
        budget=context_budget(memory),
        window=config.budget.window,
        caps=tuple(loads(memory)),
        activity=measure_activity(memory, decay),
        decay=decay,
        migration=triggers(memory, len(chatgpt.exports(workspace, memory))),
        notices=(
            *standing.report.notices,
            *shallow,
            *_unreviewed(workspace, memory),
            *_behind_the_code(workspace),
        ),
        errors=standing.errors,
        warnings=standing.warnings,
        missing=standing.missing,
        refusals=standing.refusals,
        next_step=standing.next_step,
        name=workspace.name,
    )


def _unreviewed(workspace: Workspace, memory: Memory) -> Iterator[str]:
    if waiting := memory.archived_unreviewed():
        sessions = wording.count(len(waiting), "archived session")
        yield f"{sessions} may hold facts worth keeping: {workspace.command('promote')}"


def _behind_the_code(workspace: Workspace) -> Iterator[str]:
    """Yield a notice if a memory bank is several commits behind the code that it describes."""
    repo, layout = workspace.usable_repo, workspace.layout
    last = history.commits_since_change(repo, layout.places) if repo and layout.loaded else None
    if last and last[1] >= _COMMITS_BEHIND:
        yield f"{layout.folder}/ last changed on {last[0]}, and is {last[1]:,} commits behind the code."


def _past_sizes(workspace: Workspace, memory: Memory) -> list[Point]:
    """Return memory's past sizes at even intervals, from one day for a short history up to one week."""
    repo, layout = workspace.usable_repo, workspace.layout
    if repo is None or repo.head is None:
        return []
    commits = history.commit_dates(repo, workspace.layout.scope, workspace.today - timedelta(weeks=_POINTS))
    age = (workspace.today - min((day for day, _ in commits), default=workspace.today)).days
    step = min(7, max(1, -(-age // _POINTS)))
    # Git knows nothing of ignored notes' past, so they count as having always been there.
    ignored = memory.tree.ignored()
    unseen = sum(n.line_count for p, n in memory.notes.items() if p in ignored and n.role not in UNCOUNTED)
    points, counted = [], {blob: note.line_count for (_, blob), note in memory.view(by_blob).items()}
    is_counted = cache(lambda p: is_markdown(p) and layout.holds(p) and layout.role_of(p) not in UNCOUNTED)
    entries_at = cache(lambda commit: repo.entries(commit, layout.scope))
    for back in range(_POINTS, 0, -1):
        day = workspace.today - timedelta(days=back * step)
        commit = next((name for authored, name in commits if authored <= day), None)
        if commit is None:
            continue
        active = {path: entry for path, entry in entries_at(commit).items() if is_counted(path)}
        for path, entry in active.items():
            if entry.blob not in counted:
                counted[entry.blob] = Note(
                    path, workspace.site.file_in_git(path, entry), Role.TOPIC
                ).line_count
        points.append(Point(day, unseen + sum(counted[entry.blob] for entry in active.values())))
    return points
