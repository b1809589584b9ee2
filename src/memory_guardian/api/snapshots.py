"""`snapshot`: save memory as it is, list what was saved, and remove what is old."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from memory_guardian.api.places import memories_at
from memory_guardian.store import journal, records, retention
from memory_guardian.store.journal import unfinished_notice
from memory_guardian.store.records import OpenLosses
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import Snapshot, SnapshotKind, Store, files_on_disk, store_of
from memory_guardian.workspace.discovery import Place


@dataclass(frozen=True)
class Saved:
    snapshot: Snapshot
    way_back: str
    #: Files that could not be read, and so are not in it.
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class Pruning:
    """The snapshots that would be removed from each store, pending confirmation."""

    by_store: Mapping[Store, Sequence[Snapshot]]

    @property
    def snapshots(self) -> list[Snapshot]:
        return _oldest_first(self.by_store.values())


def save(place: Place, message: str) -> list[Saved]:
    """Take a snapshot of each memory at a place."""
    saved = []
    for workspace in memories_at(place):
        snapshot = take_snapshot(store_of(workspace), message, SnapshotKind.MANUAL)
        if workspace.usable_repo is None:  # outside git, a manual snapshot accepts any open losses
            records.write(store_of(workspace), OpenLosses())
        left_out = (path for path, file in files_on_disk(workspace).items() if not file.is_readable)
        saved.append(Saved(snapshot, workspace.command("recover", "--to", snapshot.short), tuple(left_out)))
    return saved


def saved_states(place: Place) -> tuple[list[Snapshot], list[str]]:
    """Return the snapshots of the memories at a place, oldest first, and any notices about them."""
    memories = memories_at(place)
    snapshots = _oldest_first(journal.past_states(store_of(workspace)) for workspace in memories)
    return snapshots, [notice for workspace in memories for notice in unfinished_notice(workspace)]


def propose_pruning(place: Place, keep: int, older_than_days: int) -> Pruning:
    """Return the old snapshots that can be removed."""
    stores = map(store_of, memories_at(place))
    return Pruning({store: retention.prunable(store, keep, older_than_days) for store in stores})


def prune(pruning: Pruning) -> None:
    """Remove the snapshots permanently."""
    for store, snapshots in pruning.by_store.items():
        if snapshots:
            retention.prune(store, snapshots)


def _oldest_first(by_store: Iterable[Sequence[Snapshot]]) -> list[Snapshot]:
    """Interleave the stores' snapshots by time. Each store's own order holds, even if the clock was reset."""
    return list(heapq.merge(*by_store, key=lambda snapshot: snapshot.taken))
