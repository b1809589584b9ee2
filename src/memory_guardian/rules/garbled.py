r"""A tool mangled the note on its way to the disk.

It finds a literal `\n` where lines should break, line numbers copied from a file viewer (`12|`), UTF-8 that
was read as Windows-1252, and a second block of frontmatter under the first. Code, quoted strings and tables
are ignored. It is an error where the whole note shows the damage, or an earlier version has the intact text.
A few odd lines in an otherwise intact note are only a warning, since the author may have meant them.

Fix: `guardian fix` repairs the errors, and never changes a line that is only a warning. Where two blocks of
frontmatter give one field two values, the second stays as a comment.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import wording
from memory_guardian.text.garbling import Garble, first_garble

FIX = "make mangled text readable again"


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined_documents:
        if not note.flaw and (garble := first_garble(note.lines)):
            places = f" ({wording.count(len(garble.mended), 'line')})" if len(garble.mended) > 1 else ""
            is_proven = garble.is_certain or _was_sound_before(memory, note, garble)
            yield Finding(
                "garbled",
                Severity.ERROR if is_proven else Severity.WARNING,
                note.path,
                garble.cause + places,
                "Repair it" if is_proven else "If that is a mistake, correct it by hand.",
                min(garble.mended),
                identity=garble.cause,
                fixable=is_proven,
            )


def _was_sound_before(memory: Memory, note: Note, garble: Garble) -> bool:
    """Return whether an earlier version of the note has most of the lines as the repair would write them."""
    mended = {line for lines in garble.mended.values() for line in lines if line.strip()}
    earlier = (Note(note.path, file).lines for file in memory.tree.history.versions(note.path))
    return any(len(mended.intersection(lines)) * 2 > len(mended) for lines in earlier)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for finding in findings:
        if garble := first_garble(draft.note(finding.path).lines):
            draft.replace_lines(finding.path, garble.mended, "made readable")
