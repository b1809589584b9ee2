"""Two machines changed one note, and the second version is still in a file of its own.

Dropbox, Syncthing, Nextcloud and similar tools save it beside the note, under a name such as
`MEMORY (conflicted copy).md`. The agent does not load that file. Where both machines changed the same
statement, `guardian sync` and `guardian fix` keep the other wording in the archive's `conflicts/` folder.

Fix: `guardian fix` merges a sync tool's copy into its note, and removes the copy. For a file in `conflicts/`,
put the right wording in the note and delete that file.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.merged import disputed_path, other_version, replace_with, their_lines
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.merge.notes import Merge, merge_copy
from memory_guardian.text.copy_names import original_of

FIX = "merge a sync tool's copy into its note"


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined:
        if path := original_of(note.path):
            can_merge = _merged(memory, note) is not None
            hint = (
                "Merge the copy"
                if can_merge
                else f"Move the correct text into {path}, then delete this file."
            )
            said = f"is a sync tool's copy of {path}"
            yield Finding("conflicted-copy", Severity.WARNING, note.path, said, hint, fixable=can_merge)
        elif path := disputed_path(note, memory.layout):
            kept = memory.documents[path].plain_set if path in memory.documents else frozenset()
            differing = (n for n, plain in enumerate(note.plain_lines, 1) if plain and plain not in kept)
            said = f'another machine has "{note.excerpt(max(differing, default=1))}" in {path}'
            hint = f"Put the right wording in {path}, then delete this file."
            yield Finding(
                "conflicted-copy", Severity.WARNING, note.path, said, hint, related=(Location(path),)
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for finding in findings:
        copy, path = draft.note(finding.path), original_of(finding.path)
        if path in draft.held or not (result := _merged(draft.memory, copy)):
            continue
        draft.protect_like(copy.path, path)
        replace_with(draft, path, result.data(), f"merged with {copy.name}")
        if lines := their_lines(result.disputes):
            kept_at, text = other_version(draft.start.layout, path, lines)
            draft.protect_like(path, kept_at)
            draft.write(kept_at, text, "the copy's other wording")
        draft.set_aside(copy.path, None, f"merged into {path}")


def _merged(memory: Memory, copy: Note) -> Merge | None:
    note = memory.notes.get(original_of(copy.path))
    if note is None:
        return None
    return merge_copy(note, copy, (Note(note.path, file) for file in memory.tree.history.versions(note.path)))
