"""Write the result of a merge into a note. Text that the merge could not place is kept in the archive."""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import lines_of
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.merge.notes import Dispute
from memory_guardian.text.decoding import utf8

_FOLDER = "conflicts"
_TITLE = re.compile(r"# The other version of `(.+)`")


def replace_with(draft: Draft, path: str, data: bytes | None, reason: str) -> None:
    """Write the merged text, or remove the file, and declare the lines that the merge drops."""
    new = None if data is None else file_of(data)
    draft.give_up((Counter(lines_of(draft.file(path))) - Counter(lines_of(new))).elements())
    if data is None:
        draft.put(path, None, reason)
    else:
        draft.write(path, data, reason)


def other_version(layout: Layout, path: str, lines: Sequence[str]) -> tuple[str, bytes]:
    """Return the path and text of an archive note for the other side's lines of a conflict in `path`.

    Both depend only on the arguments, so two machines that meet one conflict write one file.
    """
    digest = hashlib.sha256(utf8("\n".join([path, *lines]))).hexdigest()[:8]
    name = f"{posixpath.basename(path)[:-3]}-{digest}.md"
    opening = [
        f"# The other version of `{path}`",
        "",
        "<!-- guardian-ignore-file: lost-content -->",
        "",
        "Two machines changed the same text. The note has one version, and the other is below.",
        "Put the right one in the note, then delete this file.",
        "",
    ]
    return posixpath.join(layout.archive, _FOLDER, name), utf8("\n".join([*opening, *lines, ""]))


def their_lines(disputes: Sequence[Dispute]) -> list[str]:
    """Return the other side's lines of these disputes, with a blank line between two disputes."""
    return [line for dispute in disputes if dispute.theirs for line in ("", *dispute.theirs)][1:]


def disputed_path(note: Note, layout: Layout) -> str:
    """Return the path whose other version this archive note keeps, or "" if it is an ordinary note."""
    is_in_folder = posixpath.dirname(note.path) == posixpath.join(layout.archive, _FOLDER)
    title = _TITLE.fullmatch("".join(note.lines[:1])) if is_in_folder else None
    return title[1] if title else ""
