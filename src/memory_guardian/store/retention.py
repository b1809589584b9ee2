"""Take snapshots, and decide which old ones may go."""

from collections.abc import Collection, Mapping

from memory_guardian.errors import GuardianError
from memory_guardian.memory.tree import File, same_bytes
from memory_guardian.store import journal
from memory_guardian.store.snapshots import Snapshot, Store, current_files

_AUTOMATIC_KEPT = 50
_EXPIRE_EVERY = 25


def take_snapshot(store: Store, kind: str, summary: str) -> Snapshot:
    """An automatic snapshot that would equal the last one is not taken."""
    with store.locked():
        files, staged = current_files(store.workspace)
        last = next(reversed(journal.past_states(store)), None)
        if last and kind == "automatic" and _are_same(store.files(last.id), files):
            return last
        snapshot = store.save(kind, summary, files, staged)
        if kind == "automatic" and snapshot.number % _EXPIRE_EVERY == 0:
            _expire(store, files)
        return snapshot


def prunable(store: Store, keep: int, older_than_days: int) -> list[Snapshot]:
    """Old snapshots, but for the newest few, an unfinished operation, and the last copy of a credential."""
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
    if operations and operations[-1].state == "started":
        kept |= {operations[-1].before, operations[-1].after}
    return [snapshot for snapshot in snapshots if snapshot.id not in kept]


def prune(store: Store, snapshots: Collection[Snapshot]) -> None:
    with store.locked():
        ids = {snapshot.id for snapshot in snapshots}
        if not ids <= {snapshot.id for snapshot in store.snapshots()}:
            raise GuardianError("The snapshots changed since the preview.", "Run the command again.")
        for operation in journal.operations(store):
            if operation.before in ids:
                journal.forget(store, operation)
        store.remove(snapshots)


def _are_same(old: Mapping[str, File], new: Mapping[str, File]) -> bool:
    return old.keys() == new.keys() and all(same_bytes(file, new[path]) for path, file in old.items())


def _expire(store: Store, now: Mapping[str, File]) -> None:
    """Only a snapshot whose every line is still on the disk goes by itself."""
    lines = {line for file in now.values() for line in file.data.splitlines()}
    survives: dict[str, bool] = {}

    def is_spare(snapshot: Snapshot) -> bool:
        for file in (*store.files(snapshot.id).values(), *store.files(snapshot.id, "staged").values()):
            if file.blob not in survives:
                survives[file.blob] = lines.issuperset(file.data.splitlines())
            if not survives[file.blob]:
                return False
        return True

    automatic = [snapshot for snapshot in store.snapshots() if snapshot.kind == "automatic"]
    if spare := [s for s in automatic[:-_AUTOMATIC_KEPT][-2 * _EXPIRE_EVERY :] if is_spare(s)]:
        store.remove(spare)
