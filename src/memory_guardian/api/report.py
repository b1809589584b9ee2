"""Build the report of `check`: a verdict's findings, memory's size, and notices about the run itself."""

import operator
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path

from memory_guardian.analysis.health.size import ZONES, Totals, active_lines, totals_of, zone_of
from memory_guardian.api.check import Judged, Verdict
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.memory.findings import INTERNAL, Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.store.journal import unfinished_notice
from memory_guardian.text import wording
from memory_guardian.text.paths import matches
from memory_guardian.workspace.nested import outside_of, possible_roots
from memory_guardian.workspace.workspace import Workspace

_LARGE_FOLDER = 20
_NOT_NOTES = re.compile(
    r"(?i)\..*|.*skills?|docs?|src|lib|tests?|apps?|packages|plugins|extensions|scripts|tools|vendor"
    r"|node_modules"
)


@dataclass(frozen=True)
class Summary:
    """The size and the findings of one memory, or of several together, in figures."""

    layout: str
    folder: str
    #: "critical" with any error, "warn" with any warning, else "ok".
    status: str
    #: The worst zone of any of the memories.
    zone: str
    totals: Totals
    #: The lines that count toward a zone: not the archive's, nor what a host generates.
    lines: int
    errors: int
    warnings: int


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
    memories: tuple[Summary, ...] = ()
    #: The lines that count toward a zone: not the archive's, nor what a host generates.
    active_lines: int = 0
    #: The project or the host that the first memory belongs to.
    name: str = ""
    #: The path from the top of the repository to the root.
    prefix: str = field(default="", repr=False, metadata=INTERNAL)
    #: The command that fixes the fixable findings.
    fix_command: str = field(default="", repr=False, metadata=INTERNAL)


def summary_of(memories: Sequence[Judged]) -> Summary:
    """Return the combined figures of these memories, labelled with the first one's layout and folder."""
    layout, lines = memories[0].workspace.layout, [one.memory.view(active_lines) for one in memories]
    levels = Counter(finding.severity for one in memories for finding in one.findings)
    errors, warnings = levels[Severity.ERROR], levels[Severity.WARNING]
    return Summary(
        layout.name,
        memories[0].workspace.shown(layout.folder).rstrip("/"),
        "critical" if errors else "warn" if warnings else "ok",
        max(map(zone_of, lines, (one.memory.config for one in memories)), key=ZONES.index),
        reduce(operator.add, (one.memory.view(_totals) for one in memories)),
        sum(lines),
        errors,
        warnings,
    )


def _totals(memory: Memory) -> Totals:
    return totals_of(memory.notes.values())


def report_of(verdict: Verdict) -> CheckReport:
    """Return the report for a verdict. This reads every note, to measure memory's size."""
    whole, workspaces = summary_of(verdict.memories), [one.workspace for one in verdict.memories]
    said = [notice for workspace in workspaces for notice in notices(workspace, others=len(workspaces) == 1)]
    said += _folders_beside(workspaces)
    said += _uncovered(workspaces) if not verdict.scope.only_new else ()
    repo = workspaces[0].usable_repo
    return CheckReport(
        root=workspaces[0].root,
        layout=whole.layout,
        folder=workspaces[0].layout.folder,
        status=whole.status,
        zone=whole.zone,
        totals=whole.totals,
        findings=tuple(verdict.findings),
        notices=tuple(dict.fromkeys(said)),
        memories=tuple(summary_of([one]) for one in verdict.memories),
        active_lines=whole.lines,
        name=workspaces[0].name,
        prefix=repo.prefix if repo else "",
        fix_command=workspaces[0].command("fix", alone=len(workspaces) == 1),
    )


def notices(workspace: Workspace, *, others: bool = True) -> Iterator[str]:
    """Yield the notices about the run itself. With `others`, also name the memories that were left out."""
    if others and workspace.others:
        folders = wording.listed(f"{layout.folder or '.'}/" for layout in workspace.others)
        yield (
            f"There is also memory in {folders}. To choose one: {workspace.with_siblings()[1].command('...')}"
        )
    if (index := workspace.config.paths.index) and not (workspace.root / index).exists():
        yield f"paths.index names {index}, which does not exist. `{workspace.command('reindex')}` makes it."
    if workspace.git_trouble:
        yield f"History was not read, because {workspace.git_trouble}"
    yield from workspace.site.unchecked
    yield from unfinished_notice(workspace)
    yield from workspace.submodule_notices()


def _uncovered(workspaces: Sequence[Workspace]) -> Iterator[str]:
    """Yield a notice about unchecked subfolders that have a MEMORY.md, but no other clear sign of memory."""
    first = workspaces[0]
    if first.is_named or first.layout.is_vault or first.shown_as or first.git_trouble:
        return
    named = outside_of(first, (path for path in first.site.markdown_files if path.endswith("/MEMORY.md")))
    covered = {workspace.root for workspace in workspaces}
    if roots := [root for root in possible_roots(named) if first.root / root not in covered]:
        check = first.command("check", roots[0], alone=False)
        yield f"Not checked, though it looks like memory: {wording.listed(roots)}. To check one: {check}"


def _folders_beside(workspaces: Sequence[Workspace]) -> Iterator[str]:
    """Yield a notice about large unchecked folders of notes in an agent's workspace, which may be memory."""
    workspace, layout = workspaces[0], workspaces[0].layout
    if layout.folder != "memory" or not layout.takes_layers or workspace.shown_as:
        return
    outside = (
        path for path in workspace.site.markdown_files if "/" in path and not matches(path, layout.excluded)
    )
    nested = tuple(one.shown_as for one in workspaces if one.shown_as)
    outside = (path for path in outside if not path.startswith(nested))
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
