"""What runs during a commit: the verdict on what is staged, and the trailer for an accepted loss."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memory_guardian.cli.exits import FINDINGS, FINE
from memory_guardian.model.errors import GuardianError
from memory_guardian.model.findings import Severity
from memory_guardian.model.hosts import LAYOUT_NAMES
from memory_guardian.storage import commit_context, discovery
from memory_guardian.storage.clock import current_date
from memory_guardian.storage.workspace import Workspace

if TYPE_CHECKING:
    from memory_guardian.rules import Rule


def run_git_hook(hook: str, roots: str, message_file: str = "") -> int:
    """Installed hooks call this, so its arguments are a stored format: `roots` is [LAYOUT:]DIR, by tabs."""
    workspaces = list(_workspaces(roots.split("\t")))
    if hook in ("pre-commit", "pre-merge-commit"):
        return judge(workspaces, None, Severity.ERROR)
    if hook != "commit-msg" or not message_file:
        raise GuardianError(
            f"'{hook}' is not a hook that Guardian runs this way.", "Run `guardian hook install` again."
        )
    for workspace in workspaces:
        _add_trailers(workspace, Path(message_file).resolve())
    return FINE


def judge(
    workspaces: Sequence[Workspace],
    chosen: "Sequence[Rule] | None",
    fail_on: Severity,
    *,
    base: str | None = None,
    verbose: bool = False,
) -> int:
    """Say nothing of a clean commit, one line of new upkeep, and refuse new damage."""
    touched = [workspace for workspace in workspaces if base or commit_context.touches_memory(workspace)]
    if not touched:
        return FINE
    from memory_guardian.reports import change
    from memory_guardian.reports.check import runnable
    from memory_guardian.rules import RULES

    allowed = change.allowed_by_environment()
    rules = [rule for rule in (RULES.values() if chosen is None else chosen) if rule.id not in allowed]
    found = [
        finding
        for workspace in touched
        for finding in runnable(
            workspace, change.new_findings(change.staged_change(workspace, base), rules, quick=not verbose)
        )
    ]
    if not found:
        return FINE
    from memory_guardian.render import findings, terminal

    blocking = [f for f in found if RULES[f.rule].is_damage and f.severity.rank >= fail_on.rank]
    if blocking:
        merging = bool(commit_context.merged_commits(touched[0].require_repo("--staged")))
        untracked = [path for workspace in touched for path in commit_context.untracked_notes(workspace)]
        terminal.show(findings.refusal(blocking, untracked, merging=merging, verbose=verbose))
        return FINDINGS
    # A log that grows past 300 lines is not worth a word at every commit.
    if worth_a_word := [finding for finding in found if finding.severity is not Severity.NOTE or verbose]:
        terminal.show(findings.grouped(found, verbose=True) if verbose else [findings.aside(worth_a_word)])
    return FINE


def _workspaces(roots: Sequence[str]) -> Iterator[Workspace]:
    """A hook may serve branches, or repositories, that have no memory. It has nothing to say there."""
    today = current_date()
    for root in roots:
        layout, _, path = root.partition(":")
        if layout in LAYOUT_NAMES and path:
            yield discovery.as_layout(Path(path).resolve(), layout, today)
            continue
        folder = Path(root).resolve()
        if found := discovery.workspace_at(folder, today) or discovery.workspace_at(
            folder, today, rev="HEAD"
        ):
            yield from discovery.with_siblings(found)


def _add_trailers(workspace: Workspace, message: Path) -> None:
    from memory_guardian.reports import change
    from memory_guardian.storage import history, journal
    from memory_guardian.storage.snapshots import store_of

    repo, store = workspace.require_repo("A commit"), store_of(workspace)
    if not journal.awaiting_commit(store):
        journal.waiver_flag(store).unlink(missing_ok=True)
    written = message.read_bytes().partition(b"------------------------ >8")[0]
    if not repo.git.run("stripspace", "--strip-comments", stdin=written).strip():
        return  # an empty message aborts the commit, and a trailer would stop it from doing so
    due = (
        change.trailers_due(change.staged_change(workspace))
        if commit_context.touches_memory(workspace)
        else set()
    )
    for rule in sorted(due):
        options = ("--in-place", "--if-exists=addIfDifferent", f"--trailer={history.TRAILER}: {rule}")
        repo.git.run("interpret-trailers", *options, str(message))
