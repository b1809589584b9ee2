"""What `guardian hook agent` does for Claude Code's events, once a payload concerns memory."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from memory_guardian import rules
from memory_guardian.model import wording
from memory_guardian.model.errors import NoMemoryError
from memory_guardian.model.findings import Finding, Severity
from memory_guardian.model.memory import Baseline
from memory_guardian.model.plan import Waiver
from memory_guardian.recovery.keeping import take_snapshot
from memory_guardian.reports.change import Transition, new_findings
from memory_guardian.reports.check import check_disk, runnable
from memory_guardian.storage import discovery, host_settings, journal, usage
from memory_guardian.storage.clock import current_date
from memory_guardian.storage.snapshots import store_of
from memory_guardian.storage.workspace import Workspace

_WRITES = ("Write", "Edit", "MultiEdit")
_MOST_FINDINGS = 5
_MOST_CHARS = 9_000  # the host puts anything over 10,000 into a file


def on_session_start(cwd: str) -> None:
    """Both the project's own memory and Claude Code's memory of it."""
    today, folder = current_date(), Path(cwd).resolve()
    workspaces: list[Workspace] = []
    with suppress(NoMemoryError):
        workspaces += discovery.with_siblings(discovery.discover(folder, today))
    own = host_settings.claude_memory_of(folder).resolve()
    if own.is_dir() and all(workspace.root / workspace.layout.folder != own for workspace in workspaces):
        workspaces.append(discovery.as_layout(own, "claude-code", today, ""))
    damage: list[Finding] = []
    for workspace in workspaces:
        with _then_snapshot(workspace, "at the start of a session") as found:
            found += _errors(check_disk(workspace, rules.DAMAGE).findings)
        damage += found
    if damage:
        print(
            _message("Memory Guardian found damage in your memory.", damage)
            .encode("ascii", "backslashreplace")
            .decode()
        )


def after_tool(tool: str, file: str) -> None:
    full = Path(file).parent.resolve() / Path(file).name
    try:
        workspace = discovery.discover(full.parent, current_date())
    except NoMemoryError:
        return
    path = full.relative_to(workspace.root).as_posix() if full.is_relative_to(workspace.root) else ""
    if not workspace.layout.holds(path):
        return
    if tool == "Read":
        usage.record_read(workspace, path)
    elif tool in _WRITES:
        with _then_snapshot(workspace, f"after a write to {path}") as damage:
            damage += _damage_of_write(workspace, path)
            if damage:
                context = _message(f"Memory Guardian: that write to {path} damaged your memory.", damage)
                print(
                    json.dumps(
                        {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": context}}
                    )
                )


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
    return list(runnable(workspace, own))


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
