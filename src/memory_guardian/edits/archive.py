"""Archive or delete sessions, and fix the references to them."""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from posixpath import commonprefix

from memory_guardian.analysis.health.sessions import archivable
from memory_guardian.analysis.links import Links
from memory_guardian.analysis.references import Kind, Reference
from memory_guardian.edits import entries
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.relink import rebased, repoint
from memory_guardian.memory import reviewed
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import same_bytes
from memory_guardian.text import markers, wording
from memory_guardian.text.splice import raw_lines


def archive(draft: Draft, paths: Sequence[str]) -> dict[str, str]:
    """Move these sessions to the archive, and return their new paths."""
    return move_sessions(draft, {path: draft.start.layout.archive_path(path) for path in paths})


def archive_stale(draft: Draft, findings: Sequence[Finding]) -> None:
    """Archive the stale logs. Logs that a script refers to move only if their finding was selected."""
    is_asked = any(finding.held_back for finding in findings)
    archive_unreviewed(
        draft, [note for note, script in draft.memory.view(archivable).items() if is_asked or not script]
    )


def archive_unreviewed(draft: Draft, sessions: Sequence[Note]) -> None:
    """Archive these sessions, and record the unreviewed ones so that `promote` still offers them."""
    memory = draft.memory
    # Text that has just been lost from a session must be brought back before the session moves.
    intact = [note for note in sessions if note.path not in draft.held]
    places = archive(draft, [note.path for note in intact])
    if waiting := [places[note.path] for note in intact if not memory.is_reviewed(note)]:
        record = memory.layout.unreviewed_file
        draft.write(
            record, reviewed.with_unreviewed(draft.file(record), waiting), "so `promote` still offers them"
        )


def move_sessions(draft: Draft, wanted: Mapping[str, str]) -> dict[str, str]:
    """Move each file to its wanted path, or to a similar free one, and return the new paths.

    An identical copy that an interrupted run left at the wanted path is reused.
    """
    before, places = draft.memory, {}
    for path, target in wanted.items():
        is_there = same_bytes(draft.file(target), draft.file(path))
        places[path] = target if is_there else draft.free_path(target)
        draft.protect_like(path, places[path])
        if is_there:
            draft.set_aside(path, None, f"already in {target}")
        else:
            draft.move(path, places[path])
    for path in places.keys() & before.notes.keys():
        if not (note := before.notes[path]).why_unreadable and draft.file(places[path]) is note.file:
            lines = rebased(raw_lines(note.file.data), path, places[path], before.tree.exists, places)
            draft.rewrite_lines(places[path], lines, "links re-pointed")
    for note, found in _references_to(before, places.keys() & before.notes.keys()):
        moves = ((reference, places[path]) for reference, path in found)
        # A bare name resolves in any folder, so rewrite it only if the file's name changed.
        repoint(
            draft,
            note.path,
            (
                (r, place)
                for r, place in moves
                if r.kind is Kind.LINK
                or "/" in r.target
                or not place.removesuffix(".md").endswith(r.target.removesuffix(".md"))
            ),
        )
    _keep_session_folder(draft)
    return places


def window_warning(memory: Memory, sessions: Sequence[Note]) -> Iterator[str]:
    """A warning, if the host would still have read some of these sessions."""
    days = memory.layout.window_days
    if recent := [note.name for note in sessions if days and memory.age_of(note) <= days]:
        yield (
            f"Warning: the host reads the logs of the last {days} days by itself, "
            f"and will no longer find {wording.listed(recent)}."
        )


def _keep_session_folder(draft: Draft) -> None:
    """Add a .gitkeep if the sessions folder is now empty, so that a clone's layout is still detected."""
    layout = draft.start.layout
    is_marker = layout.session_names_matter and not layout.sessions.startswith("memory/")
    if (
        is_marker
        and layout.sessions in draft.start.tree.folders
        and layout.sessions not in draft.memory.tree.folders
    ):
        draft.write(posixpath.join(layout.sessions, ".gitkeep"), b"", "keeps the folder in a clone")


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
    """Yield each note that refers to one of these sessions, with its (reference, session path) pairs."""
    links = memory.view(Links)
    stems = {memory.notes[path].stem.lower() for path in paths}
    shared_start = commonprefix(list(stems))  # a fast filter for when there are thousands
    for note in memory.notes.values():
        is_live = note.path not in paths and note.role is not Role.GENERATED
        if not is_live or not (note.is_long_term or "](" in note.text):
            continue
        text = markers.without_sources(note.text).lower()
        if shared_start not in text or not any(stem in text for stem in stems):
            continue
        found = [
            (reference, path)
            for reference, targets in links.edges(note)
            for path in targets
            if path in paths and len(targets) == 1 and reference.in_prose and reference.kind is not Kind.NAME
            if reference.line not in note.managed_lines and not _is_source_mark(note, reference)
            if note.is_long_term or reference.kind is Kind.LINK  # leave mentions in logs as they are
        ]
        yield note, found


def _is_source_mark(note: Note, reference: Reference) -> bool:
    """Return whether a reference is a promoted fact's source mark, which is not updated when logs move."""
    return reference.line in note.promoted_lines and reference.kind is not Kind.LINK
