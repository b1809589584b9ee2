"""Make notes reachable from the file that the host loads, without filling that file up."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from memory_guardian.analysis.caps import cut_from_main, loads
from memory_guardian.analysis.links import Links
from memory_guardian.edits import entries
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.relink import link_to
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.text.names import bare
from memory_guardian.text.splice import Edit

NEW_INDEX = b"# Memory\n\nOne line for each long-term note. Open the note before acting on it.\n"
CATALOGUE = "catalogue.md"
_CATALOGUE_TITLE = "# Catalogue of notes"
_CATALOGUE_SAYS = (
    "every other long-term note, one line each. Look here before you conclude that something is not known"
)
#: More new entries than this would crowd an index.
_MOST_IN_INDEX = 40
_FEW_NOTES = 3


def list_notes(
    draft: Draft, notes: Sequence[Note], descriptions: Sequence[str] = (), most_in_index: int = _MOST_IN_INDEX
) -> None:
    """List these notes in the index if it has room, or else in a catalogue linked from the main file."""
    layout = draft.start.layout
    if not notes:
        return
    shown = as_listed(draft, notes, layout.main)
    descriptions = descriptions or [entries.description_of(note) for note in shown]
    if draft.file(layout.main) is None:
        draft.write(layout.main, NEW_INDEX if layout.index else b"# Memory\n")
    if layout.index and len(notes) <= most_in_index and not _has_catalogue(draft):
        data = entries.with_entries(draft.note(layout.main), draft.memory.view(Links), shown, descriptions)
        if not is_crowded(draft.memory.with_files([(layout.main, file_of(data))])):
            draft.write(layout.main, data, f"{len(notes)} listed")
            return
    _add_to_catalogue(draft, shown, descriptions)


def can_list(memory: Memory) -> bool:
    """Whether there is a main file to list notes in, or one can be made."""
    file, note = memory.tree.files.get(memory.layout.main), memory.notes.get(memory.layout.main)
    return bool(memory.layout.main) and (file is None or (note is not None and not note.why_unreadable))


def lacks_main_file(memory: Memory) -> bool:
    """Return whether the main file is missing and more than a few notes are unreachable."""
    is_missing = bool(memory.layout.main) and memory.layout.main not in memory.tree.files
    return is_missing and len(memory.view(Links).unreachable) > _FEW_NOTES


def is_crowded(memory: Memory) -> bool:
    """Whether the main file is near the host's cap, or longer than a note should be."""
    main, config = memory.layout.main, memory.config
    is_near_cap = any(
        load.used >= load.limit * config.host.warn_share for load in loads(memory) if load.path == main
    )
    return is_near_cap or memory.notes[main].line_count > config.limits.file_lines


def _catalogue_path(draft: Draft) -> str:
    layout = draft.start.layout
    return posixpath.join(layout.folder_for_parts(layout.main), CATALOGUE)


def _has_catalogue(draft: Draft) -> bool:
    return draft.note(_catalogue_path(draft)).text.startswith(_CATALOGUE_TITLE)


def _add_to_catalogue(draft: Draft, notes: Sequence[Note], descriptions: Sequence[str]) -> None:
    """Add the notes to the catalogue. When it is full, continue in a new page that it links to."""
    path, room = _catalogue_path(draft), max(2, draft.start.config.limits.file_lines - 2)
    if not _has_catalogue(draft):
        path = draft.free_path(path)
        draft.append(path, [_CATALOGUE_TITLE, ""])
    first, listed = path, draft.note(path).text
    # An interrupted run may have listed some, and not yet named the catalogue in the main file.
    pairs = zip(notes, descriptions, strict=True)
    others = ((note, text) for note, text in pairs if note.path != path)
    waiting = [(note, text) for note, text in others if f"]({link_to(note.path, path)})" not in listed]
    while waiting:
        free = max(0, room - draft.note(path).line_count)
        lines = [entries.plain_entry(draft.note(path), note, text) for note, text in waiting[:free]]
        draft.append(path, lines, f"{len(lines)} listed")
        if waiting := waiting[free:]:
            page = draft.free_path(first)
            draft.append(path, [f"- [More, from {bare(waiting[0][0].stem)} on]({link_to(page, path)})"])
            draft.append(path := page, [_CATALOGUE_TITLE + ", continued"])
    name_in_main(
        draft, first, f"[Catalogue of notes]({link_to(first, draft.start.layout.main)}) — {_CATALOGUE_SAYS}"
    )


def as_listed(draft: Draft, notes: Sequence[Note], index: str) -> list[Note]:
    """Return the notes as the index may describe them.

    Unless the index is git-ignored too, an ignored note is emptied, so that only its name gets into a commit.
    """
    is_public = not draft.is_ignored(index)
    return [
        replace(note, file=file_of(b"")) if is_public and draft.is_ignored(note.path) else note
        for note in notes
    ]


def name_in_main(draft: Draft, path: str, line: str) -> None:
    """Add a line that links to `path` at the top of the main file, where no host truncates it.

    Do nothing if the loaded part of the main file already refers to that path.
    """
    main = draft.note(draft.start.layout.main)
    if path in draft.memory.view(Links).listed(cut_from_main(draft.memory)):
        return
    title = main.structure.title
    at = title.line if title and title.line <= main.frontmatter_lines + 2 else main.frontmatter_lines
    if main.lines[at : at + 1] == [""]:
        at += 1
    draft.edit(
        main.path,
        [Edit(at, at, [line, ""] if at < len(main.lines) else [line])],
        f"names {posixpath.basename(path)}",
    )
