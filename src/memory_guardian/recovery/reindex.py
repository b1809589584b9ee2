"""Plan `reindex`: list what is unlisted, mend what moved, drop what is dead, and keep every other byte."""

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import replace

from memory_guardian.model import wording
from memory_guardian.model.config import inner_path
from memory_guardian.model.links import Links
from memory_guardian.model.loading import loads
from memory_guardian.model.loss import successor
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note
from memory_guardian.model.plan import Plan, rewrite
from memory_guardian.model.references import Reference
from memory_guardian.model.secrets import mask
from memory_guardian.model.tree import file_of
from memory_guardian.recovery import entries
from memory_guardian.storage import folders, history
from memory_guardian.storage.workspace import Workspace

_SUMMARY = "Rebuild the index"


def plan_reindex(workspace: Workspace, now: Memory, leave_out: Collection[str] = ()) -> Plan:
    path = now.layout.index
    if not path:
        return Plan(
            _SUMMARY, remarks=(f"The {now.layout.name} layout has no index. Set paths.index to keep one.",)
        )
    before = now.tree.files.get(path)
    if path in now.notes and (cause := now.notes[path].why_unreadable):
        return Plan(
            _SUMMARY, remarks=(f"{path} {cause}, so it was left alone. Try: guardian recover {path}",)
        )
    memory = now if path in now.notes else with_text(now, path, new_index())
    index, links = memory.notes[path], memory.view(Links)
    dead = list(links.dead(index))
    places = {reference: _new_place(workspace, memory, reference) for reference in dead}
    moves = [(reference, place) for reference, place in places.items() if place]
    gone = [reference for reference in dead if not places[reference]]
    keeps = {reference.line for reference, _ in moves}
    dropped = {r.line for r in gone if r.line not in keeps and entries.is_droppable(index, r, links, gone)}
    memory = with_text(memory, path, entries.mended(index, moves, dropped))

    unlisted = [memory.notes[note] for note in memory.view(Links).unreachable if note not in leave_out]
    if unlisted:
        # An ignored note is listed by its name alone, so that none of its text gets into a commit.
        private = () if path in memory.tree.ignored() else memory.tree.ignored()
        shown = [replace(note, file=file_of(b"")) if note.path in private else note for note in unlisted]
        memory = with_text(memory, path, entries.with_entries(memory.notes[path], memory.view(Links), shown))
    data = memory.notes[path].file.data
    remarks = [
        f"{path}:{r.line} points to the missing {mask(r.target)}. "
        "Mend it by hand: the line holds more than an entry."
        for r in gone
        if r.line not in dropped
    ]
    counts = ((len(unlisted), "listed"), (len(moves), "re-pointed"), (len(dropped), "dropped as dead"))
    reason = ", ".join(f"{number} {what}" for number, what in counts if number)
    if before and before.data == data:
        return Plan(_SUMMARY, remarks=tuple(remarks))
    return Plan(_SUMMARY, (rewrite(path, before, data, reason),), remarks=(*remarks, *cap_warnings(memory)))


def new_index() -> bytes:
    return folders.bundled("templates/MEMORY.md").read_bytes()


def with_text(memory: Memory, path: str, data: bytes) -> Memory:
    return memory.with_files([(path, file_of(data))])


def cap_warnings(memory: Memory) -> Iterator[str]:
    for load in loads(memory):
        if load.cut and load.path == memory.layout.main:
            measure = f"{load.used:,} {load.unit}, past the host's cap of {load.limit:,}"
            yield f"Warning: {wording.place(load.path, *load.cut)} would not be loaded ({measure})."


def _new_place(workspace: Workspace, memory: Memory, reference: Reference) -> str | None:
    """The same name in another folder, or the note that holds the text which git last saw at that path."""
    places = [place for place in memory.view(Links).likely_places(reference) if place in memory.notes]
    if len(places) == 1:
        return places[0]
    repo, index = workspace.usable_repo, memory.notes[memory.layout.index]
    for path in memory.view(Links).readings_of(index, reference) if repo else ():
        entry = history.last_version(repo, path) if repo and inner_path(path) else None
        if entry:
            old = Note(path, workspace.file_in_git(path, entry), index.role)
            heir = successor(old, (note for note in memory.notes.values() if note is not index))
            return heir.path if heir else None
    return min(
        places,
        key=lambda place: (not memory.notes[place].is_long_term, posixpath.dirname(place)),
        default=None,
    )
