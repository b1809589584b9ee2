"""Snapshot memory when a commit is refused, so that nothing is lost, and count the refusals in a row."""

from dataclasses import replace
from datetime import datetime

from memory_guardian.store import records
from memory_guardian.store.records import Refusals
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace.workspace import Workspace


def record_refusal(workspace: Workspace) -> Refusals:
    """Take a snapshot, and count one more refusal."""
    store = store_of(workspace)
    take_snapshot(store, "a commit was refused")
    now = datetime.combine(workspace.today, datetime.now().time())
    so_far = standing_refusals(workspace) or Refusals(_head(workspace), f"{now:%Y-%m-%d %H:%M}")
    records.write(store, counted := replace(so_far, count=so_far.count + 1))
    return counted


def standing_refusals(workspace: Workspace) -> Refusals | None:
    """Return the refusals since the last successful commit, or None if there were none."""
    recorded = records.read(store_of(workspace), Refusals)
    return recorded if recorded.count and recorded.head == _head(workspace) else None


def _head(workspace: Workspace) -> str:
    return (workspace.usable_repo and workspace.usable_repo.head) or ""
