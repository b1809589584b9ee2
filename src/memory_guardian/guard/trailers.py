"""Add trailers to a commit message that record which damage was intended, so that every clone knows."""

import os
from dataclasses import replace
from pathlib import Path

from memory_guardian import rules
from memory_guardian.changes import commit_context
from memory_guardian.changes.commits import staged_change
from memory_guardian.changes.judge import Transition, new_findings
from memory_guardian.git import history
from memory_guardian.memory.findings import Severity
from memory_guardian.memory.waiver import Waiver
from memory_guardian.rules import DAMAGE
from memory_guardian.store import journal
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace.workspace import Workspace


def allowed_by_environment() -> set[str]:
    """Return the rules that GUARDIAN_ALLOW names."""
    return {rules.rule_named(name).id for name in history.allowed_rules(os.environ.get("GUARDIAN_ALLOW", ""))}


def trailers_due(change: Transition) -> set[str]:
    """Return the rules that need a trailer: those whose damage in this commit was all accepted."""
    by_environment = allowed_by_environment()
    allowed = [rule for rule in DAMAGE if rule.id in by_environment | change.waiver.rules]
    firing = {f.rule for f in new_findings(replace(change, waiver=Waiver()), allowed, quick=True)}
    # A note that was deleted on purpose is recorded even where it is too small to have stopped the commit.
    deleted = change.baselines[0].memory.notes.keys() - change.memory.notes.keys()
    firing |= {"lost-content" for removal in change.waiver.removals if removal.path in deleted}
    # A trailer covers the whole commit, so it must not hide damage that nobody accepted.
    unmeant = {f.rule for f in new_findings(change, allowed, quick=True) if f.severity is Severity.ERROR}
    return firing - (unmeant - by_environment)


def add_trailers(workspace: Workspace, message: Path) -> None:
    """Add a trailer to the commit message for each rule whose damage in this commit was accepted."""
    repo, store = workspace.require_repo("A commit"), store_of(workspace)
    journal.close_committed(store)
    if not journal.awaiting_commit(store):
        journal.waiver_flag(store).unlink(missing_ok=True)
    written = message.read_bytes().partition(b"------------------------ >8")[0]
    if not repo.git.run("stripspace", "--strip-comments", stdin=written).strip():
        return  # an empty message aborts the commit, and a trailer would stop it from doing so
    if not commit_context.touches_memory(workspace):
        return
    for rule in sorted(trailers_due(staged_change(workspace))):
        # Give every option explicitly, since the user's trailer settings could drop or reformat the trailer.
        options = ("--in-place", "--no-divider", "--if-exists=addIfDifferent", "--if-missing=add")
        trailer = f"--trailer={history.TRAILER}: {rule}"
        repo.git.run("-c", "trailer.separators=:", "interpret-trailers", *options, trailer, str(message))
