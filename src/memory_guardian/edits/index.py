"""Mend the index: list what is unlisted, re-point what moved, drop what is dead, keep all else."""

from collections.abc import Collection, Iterator

from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.links import Links, new_place
from memory_guardian.analysis.loss import successor
from memory_guardian.analysis.references import Reference
from memory_guardian.edits import entries
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.listing import NEW_INDEX, as_listed
from memory_guardian.edits.relink import repoint
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import wording
from memory_guardian.text.paths import inner_path
from memory_guardian.text.secrets import mask


def reindex(draft: Draft, leave_out: Collection[str] = ()) -> None:
    """Bring the index up to date, or make one. The notes in `leave_out` are not listed."""
    path = draft.start.layout.index
    if draft.file(path) is None:
        draft.write(path, NEW_INDEX)
    if cause := draft.note(path).why_unreadable:
        draft.remarks.append(f"{path} {cause}, so it was left alone.")
        return
    if path not in draft.memory.notes:
        draft.remarks.append(f"{path} is a link or an instruction file, so it was left alone.")
        return
    before = draft.file(path)
    _mend_dead_entries(draft, path)
    memory = draft.memory
    if unlisted := [memory.notes[note] for note in memory.view(Links).unreachable if note not in leave_out]:
        shown = as_listed(draft, unlisted, path)
        draft.write(
            path,
            entries.with_entries(memory.notes[path], memory.view(Links), shown),
            f"{len(unlisted)} listed",
        )
    if draft.file(path) is not before:
        draft.remarks += cap_warnings(draft.memory)


def cap_warnings(memory: Memory) -> Iterator[str]:
    """A line for each cap that the main file is past."""
    for load in loads(memory):
        if load.cut and load.path == memory.layout.main:
            measure = f"{load.used:,} {load.unit}, past the host's cap of {load.limit:,}"
            yield f"Warning: {wording.place(load.path, *load.cut)} would not be loaded ({measure})."


def _mend_dead_entries(draft: Draft, path: str) -> None:
    memory = draft.memory
    index, links = memory.notes[path], memory.view(Links)
    places = {
        reference: new_place(memory, index, reference) or _heir(memory, reference)
        for reference in links.dead(index)
    }
    moves = [(reference, place) for reference, place in places.items() if place]
    gone = [reference for reference, place in places.items() if not place]
    mended = {reference.line for reference, _ in moves}
    dropped = {r.line for r in gone if r.line not in mended and entries.is_droppable(index, r, links, gone)}
    repoint(draft, path, moves)
    if dropped:
        draft.replace_lines(path, dict.fromkeys(dropped, ()), f"{len(dropped)} dropped as dead")
    draft.remarks += (
        f"{path}:{r.line} points to the missing {mask(r.target)}. Mend it by hand: "
        "the line holds more than an entry."
        for r in gone
        if r.line not in dropped
    )


def _heir(memory: Memory, reference: Reference) -> str | None:
    """The note that holds the text which git last saw at that path, or else the likeliest of that name."""
    links, index = memory.view(Links), memory.notes[memory.layout.index]
    for path in filter(inner_path, links.readings_of(index, reference)):
        if old := memory.tree.history.last_version(path):
            heir = successor(Note(path, old), (note for note in memory.notes.values() if note is not index))
            return heir.path if heir else None
    places = (place for place in links.likely_places(reference) if place in memory.notes)
    return min(places, key=lambda place: (not memory.notes[place].is_long_term, place), default=None)
