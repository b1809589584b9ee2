"""Copy another memory's files into this one. Nothing is overwritten, and the other is left as it is."""

import hashlib
import posixpath
from collections.abc import Collection, Mapping

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.merged import replace_with
from memory_guardian.edits.vault import save
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import File, file_of, same_bytes
from memory_guardian.merge.notes import merge_copy, with_both
from memory_guardian.text import credentials_file
from memory_guardian.text.decoding import utf8
from memory_guardian.text.paths import is_markdown


def adopt(draft: Draft, files: Mapping[str, File], copied_before: Collection[str] = ()) -> None:
    """Copy the files in, merging each note into any existing note of the same name.

    `copied_before` has the digests of lines that an earlier run copied. Those are not copied again.
    """
    layout = draft.start.layout
    for name, file in sorted(files.items()):
        is_main = name.lower() == posixpath.basename(layout.main).lower()
        path = layout.main if is_main else posixpath.join(layout.folder, name)
        if path == layout.credentials_file:
            known = credentials_file.values_in(draft.note(path).file.data)
            for credential, value in credentials_file.values_in(file.data).items():
                if credential not in known:
                    save(draft, credential, value, "from the project's earlier memory")
        elif is_markdown(path):
            if rest := draft.start.forgotten.out_of_file(path, file):
                _adopt_note(draft, path, Note(name, rest), copied_before)
        elif draft.is_free(path):
            draft.put(path, file_of(file.data, file.mode), "copied")


def line_digest(name: str, line: str) -> str:
    """Return a short digest of one line of the note with this name."""
    return hashlib.sha256(utf8(f"{name}\n{line}")).hexdigest()[:8]


def _adopt_note(draft: Draft, path: str, theirs: Note, copied_before: Collection[str]) -> None:
    brought = [line for line in theirs.lines if line_digest(theirs.path, line) in copied_before]
    if same_bytes(draft.file(path), theirs.file) or (brought and len(brought) == len(theirs.lines)):
        return
    earlier = Note(path, file_of(utf8("\n".join(brought))))
    if result := draft.file(path) and merge_copy(draft.note(path), theirs, [earlier]):
        replace_with(draft, path, result.data(with_both), "merged")
    else:
        target = path if draft.is_free(path) else draft.free_path(f"{path[:-3]}-earlier.md")
        draft.put(target, file_of(theirs.file.data, theirs.file.mode), "copied")
