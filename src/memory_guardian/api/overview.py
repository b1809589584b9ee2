"""All that the status page shows: the report, the loaded files, the recent changes and what to do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.api.check import Judged, Scope, judge
from memory_guardian.api.log import changes_of
from memory_guardian.api.places import memories_at
from memory_guardian.api.standing import NextStep
from memory_guardian.api.status import StatusReport, status_of
from memory_guardian.git import history
from memory_guardian.memory.caps import Load
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.note import Note
from memory_guardian.recovery.log import NoteChange
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.secrets import Secret
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace

_MONTH = timedelta(days=30)
#: The timeline of a busy memory covers fewer days, since every version in it is read.
_MOST_COMMITS = 200


@dataclass(frozen=True)
class LoadedFile:
    note: Note
    #: How full each of its caps is. Empty where the host loads it whole.
    loads: tuple[Load, ...]

    @property
    def cut(self) -> set[int]:
        """The numbers of the lines that the agent does not see whole."""
        spans = (load.cut for load in self.loads if load.cut)
        return {n for first, last in spans for n in range(first, min(last, self.note.line_count) + 1)}


@dataclass(frozen=True)
class Concern:
    """The findings of one rule at one level, and the command that fixes or lists them."""

    findings: tuple[Finding, ...]
    command: str


@dataclass(frozen=True)
class MemoryOverview:
    #: Its project's name and, for one of several subagents, its own folder's.
    name: str
    report: StatusReport
    loaded: tuple[LoadedFile, ...]
    #: The worst first.
    concerns: tuple[Concern, ...]
    #: Newest first: the changes since the date `since`.
    changes: tuple[NoteChange, ...]
    since: date
    #: The prefix for commands on this memory, such as "guardian -C DIR".
    command: str

    @property
    def fullest(self) -> Load | None:
        """The cap that is nearest to its limit, or furthest past it."""
        return max(self.report.caps, key=lambda load: load.used / max(1, load.limit), default=None)


@dataclass(frozen=True)
class Overview:
    today: date
    memories: tuple[MemoryOverview, ...]
    next_step: NextStep | None
    notices: tuple[str, ...]
    #: The credentials found in any of the memories. The page masks them in all of them.
    secrets: tuple[Secret, ...]


def overview_at(place: Place, *, may_fork: bool = False) -> Overview:
    """Return the overview of the memories at a place."""
    verdict = judge(memories_at(place), Scope(may_fork=may_fork))
    whole = status_of(verdict)
    reports = whole.memories or (whole,)
    return Overview(
        place.today,
        tuple(map(_overview_of, verdict.memories, reports, _names(reports))),
        whole.next_step,
        whole.notices,
        tuple(secret for judged in verdict.memories for secret in judged.memory.known_secrets.all),
    )


def _names(reports: Sequence[StatusReport]) -> Iterator[str]:
    counts = Counter(report.name for report in reports)
    for report in reports:
        folder = report.folder.rpartition("/")[2]
        is_told_by_folder = counts[report.name] > 1 and folder not in ("", "memory", "memories")
        yield f"{report.name}: {folder}" if is_told_by_folder else report.name


def _overview_of(judged: Judged, report: StatusReport, name: str) -> MemoryOverview:
    workspace, memory, since = judged.workspace, judged.memory, _start_of_timeline(judged.workspace)
    loaded = [
        LoadedFile(note, tuple(load for load in report.caps if load.path == note.path))
        for note in memory.view(loaded_files)
        if note.text.strip()
    ]
    changes = [] if workspace.git_trouble else changes_of(workspace, memory, str(since))
    return MemoryOverview(
        name,
        report,
        tuple(sorted(loaded, key=lambda file: (not file.cut, file.note.path != memory.layout.main))),
        tuple(_concerns(judged)),
        tuple(sorted(changes, key=lambda change: change.date, reverse=True)),
        since,
        workspace.command(),
    )


def _concerns(judged: Judged) -> Iterator[Concern]:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(judged.findings, key=lambda finding: -finding.severity.rank):
        groups.setdefault((finding.severity, finding.rule), []).append(finding)
    for (_, rule), findings in groups.items():
        is_fixable = any(finding.fixable for finding in findings)
        arguments = ("fix",) if is_fixable else ("check", "--select", rule, "--verbose")
        remedy = findings[0].remedy if len({finding.remedy for finding in findings}) == 1 else None
        command = judged.workspace.spelled(remedy) if remedy else judged.workspace.command(*arguments)
        yield Concern(tuple(findings), command)


def _start_of_timeline(workspace: Workspace) -> date:
    """Return the day a month before the last change, or a later one if that month had very many commits."""
    repo, scope = workspace.usable_repo, workspace.layout.scope
    commits = history.commits(repo, ["HEAD"], scope, f"-{_MOST_COMMITS}") if repo and repo.head else []
    days = [c.authored.date() for c in commits] or [s.taken.date() for s in store_of(workspace).snapshots()]
    start = min(max(days, default=workspace.today), workspace.today) - _MONTH
    return max(start, min(days)) if len(commits) == _MOST_COMMITS else start
