"""A verdict as a report: with memory's size, and notices about the run itself."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memory_guardian.analysis.health.size import ZONES, Totals, active_lines, totals_of, zone_of
from memory_guardian.api.check import Verdict
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.memory.findings import INTERNAL, Finding, Severity
from memory_guardian.store.journal import unfinished_notice
from memory_guardian.text import wording
from memory_guardian.text.paths import matches
from memory_guardian.workspace.workspace import Workspace

_LARGE_FOLDER = 20
_NOT_NOTES = re.compile(
    r"(?i)\..*|.*skills?|docs?|src|lib|tests?|apps?|packages|plugins|extensions|scripts|tools|vendor"
    r"|node_modules"
)


@dataclass(frozen=True)
class MemoryReport:
    layout: str
    folder: str
    status: str
    zone: str
    totals: Totals


@dataclass(frozen=True)
class CheckReport:
    root: Path
    #: The first memory's layout, and its folder from the root.
    layout: str
    folder: str
    #: "critical" with any error, "warn" with any warning, else "ok".
    status: str
    #: The worst zone of any memory, and the size of all together.
    zone: str
    totals: Totals
    findings: tuple[Finding, ...]
    #: Facts about the run itself, such as an operation that did not finish.
    notices: tuple[str, ...] = ()
    #: Each memory that was judged.
    memories: tuple[MemoryReport, ...] = ()
    #: The lines that count toward a zone: not the archive's, nor what a host generates.
    active_lines: int = 0
    #: The way from the top of the repository to the root.
    prefix: str = field(default="", repr=False, metadata=INTERNAL)
    #: The command that mends the fixable findings.
    fix_command: str = field(default="", repr=False, metadata=INTERNAL)


def report_of(verdict: Verdict) -> CheckReport:
    """The verdict together with memory's size, for which every note is read."""
    lines = [active_lines(one.memory) for one in verdict.memories]
    parts = [
        MemoryReport(
            one.workspace.layout.name,
            one.workspace.layout.folder,
            _status(one.findings),
            zone_of(own_lines, one.memory.config),
            totals_of(one.memory.notes.values()),
        )
        for one, own_lines in zip(verdict.memories, lines, strict=True)
    ]
    workspaces = [one.workspace for one in verdict.memories]
    said = [notice for workspace in workspaces for notice in notices(workspace, others=len(workspaces) == 1)]
    repo = workspaces[0].usable_repo
    return CheckReport(
        root=workspaces[0].root,
        layout=parts[0].layout,
        folder=parts[0].folder,
        status=_status(verdict.findings),
        zone=max((part.zone for part in parts), key=ZONES.index),
        totals=sum((part.totals for part in parts[1:]), parts[0].totals),
        findings=tuple(verdict.findings),
        notices=tuple(dict.fromkeys(said)),
        memories=tuple(parts),
        active_lines=sum(lines),
        prefix=repo.prefix if repo else "",
        fix_command=workspaces[0].command("fix", alone=len(workspaces) == 1),
    )


def notices(workspace: Workspace, *, others: bool = True) -> Iterator[str]:
    """What a report should say about the run itself. With `others`, that includes the memories left out."""
    if others and workspace.others:
        folders = wording.listed(f"{layout.folder or '.'}/" for layout in workspace.others)
        yield (
            f"There is also memory in {folders}. To choose one: {workspace.with_siblings()[1].command('...')}"
        )
    if (index := workspace.config.paths.index) and not (workspace.root / index).exists():
        yield f"paths.index names {index}, which does not exist. `{workspace.command('reindex')}` makes it."
    yield from _folders_beside(workspace)
    if workspace.git_trouble:
        yield f"History was not read, because {workspace.git_trouble}"
    yield from unfinished_notice(workspace)
    yield from workspace.submodule_notices()


def _folders_beside(workspace: Workspace) -> Iterator[str]:
    """Where the root is an agent's own workspace, a large folder of notes there is likely memory too."""
    layout = workspace.layout
    if layout.folder != "memory" or not layout.takes_layers:
        return
    outside = (
        path for path in workspace.site.markdown_files if "/" in path and not matches(path, layout.excluded)
    )
    sizes = Counter(
        path.partition("/")[0]
        for path in outside
        if not any(one.watches(path) for one in (layout, *workspace.others))
    )
    large = [
        f"{name}/"
        for name, size in sizes.most_common()
        if size >= _LARGE_FOLDER and not _NOT_NOTES.fullmatch(name)
    ]
    if large:
        yield (
            f"Not checked: {wording.listed(large, 3)}. If that is memory, "
            f"list it under paths.include in {CONFIG_FILE}."
        )


def _status(findings: Iterable[Finding]) -> str:
    levels = {finding.severity for finding in findings}
    return "critical" if Severity.ERROR in levels else "warn" if Severity.WARNING in levels else "ok"
