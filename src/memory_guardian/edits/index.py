"""Fix dead references, and bring the index up to date."""

import posixpath
from collections.abc import Collection, Sequence

from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.links import Links, new_place
from memory_guardian.analysis.references import Reference
from memory_guardian.edits import entries
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.listing import NEW_INDEX, as_listed
from memory_guardian.edits.relink import repoint
from memory_guardian.memory.cutting import with_spare_blanks
from memory_guardian.text import wording
from memory_guardian.text.secrets import mask
from memory_guardian.text.splice import raw_lines

_RETIRED_ENTRIES = "dead-index-entries.md"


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
    before, dead = draft.file(path), list(draft.memory.view(Links).dead(draft.note(path)))
    draft.remarks += (
        f"{path}:{r.line} points to the missing {mask(r.target)}. Fix it by hand: "
        "the line holds more than an entry."
        for r in mend_references(draft, path, dead, keeps_entries=False)
    )
    memory = draft.memory
    if unlisted := [memory.notes[note] for note in memory.view(Links).unreachable if note not in leave_out]:
        listed = entries.with_entries(
            memory.notes[path], memory.view(Links), as_listed(draft, unlisted, path)
        )
        draft.write(path, listed, f"{len(unlisted)} listed")
    for load in loads(draft.memory) if draft.file(path) is not before else ():
        if load.cut and load.path == path:
            measure = f"{load.used:,} {load.unit}, past the host's cap of {load.limit:,}"
            draft.remarks.append(
                f"Warning: {wording.place(path, *load.cut)} would not be loaded ({measure})."
            )


def mend_references(
    draft: Draft, path: str, dead: Sequence[Reference], *, keeps_entries: bool
) -> list[Reference]:
    """Re-point a note's dead references, remove those that are only index entries, and return the rest.

    With `keeps_entries`, a removed entry is archived, since it may be all that is left of its note.
    """
    memory, note = draft.memory, draft.note(path)
    places = {reference: new_place(memory, note, reference) for reference in dead}
    gone = [reference for reference, place in places.items() if not place]
    leaving = {r.line for r in gone if entries.is_droppable(note, r, memory.view(Links), gone)}
    leaving -= {reference.line for reference, place in places.items() if place}
    repoint(draft, path, [(reference, place) for reference, place in places.items() if place])
    if leaving and keeps_entries:
        target, raw = posixpath.join(memory.layout.archive, _RETIRED_ENTRIES), raw_lines(note.file.data)
        title = [] if draft.file(target) else ["# Index entries whose notes are missing", ""]
        draft.protect_like(path, target)
        draft.append(target, [*title, *(raw[number - 1] for number in sorted(leaving))], f"from {note.name}")
    if leaving:
        spare = with_spare_blanks(note, leaving) if keeps_entries else leaving
        draft.replace_lines(path, dict.fromkeys(spare, ()), f"{len(leaving)} dropped as dead")
    return [reference for reference in gone if reference.line not in leaving]
