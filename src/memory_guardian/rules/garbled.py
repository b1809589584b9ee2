r"""A tool mangled the note on its way to the disk.

It finds a literal `\n` where lines should break, a reader's line numbers written back (`12|`), UTF-8 that was
read as Windows-1252, and a second block of frontmatter under the first. Fences, code spans, quoted strings
and numbered lists pass.

Fix: `guardian fix` reverses each. Where two blocks of frontmatter give one field two values, the second stays
as a comment.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording
from memory_guardian.text.garbling import first_garble

FIX = "make mangled text readable again"


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined_documents:
        if not note.flaw and (garble := first_garble(note.lines)):
            places = f" ({wording.count(len(garble.mended), 'line')})" if len(garble.mended) > 1 else ""
            yield Finding(
                "garbled",
                Severity.ERROR,
                note.path,
                garble.cause + places,
                "Reverse it",
                min(garble.mended),
                identity=garble.cause,
                fixable=True,
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for finding in findings:
        if garble := first_garble(draft.note(finding.path).lines):
            draft.replace_lines(finding.path, garble.mended, "made readable")
