"""Take a snapshot, and check all changes to memory since a guard's last check. Nothing is host-specific."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum, auto

from memory_guardian.changes.judge import Transition, new_findings
from memory_guardian.changes.uncommitted import keep_open
from memory_guardian.changes.unseen import unseen_change
from memory_guardian.guard import objections
from memory_guardian.guard.objections import digest_of
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.rules import DAMAGE
from memory_guardian.store import records
from memory_guardian.store.records import LastLook
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import Store, store_of
from memory_guardian.workspace.workspace import Workspace, spelled_out

#: An index entry is often written just before its note, so a dead link is not reported yet.
_RULES = tuple(rule for rule in DAMAGE if rule.id != "dead-link")


class Guard(StrEnum):
    COMMIT = auto()
    AGENT = auto()
    WATCH = auto()


@contextmanager
def last_look(workspace: Workspace, guard: Guard) -> Iterator[LastLook]:
    """Lock and provide a guard's record, so that two processes never report the same damage."""
    store = store_of(workspace)
    with store.locked(f"lock-{guard}"):
        yield records.read(store, LastLook, guard)


def observe(workspace: Workspace, guard: Guard, summary: str) -> tuple[Transition, list[Finding]]:
    """Return the change since this guard's last check, and the damage in it."""
    store, repo = store_of(workspace), workspace.usable_repo
    with last_look(workspace, guard) as last:
        latest = take_snapshot(store, summary)
        change = unseen_change(store, workspace.on_disk(), last)
        found = new_findings(change, _RULES, quick=True) if change.baselines else []
        found = [f for f in found if is_worth_telling(f) and not _was_let_through(store, change, f.path)]
        changed = {path for one in change.baselines for path in change.memory.differs_from(one.memory)}
        keep_open(workspace, change.memory, found, changed)
        branch, head = (repo.branch, repo.head or "") if repo else ("", "")
        records.write(store, replace(last, snapshot=latest.number, branch=branch, head=head), guard)
    return change, spelled_out(workspace, found)


def is_worth_telling(finding: Finding) -> bool:
    """Whether a guard reports this finding: any error, and a secret even in a note that git ignores."""
    return finding.severity is Severity.ERROR or finding.rule == "secret"


def _was_let_through(store: Store, change: Transition, path: str) -> bool:
    """Whether the change to this note is exactly a write that a guard allowed when it was repeated."""
    after = digest_of(path, change.memory.documents.get(path))
    before = {digest_of(path, baseline.memory.documents.get(path)) for baseline in change.baselines}
    return any(
        one.is_overruled and one.after == after and one.before in before for one in objections.standing(store)
    )
