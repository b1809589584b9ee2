"""Archive or delete sessions, and mend the references to them."""

import posixpath
from collections.abc import Collection, Iterator, Sequence

from memory_guardian.analysis.links import Links
from memory_guardian.analysis.references import Kind, Reference
from memory_guardian.edits import entries
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.relink import repoint
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import same_bytes
from memory_guardian.text import wording


def archive(draft: Draft, paths: Sequence[str]) -> None:
    """Move these sessions to the archive. A copy that an interrupted run left there is used again."""
    layout, before, places = draft.start.layout, draft.memory, {}
    for path in paths:
        inner = path.removeprefix(layout.sessions + "/").removeprefix(layout.folder + "/")
        wanted = posixpath.join(layout.archive, inner)
        is_there = same_bytes(draft.file(wanted), draft.file(path))
        places[path] = wanted if is_there else draft.free_path(wanted)
        if draft.is_ignored(path):
            draft.ignore(places[path], "ignored sessions stay ignored")
        if is_there:
            draft.set_aside(path, None, "already in the archive")
        else:
            draft.move(path, places[path])
    for note, found in _references_to(before, places):
        # A bare name finds its note in the archive too.
        repoint(
            draft,
            note.path,
            ((r, places[path]) for r, path in found if r.kind is Kind.LINK or "/" in r.target),
        )


def delete(draft: Draft, paths: Sequence[str]) -> None:
    """Remove these sessions and their index entries. Other references to them are named in a remark."""
    before, left = draft.memory, []
    for path in paths:
        draft.set_aside(path, None)
    for note, found in _references_to(before, set(paths)):
        gone = [reference for reference, _ in found]
        droppable = (r for r in gone if entries.is_droppable(note, r, before.view(Links), gone))
        dropped = {reference.line for reference in droppable} if note.role is Role.INDEX else set()
        if dropped:
            draft.replace_lines(note.path, dict.fromkeys(dropped, ()), "entries dropped")
        left += [
            wording.place(note.path, reference.line) for reference in gone if reference.line not in dropped
        ]
    if left:
        draft.remarks.append(f"These still refer to a deleted session: {wording.listed(left, 10)}")


def _references_to(
    memory: Memory, paths: Collection[str]
) -> Iterator[tuple[Note, list[tuple[Reference, str]]]]:
    """Each living note that refers to one of these sessions, with its references and where they lead."""
    links = memory.view(Links)
    stems = {memory.notes[path].stem.lower() for path in paths}
    for note in memory.notes.values():
        is_live = note.path not in paths and note.role not in (Role.ARCHIVE, Role.GENERATED)
        if not is_live or not (note.is_long_term or "](" in note.text):
            continue
        text = note.text.lower()
        if not any(stem in text for stem in stems):
            continue
        found = [
            (reference, path)
            for reference, targets in links.edges(note)
            for path in targets
            if path in paths and len(targets) == 1 and reference.in_prose and reference.kind is not Kind.NAME
            if reference.line not in note.promoted_lines | note.managed_lines
            if note.is_long_term or reference.kind is Kind.LINK  # a log's mention of another log is history
        ]
        yield note, found
