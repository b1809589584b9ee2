"""Plan what happens to reviewed sessions: archived or deleted, with the references to them mended."""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence

from memory_guardian.model import wording
from memory_guardian.model.encoding import Edit, splice
from memory_guardian.model.layout import Role
from memory_guardian.model.links import Links
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note
from memory_guardian.model.plan import Change, ignoring, rewrite
from memory_guardian.model.references import Kind
from memory_guardian.model.tree import file_of
from memory_guardian.promotion.facts import with_pointers
from memory_guardian.promotion.vault import Vault
from memory_guardian.recovery import entries


def archive_places(memory: Memory, sessions: Sequence[Note], vault: Vault) -> dict[str, str]:
    """A free name in the archive for each session. A copy left there by an interrupted run is used again."""
    layout = memory.layout
    places: dict[str, str] = {}
    for note in sessions:
        wanted = posixpath.join(
            layout.archive, note.path.removeprefix(layout.sessions + "/").removeprefix(layout.folder + "/")
        )
        path, number, data = wanted, 1, _without_secrets(note, vault)
        while path in places.values() or _is_taken(memory, path, data):
            number += 1
            path = f"{wanted[:-3]}-{number}.md"
        places[note.path] = path
    return places


def archived(
    memory: Memory, places: Mapping[str, str], ignored: Collection[str], vault: Vault
) -> Iterator[Change]:
    archive = memory.layout.archive
    if hidden := [place.removeprefix(archive + "/") for path, place in places.items() if path in ignored]:
        yield from ignoring(memory.tree, archive, hidden, "ignored sessions stay ignored")
    for path, place in places.items():
        note = memory.notes[path]
        if place not in memory.tree.files:
            yield Change(place, None, file_of(_without_secrets(note, vault), note.file.mode), is_copy=True)


def references_mended(memory: Memory, places: Mapping[str, str | None]) -> tuple[list[Change], list[str]]:
    """Re-point references to archived sessions. For deleted ones, drop index entries and report the rest."""
    links = memory.view(Links)
    stems = {memory.notes[path].stem.lower() for path in places}
    changes, left = [], []
    for note in memory.notes.values():
        is_live = note.path not in places and note.role not in (Role.ARCHIVE, Role.GENERATED)
        if (
            not is_live
            or not (note.is_long_term or "](" in note.text)
            or not any(stem in note.text.lower() for stem in stems)
        ):
            continue
        found = [
            (reference, path)
            for reference, targets in links.edges(note)
            for path in targets
            if path in places and len(targets) == 1 and reference.in_prose and reference.kind is not Kind.NAME
            if reference.line not in note.promoted_lines | note.managed_lines
        ]
        # A log's mention of another log is history, and a bare name finds its note in the archive too.
        found = [(r, path) for r, path in found if note.is_long_term or r.kind is Kind.LINK]
        moves = [
            (r, place)
            for r, path in found
            if (place := places[path]) and (r.kind is Kind.LINK or "/" in r.target)
        ]
        gone = [reference for reference, path in found if not places[path]]
        dropped = {
            r.line for r in gone if note.role is Role.INDEX and entries.is_droppable(note, r, links, gone)
        }
        left += [
            wording.place(note.path, reference.line) for reference in gone if reference.line not in dropped
        ]
        if moves or dropped:
            changes.append(
                rewrite(note.path, note.file, entries.mended(note, moves, dropped), "references mended")
            )
    return changes, [f"These still refer to a deleted session: {wording.listed(left, 10)}"] if left else []


def _is_taken(memory: Memory, path: str, data: bytes) -> bool:
    if other := memory.notes.get(path):
        return other.file.data != data
    return path in memory.tree.files or memory.tree.exists(path)


def _without_secrets(note: Note, vault: Vault) -> bytes:
    """Only the lines that hold a credential are written anew."""
    edits: list[Edit] = []
    start = None
    for index, (line, masked) in enumerate(
        zip([*note.lines, ""], [*note.masked_lines[: len(note.lines)], ""], strict=True)
    ):
        if line != masked and start is None:
            start = index
        elif line == masked and start is not None and (line.strip() or index == len(note.lines)):
            edits.append(
                Edit(start, index, with_pointers(note.text_of(start + 1, index), note, vault).split("\n"))
            )
            start = None
    return splice(note.file.data, edits) if edits else note.file.data
