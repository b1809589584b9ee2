"""Take a snapshot, and judge all that has happened to memory since a guard last did. It knows no host."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise

from memory_guardian.edits.waiver import Waiver
from memory_guardian.guard.baselines import keep_open
from memory_guardian.guard.transition import Transition, new_findings
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.tree import File, History, same_bytes
from memory_guardian.rules import DAMAGE
from memory_guardian.store import journal, records
from memory_guardian.store.records import Heard
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import Store, store_of
from memory_guardian.workspace.workspace import Workspace, spelled_out

#: An index entry is often written just before its note, so a dead link is no news yet.
_RULES = tuple(rule for rule in DAMAGE if rule.id != "dead-link")
#: A guard that was away for longer has the rest judged as one step.
_MOST_STEPS = 10


@contextmanager
def on_duty(workspace: Workspace, guard: str) -> Iterator[Heard]:
    """How far a guard has got. One process at a time acts for it, so that nothing is said twice."""
    store = store_of(workspace)
    with store.locked(f"lock-{guard}"):
        yield records.read(store, Heard, guard)


def observe(workspace: Workspace, guard: str, summary: str) -> list[Finding]:
    """The damage that this guard has not been told of yet.

    Guardian's own writes and branch switches are none.
    """
    store, repo = store_of(workspace), workspace.usable_repo
    with on_duty(workspace, guard) as heard:
        latest = take_snapshot(store, "automatic", summary)
        now = workspace.on_disk()
        baselines = list(_steps_undone(store, now, heard))
        found = [
            f
            for f in _damage(store, now, baselines)
            if write_digest(f.path, now.tree.files.get(f.path)) not in heard.refused
        ]
        lost: dict[str, list[str]] = {}
        for finding in (finding for finding in found if finding.rule == "lost-content"):
            lost.setdefault(finding.since, []).append(finding.path)
        keep_open(workspace, now, lost, {path for one in baselines for path in now.differs_from(one.memory)})
        branch, head = (repo.branch, repo.head or "") if repo else ("", "")
        records.write(store, replace(heard, snapshot=latest.number, branch=branch, head=head), guard)
    return spelled_out(workspace, found)


def is_worth_telling(finding: Finding) -> bool:
    """A secret is, even in a note that git ignores."""
    return finding.severity is Severity.ERROR or finding.rule == "secret"


def write_digest(path: str, file: File | None) -> str:
    """What a write is known again by: its path and its result, whatever its line ends."""
    words = b" ".join(file.data.split()) if file and file.is_readable else b"\0"
    return hashlib.sha256(path.encode(errors="replace") + b"\0" + words).hexdigest()[:24]


def _damage(store: Store, now: Memory, baselines: Sequence[Baseline]) -> list[Finding]:
    if not baselines:
        return []
    change = Transition(now, tuple(baselines), Waiver(journal.accepted(store).lines))
    return [finding for finding in new_findings(change, _RULES, quick=True) if is_worth_telling(finding)]


def _steps_undone(store: Store, now: Memory, heard: Heard) -> Iterator[Baseline]:
    """Today's memory with each new step taken back, the oldest first."""
    workspace, repo = store.workspace, store.workspace.usable_repo
    states = journal.past_states(store)
    # A guard that is new starts from the state before this one or, failing that, from HEAD.
    start = sum(state.number <= heard.snapshot for state in states) - 1 if heard.snapshot else len(states) - 2
    new = states[max(0, start) :]
    operations = {(operation.before, operation.after) for operation in journal.operations(store)}
    pairs = list(pairwise([*new[:-_MOST_STEPS][:1], *new[-_MOST_STEPS:]]))
    steps = [
        (a.short, store.texts(a.id), store.texts(b.id)) for a, b in pairs if (a.id, b.id) not in operations
    ]
    if not heard.snapshot and not pairs and repo and repo.head:
        steps = [
            (repo.head[:12], dict(workspace.at_commit(repo.head).tree.files), store.texts(states[-1].id))
        ]
    past = now.tree.history if repo else History(versions=partial(journal.versions, store))
    checked_out = _checked_out_since(workspace, heard) if steps else {}
    for state, before, after in steps:
        undone = {
            path: before.get(path)
            for path in {*before, *after}
            if not same_bytes(before.get(path), after.get(path))
        }
        undone = {path: file for path, file in undone.items() if path not in workspace.out_of_sight.sparse}
        for path in undone.keys() & checked_out.keys():
            was, became = checked_out[path]
            undone[path] = became if _same_text(now, path, was, undone[path]) else undone[path]
        if undone:
            earlier = now.with_files(undone.items())
            yield Baseline(earlier.at(replace(earlier.tree, history=past, commit=heard.head)), state)


def _checked_out_since(workspace: Workspace, heard: Heard) -> Mapping[str, tuple[File | None, File | None]]:
    """After a switch of branches: each file as the old branch had it, and as the new one does."""
    repo = workspace.usable_repo
    is_switched = (
        repo and heard.head and repo.head != heard.head and (repo.branch != heard.branch or not repo.branch)
    )
    if not repo or not is_switched or not repo.commit_of(heard.head):
        return {}
    old, new = (workspace.at_commit(commit).tree.files for commit in (heard.head, repo.head))
    return {path: (old.get(path), new.get(path)) for path in {*old, *new}}


def _same_text(now: Memory, path: str, one: File | None, other: File | None) -> bool:
    if one is None or other is None:
        return one is other
    return now.note_of(path, one).text == now.note_of(path, other).text
