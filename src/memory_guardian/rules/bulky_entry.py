"""A note has promoted entries in the old format of release 0.1, which uses several lines for each fact.

Guardian still reads such entries. The finding's level is `note`, and it is reported only when many lines
would be saved.

Fix: `guardian fix` rewrites them in the current format: each fact word for word, with its date and source on
its own line.
"""

import re
from collections.abc import Iterator, Sequence

from memory_guardian.analysis.outline import introduces
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.facts import write_facts
from memory_guardian.edits.subjects import Fact, subject_among
from memory_guardian.memory.cutting import with_spare_blanks
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import markers, wording

FIX = "rewrite old-format promoted entries compactly"
#: With fewer entries, compacting them is not worth a finding, although `fix` still does it.
_MANY_ENTRIES = 5
_SOURCE_LINE = re.compile(r"Source: `(.+)`, (\d{4}-\d\d-\d\d)")


def find(memory: Memory) -> Iterator[Finding]:
    return (
        finding
        for finding in find_fixable(memory)
        if len(_entries(memory.notes[finding.path])) >= _MANY_ENTRIES
    )


def find_fixable(memory: Memory) -> Iterator[Finding]:
    for note in memory.long_term:
        if "guardian:promoted" in note.text and not note.why_unreadable and (entries := _entries(note)):
            message = f"{wording.count(len(entries), 'promoted entry', 'promoted entries')} in the old format"
            yield Finding(
                "bulky-entry", Severity.NOTE, note.path, message, "Compact them", entries[0][0], fixable=True
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for finding in findings:
        note = draft.note(finding.path)
        entries = _entries(note)
        facts = [fact for entry in entries for fact in _facts(note, entry)]
        gone = with_spare_blanks(note, {number for entry in entries for number in entry})
        draft.replace_lines(note.path, dict.fromkeys(gone, ()), "entries compacted")
        write_facts(draft, note.path, note.title, facts)


def _entries(note: Note) -> list[range]:
    """Return the old-format entries that are still well formed: one heading, then facts, then the source."""
    headings = {heading.line for heading in note.structure.headings}
    return [
        entry
        for entry in markers.entries_of_format_1(note.lines)
        if _SOURCE_LINE.fullmatch(note.lines[entry[-1] - 2]) and headings.intersection(entry) == {entry[1]}
    ]


def _facts(note: Note, entry: range) -> Iterator[Fact]:
    source = _SOURCE_LINE.fullmatch(note.lines[entry[-1] - 2])
    assert source
    subject = subject_among(note.lines[entry[1] - 1].lstrip("# ").split(" / "))
    body = entry[2:-2]
    blocks = [block for block in note.structure.blocks if block.line in body]
    in_blocks = {number for block in blocks for number in block.numbers}
    definitions = tuple(note.lines[n - 1] for n in body if n not in in_blocks and note.lines[n - 1].strip())
    lead_in = comment = ""
    for block in blocks:
        text = note.text_of(block.line, min(block.end_line, body[-1])).rstrip()
        if block.kind == "html" and text.startswith("<!-- guardian-ignore") and "\n" not in text:
            comment = f" {text}"
        elif introduces(note, block) and block is not blocks[-1] and not lead_in:
            lead_in = text
        else:
            yield Fact(
                text,
                block.kind,
                subject,
                lead_in,
                markers.source_mark(source[1], source[2]) + comment,
                definitions,
            )
            comment = ""
