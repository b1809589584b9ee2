"""The health report of memory as it is on the disk, or in one commit."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memory_guardian import rules
from memory_guardian.health.size import Totals, active_lines, totals_of, zone_of
from memory_guardian.model.config import CONFIG_FILE
from memory_guardian.model.errors import NoMemoryError
from memory_guardian.model.findings import Finding, Severity
from memory_guardian.model.memory import Baseline, Memory
from memory_guardian.model.tree import Tree
from memory_guardian.rules import Rule
from memory_guardian.storage import journal, staging
from memory_guardian.storage.snapshots import store_of
from memory_guardian.storage.workspace import Workspace


@dataclass(frozen=True)
class CheckReport:
    root: Path
    layout: str
    #: The memory folder, from the root.
    folder: str
    #: "critical" with any error, "warn" with any warning, else "ok".
    status: str
    zone: str
    totals: Totals
    findings: tuple[Finding, ...]
    #: Facts about the run itself, such as other memories at the same root.
    notices: tuple[str, ...] = ()


def check_disk(workspace: Workspace, chosen: Sequence[Rule]) -> CheckReport:
    memory = workspace.on_disk()
    if rules.RULES["lost-content"] in chosen or not memory.notes:
        memory = replace(memory, baselines=_baselines(workspace, memory))
    folder = workspace.config.text("paths.memory")
    had_notes = any(baseline.memory.notes for baseline in memory.baselines)
    if folder and not memory.tree.exists(folder) and not had_notes:
        raise NoMemoryError(
            f"paths.memory names {folder}, which does not exist.", f"Mend it in {CONFIG_FILE}."
        )
    return report_of(workspace, memory, rules.run(memory, chosen))


def report_of(workspace: Workspace, memory: Memory, findings: Iterable[Finding]) -> CheckReport:
    found = tuple(runnable(workspace, findings))
    levels = {finding.severity for finding in found}
    return CheckReport(
        root=workspace.root,
        layout=workspace.layout.name,
        folder=workspace.layout.folder,
        status="critical" if Severity.ERROR in levels else "warn" if Severity.WARNING in levels else "ok",
        zone=zone_of(active_lines(memory), workspace.config),
        totals=totals_of(memory.notes.values()),
        findings=found,
        notices=tuple(notices(workspace)),
    )


def notices(workspace: Workspace) -> Iterable[str]:
    for other in workspace.others:
        folder = other.folder or "."
        yield f"There is also {other.name} memory in {folder}/. To choose it: guardian -C {folder} ..."
    if (index := workspace.config.text("paths.index")) and not (workspace.root / index).exists():
        yield f"paths.index names {index}, which does not exist. `guardian reindex` makes it."
    if workspace.git_trouble:
        yield f"History was not read, because {workspace.git_trouble}"
    if operation := journal.unfinished(store_of(workspace)):
        yield operation.notice


def command_for(workspace: Workspace) -> str:
    """How to call Guardian from the current folder so that it finds this memory."""
    here = Path.cwd()
    folder = workspace.root / workspace.layout.folder if workspace.others else workspace.root
    if here.is_relative_to(folder) and workspace.layout.name != "notes":
        return "guardian"
    return (
        f"guardian -C {shlex.quote(str(folder.relative_to(here) if folder.is_relative_to(here) else folder))}"
    )


def runnable(workspace: Workspace, findings: Iterable[Finding]) -> Iterable[Finding]:
    command = command_for(workspace)
    if command == "guardian":
        return findings
    return (replace(finding, hint=finding.hint.replace("guardian ", f"{command} ")) for finding in findings)


def _baselines(workspace: Workspace, memory: Memory) -> tuple[Baseline, ...]:
    """HEAD or, for memory that git does not hold, the last snapshot."""
    repo, store = workspace.usable_repo, store_of(workspace)
    head = workspace.at_commit(repo.head) if repo and repo.head else None
    if repo and head and head.notes:
        if not head.notes.keys() <= memory.notes.keys():  # a sparse checkout has lost nothing
            sparse = staging.left_out_by_sparse_checkout(repo, workspace.scope, memory.notes)
            head = head.with_files((path, None) for path in sparse)
        return (Baseline(head, "HEAD", journal.awaiting_commit(store).lines),)
    if workspace.git_trouble or journal.unfinished(store):
        return ()
    return tuple(Baseline(workspace.memory(Tree(files)), "") for files in journal.states_to_compare(store))
