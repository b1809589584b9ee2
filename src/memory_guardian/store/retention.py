"""Take snapshots, and decide which old ones may be deleted."""

from collections.abc import Collection, Mapping
from itertools import pairwise

from memory_guardian.errors import GuardianError
from memory_guardian.memory.tree import File, same_bytes
from memory_guardian.store import journal
from memory_guardian.store.snapshots import Snapshot, SnapshotKind, Store, current_files, linked_files

_AUTOMATIC_KEPT = 25
_EXPIRE_EVERY = 25


def take_snapshot(store: Store, summary: str, kind: SnapshotKind = SnapshotKind.AUTOMATIC) -> Snapshot:
    """Take a snapshot and return it. If an automatic one would equal the last, return the last instead."""
    with store.locked():
        files, staged = current_files(store.workspace)
        last = next(reversed(journal.past_states(store)), None)
        if (
            last
            and kind == SnapshotKind.AUTOMATIC
            and _are_same(store.texts(last.id), files | linked_files(store.workspace, files))
            and _adds_nothing(staged, files, store, last)
        ):
            return last
        snapshot = store.save(kind, summary, files, staged)
        if kind == SnapshotKind.AUTOMATIC and snapshot.number % _EXPIRE_EVERY == 0:
            _expire(store)
        return snapshot


def prunable(store: Store, keep: int, older_than_days: int) -> list[Snapshot]:
    """Return the old snapshots that may be deleted.

    The newest `keep` stay, as do those of an unfinished operation and the last copy of each credential.
    """
    snapshots, operations = store.snapshots(), journal.operations(store)
    newest = snapshots[len(snapshots) - keep :] if keep < len(snapshots) else snapshots
    kept = {
        s.id for s in snapshots if max(0, (store.workspace.today - s.taken.date()).days) < older_than_days
    }
    kept |= {snapshot.id for snapshot in newest}
    saved: set[bytes] = set()
    for snapshot in reversed(snapshots):
        file = store.files(snapshot.id).get(store.workspace.layout.credentials_file)
        if file and not saved.issuperset(lines := file.data.splitlines()):
            saved.update(lines)
            kept.add(snapshot.id)
    for operation in operations:  # an undo needs both sides
        sides = {operation.before, operation.after}
        if sides & kept or any(journal.late_writes(store, operation)):
            kept |= sides
    if killed := journal.unfinished(store):
        kept |= {killed.before, killed.after}
    return [snapshot for snapshot in snapshots if snapshot.id not in kept]


def prune(store: Store, snapshots: Collection[Snapshot]) -> None:
    """Remove these snapshots, and the operations that can then no longer be undone."""
    with store.locked():
        ids = {snapshot.id for snapshot in snapshots}
        if not ids <= {snapshot.id for snapshot in store.snapshots()}:
            raise GuardianError("The snapshots changed since the preview.", "Run the command again.")
        for operation in journal.operations(store):
            if operation.before in ids:
                journal.forget(store, operation)
        store.remove(snapshots)


def _adds_nothing(
    staged: Mapping[str, File], files: Mapping[str, File], store: Store, last: Snapshot
) -> bool:
    only_staged = {path: file for path, file in staged.items() if not same_bytes(file, files.get(path))}
    saved = store.files(last.id, "staged") if only_staged else {}
    return all(same_bytes(file, saved.get(path)) for path, file in only_staged.items())


def _are_same(old: Mapping[str, File], new: Mapping[str, File]) -> bool:
    return old.keys() == new.keys() and all(same_bytes(file, new[path]) for path, file in old.items())


def _expire(store: Store) -> None:
    """Delete old automatic snapshots whose every line is also in the next one, and pack the rest."""
    states, spare = journal.past_states(store), []
    for earlier, later in list(pairwise(states[:-_AUTOMATIC_KEPT]))[-2 * _EXPIRE_EVERY :]:
        if earlier.kind == later.kind == SnapshotKind.AUTOMATIC and _holds_all(store, later, earlier):
            spare.append(earlier)
    store.remove(spare)


def _holds_all(store: Store, later: Snapshot, earlier: Snapshot) -> bool:
    newer = store.texts(later.id)
    older = [*store.texts(earlier.id).items(), *store.files(earlier.id, "staged").items()]
    return all(
        path in newer
        and (
            file.blob == newer[path].blob
            or set(newer[path].data.splitlines()).issuperset(file.data.splitlines())
        )
        for path, file in older
    )
