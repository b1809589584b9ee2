"""Record the changes that a guard refused or reverted, to allow one when the same actor repeats it."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from memory_guardian.analysis.loss import Loss
from memory_guardian.changes.finish import finish
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.note import Note
from memory_guardian.store import records
from memory_guardian.store.journal import Actor
from memory_guardian.store.records import Objections
from memory_guardian.store.snapshots import Store
from memory_guardian.text.decoding import utf8
from memory_guardian.workspace.workspace import Workspace

_REMEMBERED = 50


@dataclass(frozen=True)
class Objection:
    #: The guard, and for the agent hook the session too.
    actor: str
    path: str
    #: Digests of the note before and after the change, and of each line that the change removed.
    before: str
    after: str
    lines: list[str]
    #: The tool call that made the change. With the hook installed twice, one call arrives twice.
    call: str = ""
    #: True once the change has been repeated and allowed.
    is_overruled: bool = False

    def is_same_write(self, other: "Objection") -> bool:
        """Whether the same actor makes the same change to the same text."""
        return all(
            getattr(self, name) == getattr(other, name) for name in ("actor", "path", "before", "after")
        )


def objection_to(actor: str, path: str, old: Note | None, new: Note | None, loss: Loss | None) -> Objection:
    """Return the objection to a change of one note."""
    lines = sorted(_digest(utf8(line)) for line in loss.removal.lines) if loss else []
    return Objection(actor, path, digest_of(path, old), digest_of(path, new), lines)


def standing(store: Store) -> list[Objection]:
    """Return the recent objections. A damaged record is treated as empty."""
    with suppress(TypeError):
        return [Objection(**fields) for fields in records.read(store, Objections).made]
    return []


def remember(store: Store, objection: Objection) -> None:
    """Record an objection, replacing any earlier one for the same actor and note."""
    with store.locked("lock-objections"):
        others = [
            one for one in standing(store) if (one.actor, one.path) != (objection.actor, objection.path)
        ]
        records.write(store, Objections([asdict(one) for one in [*others, objection][-_REMEMBERED:]]))


def removed_before(store: Store, actor: str, loss: Loss) -> Objection | None:
    """Return the actor's earlier objection, if this loss removes the same lines again and adds nothing."""
    if loss.left and not loss.left.plain_set <= loss.note.plain_set | {""}:
        return None
    lines = set(objection_to(actor, loss.note.path, None, None, loss).lines)
    own = (one for one in standing(store) if (one.actor, one.path) == (actor, loss.note.path))
    return next((one for one in own if not one.is_overruled and lines.issubset(one.lines)), None)


def accept(workspace: Workspace, losses: Sequence[Loss]) -> None:
    """Record that these losses were intended, for every guard and for `recover`."""
    draft = Draft(workspace.on_disk())
    draft.accepts += (loss.removal for loss in losses)
    finish(workspace, draft, "Accept a removal that was made twice").write(Actor.GUARD)


def digest_of(path: str, note: Note | None) -> str:
    """Return a digest of a note's path and words, ignoring whitespace. It matches what release 0.2 stored."""
    words = b" ".join(note.file.data.split()) if note and note.file.is_readable else b"\0"
    return _digest(path.encode(errors="replace") + b"\0" + words)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
