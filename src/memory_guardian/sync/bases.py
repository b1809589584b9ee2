"""Store each memory's merge base: the files that this machine and the remote last had in common."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from memory_guardian.store import journal
from memory_guardian.store.journal import State
from memory_guardian.store.snapshots import Store
from memory_guardian.sync.mirror import Mirror
from memory_guardian.workspace.atomic import write_whole

_FORMAT = 1
_MOST_UNDOS = 20


@dataclass(frozen=True)
class Base:
    #: The memory's folder in the remote. If it changes, this base no longer applies.
    key: str = ""
    #: The blob of each file, by its path.
    blobs: dict[str, str] = field(default_factory=dict)
    #: A snapshot that holds those files.
    snapshot: str = ""
    #: The blobs that each sync's incoming changes replaced, by operation number.
    replaced: dict[str, dict[str, str]] = field(default_factory=dict)

    def after_undos(self, store: Store) -> "Base":
        """Return the base with undone syncs reverted, or the undo would be pushed as a removal."""
        operations = journal.operations(store) if self.replaced else []
        undone = [str(one.number) for one in reversed(operations) if one.state is State.UNDONE]
        blobs = dict(self.blobs)
        for number in undone:
            blobs |= self.replaced.get(number, {})
        rest = [pair for pair in self.replaced.items() if pair[0] not in undone][-_MOST_UNDOS:]
        return replace(self, blobs={path: blob for path, blob in blobs.items() if blob}, replaced=dict(rest))


@dataclass
class Bases:
    #: The remote's commit at the last sync.
    commit: str = ""
    #: By the path of memory's folder on this machine.
    memories: dict[str, Base] = field(default_factory=dict)


def read_bases(mirror: Mirror) -> Bases:
    """Return the saved bases. Without any, the next sync joins both sides and removes nothing."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        saved = json.loads((mirror.folder / "bases.json").read_bytes())
        return Bases(saved["commit"], {folder: Base(**base) for folder, base in saved["memories"].items()})
    return Bases()


def save_bases(mirror: Mirror, bases: Bases) -> None:
    write_whole(mirror.folder / "bases.json", json.dumps({"format": _FORMAT, **asdict(bases)}).encode())
