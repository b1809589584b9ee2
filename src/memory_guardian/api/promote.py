"""`promote`: the sessions that wait for review, and the proposal that follows from reviewing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory_guardian.api.changes import Proposal, part_for, propose
from memory_guardian.api.places import memory_path
from memory_guardian.edits.vault import knowing_credentials
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.plan import plan_promotion
from memory_guardian.promotion.review import Review, sessions_to_walk
from memory_guardian.workspace.discovery import Place, discover
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Backlog:
    workspace: Workspace
    memory: Memory
    waiting: tuple[Note, ...]
    #: Reviewed before and kept. They are not offered again, but can still be archived or deleted.
    settled: tuple[Note, ...]
    notices: tuple[str, ...]


def backlog_at(place: Place, typed: Sequence[str] = (), *, removes: bool = False) -> Backlog:
    """The stale sessions, or the typed ones. A session that is not sound text is named, and stays."""
    workspace = discover(place)
    memory = knowing_credentials(workspace.on_disk())
    sessions = sessions_to_walk(memory, [memory_path(workspace, place, text) for text in typed])
    flawed = [f"{note.path} {note.flaw.cause}, so it stays as it is." for note in sessions if note.flaw]
    sound = [note for note in sessions if not note.flaw]
    settled = [note for note in sound if memory.is_reviewed(note) and (removes or not typed)]
    waiting = [note for note in sound if note not in settled]
    return Backlog(workspace, memory, tuple(waiting), tuple(settled), tuple(flawed))


def read_again(backlog: Backlog) -> Backlog:
    """The backlog with memory as it is now, since an agent may have written while the review went on."""
    workspace = backlog.workspace.reopened()
    return replace(backlog, workspace=workspace, memory=knowing_credentials(workspace.on_disk()))


def propose_promotion(
    backlog: Backlog, reviews: Sequence[Review], fate: str, *, commit: bool = False
) -> Proposal:
    """Save what the reviews keep, and then keep, archive or delete their sessions."""
    workspace, memory = backlog.workspace, backlog.memory
    return propose(
        [part_for(workspace, memory, plan_promotion(workspace, memory, reviews, fate))], commit=commit
    )
