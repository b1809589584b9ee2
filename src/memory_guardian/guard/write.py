"""What `guardian hook agent` does for Claude Code's events, once a payload concerns memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from memory_guardian import rules
from memory_guardian.edits.waiver import Waiver
from memory_guardian.errors import NoMemoryError
from memory_guardian.guard.baselines import with_baselines
from memory_guardian.guard.transition import Transition, new_findings
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Baseline
from memory_guardian.store import journal
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import store_of
from memory_guardian.text import wording
from memory_guardian.workspace import discovery, usage
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace, spelled_out

_WRITES = ("Write", "Edit", "MultiEdit")
_MOST_FINDINGS = 5
_MOST_CHARS = 9_000  # the host puts anything over 10,000 into a file


def on_session_start(place: Place) -> str:
    """Both the project's own memory and its host's memory of it."""
    workspaces: list[Workspace] = []
    with suppress(NoMemoryError):
        workspaces += discovery.discover(place).with_siblings()
    for own, name in discovery.project_memories(place.folder.resolve()).items():
        if own.is_dir() and all(workspace.root / workspace.layout.folder != own for workspace in workspaces):
            workspaces.append(discovery.as_layout(place, own, name, ""))
    damage: list[Finding] = []
    for workspace in workspaces:
        with _then_snapshot(workspace, "at the start of a session") as found:
            found += _errors(
                spelled_out(
                    workspace, rules.run(with_baselines(workspace, workspace.on_disk()), rules.DAMAGE)
                )
            )
        damage += found
    return _message("Memory Guardian found damage in your memory.", damage) if damage else ""


def after_tool(place: Place, tool: str, file: str) -> str:
    full = Path(file).parent.resolve() / Path(file).name
    try:
        workspace = discovery.discover(replace(place, folder=full.parent))
    except NoMemoryError:
        return ""
    path = full.relative_to(workspace.root).as_posix() if full.is_relative_to(workspace.root) else ""
    if not workspace.layout.holds(path):
        return ""
    if tool == "Read":
        usage.record_read(workspace, path)
    if tool not in _WRITES:
        return ""
    with _then_snapshot(workspace, f"after a write to {path}") as damage:
        damage += _damage_of_write(workspace, path)
    return _message(f"Memory Guardian: that write to {path} damaged your memory.", damage) if damage else ""


@contextmanager
def _then_snapshot(workspace: Workspace, summary: str) -> Iterator[list[Finding]]:
    """The snapshot is taken even if looking for damage fails, and says whether text was lost."""
    damage: list[Finding] = []
    try:
        yield damage
    finally:
        is_loss = any(finding.rule == "lost-content" for finding in damage)
        take_snapshot(store_of(workspace), "automatic", summary + journal.AFTER_A_LOSS * is_loss)


def _damage_of_write(workspace: Workspace, path: str) -> list[Finding]:
    """Only this note is reported: the others may differ from the snapshot because a branch was switched."""
    store, repo, now = store_of(workspace), workspace.usable_repo, workspace.on_disk()
    if last := journal.past_states(store)[-1:]:
        earlier = store.files(last[0].id)
    else:
        earlier = dict(workspace.at_commit(repo.head).tree.files) if repo else {}
    before = now.with_files([*earlier.items(), (path, earlier.get(path))])
    # An index entry is often written just before its note, so a dead link is no news yet.
    chosen = [rule for rule in rules.DAMAGE if rule.id != "dead-link"]
    found = new_findings(Transition(now, (Baseline(before, ""),), Waiver()), chosen, quick=True)
    own = (f for f in found if f.path == path and (f.severity is Severity.ERROR or f.rule == "secret"))
    return spelled_out(workspace, own)


def _errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.ERROR]


def _message(opening: str, findings: Sequence[Finding]) -> str:
    lines = [
        f"- {f.rule} at {wording.place(f.path, f.line)}: {f.message}. {f.hint}"
        for f in findings[:_MOST_FINDINGS]
    ]
    more = [f"- and {len(findings) - _MOST_FINDINGS} more: guardian check"] * (len(findings) > _MOST_FINDINGS)
    closing = "Repair this now (--yes skips Guardian's question), unless your user asked for exactly this."
    if any(finding.rule == "lost-content" for finding in findings):
        closing += " Outside git, `guardian snapshot` accepts a loss that was meant."
    return "\n".join([opening, *lines, *more, closing])[:_MOST_CHARS]
