"""A note's frontmatter is not valid YAML, or lacks a field that the host requires.

Guardian still reads the note, but the host may miss its name and description. The usual cause is an unquoted
value that holds a colon, as in `description: Use when: deploying`.

Fix: `guardian fix` puts such a value in quotes.
"""

import json
import re
from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import frontmatter

FIX = "put a value in quotes"
_FIELD = re.compile(r"(\s*[\w-]+:[ \t]+)(\S.*?)\s*")


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined:
        missing = [field for field in memory.layout.required_fields if field not in note.frontmatter.fields]
        if missing and note.is_long_term and note.path != memory.layout.main and not note.frontmatter.error:
            said = f"has no {' and no '.join(missing)}, so the host will refuse to commit it"
            yield Finding("frontmatter", Severity.WARNING, note.path, said, "Add that to its frontmatter.")
        if note.role not in (Role.ARCHIVE, Role.GENERATED) and (error := note.frontmatter.error):
            fixable = bool(_quoted(note))
            hint = "Quote the value" if fixable else "Fix the YAML by hand."
            yield Finding(
                "frontmatter",
                Severity.NOTE,
                note.path,
                f"does not parse: {error}",
                hint,
                error.line + 1,
                fixable=fixable,
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for finding in findings:
        draft.replace_lines(finding.path, _quoted(draft.note(finding.path)), "value quoted")


def _quoted(note: Note) -> dict[int, list[str]]:
    """Return replacement lines by line number, with quotes around each value that is invalid YAML.

    The result is empty if quoting does not make the frontmatter valid.
    """
    lines, changed = note.lines[: note.frontmatter_lines], {}
    for number, line in enumerate(lines, 1):
        field = _FIELD.fullmatch(line)
        if field and frontmatter.parse(["---", line.strip(), "---"]).error:
            changed[number] = [field[1] + json.dumps(field[2], ensure_ascii=False)]
    mended = [changed.get(number, [line])[0] for number, line in enumerate(lines, 1)]
    return {} if note.flaw or frontmatter.parse(mended).error else changed
