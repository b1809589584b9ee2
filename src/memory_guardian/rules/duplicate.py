"""The same text appears in two places, word for word or reworded.

Copies waste context and drift apart. Within any note, a passage of `duplicates.min_words` (6) that is
repeated in the same context is one finding, with the count. Between long-term notes there is one finding for
each pair. Between session logs, a passage must have `duplicates.passage_words` (40).

Every finding has the level `note`, because most repeats are records of similar events and do no harm.

These are not reported: a log beside its long-term copy, a note's summary of itself, a short line under
headings on different subjects, text in `duplicates.template_copies` (5) notes, a host's transcript,
frontmatter, links and the archive.

Fix: `guardian fix` keeps the first copy where a whole section, or a passage of three lines or more, is
repeated word for word in the same place. A single line may be meant twice, so every other repeat needs a
manual fix.
"""

import re
from collections.abc import Iterator, Sequence

from memory_guardian.analysis.copies import collapsible
from memory_guardian.analysis.repeats import Copy, copies_between_logs, find_repeats
from memory_guardian.analysis.similarity import Relation, Statement
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.cutting import with_spare_blanks
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import wording, words
from memory_guardian.text.names import subject_of

COSTLY = (find_repeats, collapsible, copies_between_logs)
FIX = "keep one copy of a passage that a note repeats in the same place"
_CHOOSE = "Keep one copy, and link to it from the other place."
#: A shorter statement takes its subject from its heading.
_STANDS_ALONE = 8
#: A note of at most this many blocks is a list of facts. Longer ones are documents, which may well quote each
#: other.
_SHORT_NOTE = 20
_SUMMARY = re.compile(r"(?i)summary|tl;?dr|overview|conclusion|takeaway|recap|总结|摘要|概述")

_NO_SUBJECT = words.terms(
    "notes facts updates misc other more new latest recent general memory log entry session added"
)


def find(memory: Memory) -> Iterator[Finding]:
    yield from find_fixable(memory)
    yield from _between_statements(memory)
    yield from map(_finding, memory.view(copies_between_logs))


def find_fixable(memory: Memory) -> Iterator[Finding]:
    for note, passages in memory.view(collapsible).items():
        for passage in passages:
            first, copy = (_body(note, lines) for lines in (passage.first, passage.later[0]))
            times = f", {len(passage.later) + 1:,} copies in all" if passage.later[1:] else ""
            where = wording.place(first.path, first.line, first.end_line)
            yield Finding(
                "duplicate",
                Severity.NOTE,
                note.path,
                f'repeats {where}{times}: "{note.excerpt(first.line or 1, first.end_line or 1)}"',
                "Keep the first copy",
                copy.line,
                copy.end_line,
                (first,),
                identity=note.plain_lines[(first.line or 1) - 1],
                fixable=True,
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    wanted = {(finding.path, finding.line) for finding in findings}
    for note, passages in draft.memory.view(collapsible).items():
        chosen = [p for p in passages if (note.path, _body(note, p.later[0]).line) in wanted]
        if gone := {number for passage in chosen for lines in passage.later for number in lines}:
            draft.replace_lines(
                note.path, dict.fromkeys(with_spare_blanks(note, gone), ()), "repeats collapsed"
            )


def _body(note: Note, lines: range) -> Location:
    """Return the location of a passage's text, without its opening headings."""
    headings = {heading.line for heading in note.structure.headings}
    first = next((n for n in lines if n not in headings and note.lines[n - 1].strip()), lines[0])
    return Location(note.path, first, lines[-1])


def _between_statements(memory: Memory) -> Iterator[Finding]:
    collapsing = {
        (note, number)
        for note, found in memory.view(collapsible).items()
        for p in found
        for lines in p.later
        for number in lines
    }
    groups: dict[tuple[str, str], list[Copy]] = {}
    for one, other, relation in memory.view(find_repeats).copies:
        if (other.note, other.block.line) not in collapsing and _says_the_same(memory, one, other):
            # Within a note each repeated fact is a finding. Across notes, each pair of notes is one.
            key = (
                (one.note.family, one.plain)
                if one.note.family == other.note.family
                else tuple(sorted((one.note.family, other.note.family)))
            )
            groups.setdefault((key[0], key[1]), []).append((one, other, relation))
    yield from map(_finding, groups.values())


def _says_the_same(memory: Memory, one: Statement, other: Statement) -> bool:
    if "code" in (one.block.kind, other.block.kind):
        return False
    if one.note.family == other.note.family and not _is_listed_twice(memory, one, other):
        return False
    size = min(one.size, other.size)
    if size < memory.config.duplicates.min_words:
        return False
    if one.is_pointer or other.is_pointer or other.text.rstrip("*").endswith(":"):
        return False
    if all(statement.block.line in statement.note.promoted_lines for statement in (one, other)):
        return False  # `promote` has already compared these
    is_fragment = one.sentence or other.sentence or _subjects(one) != _subjects(other)
    return size >= _STANDS_ALONE or not is_fragment


def _subjects(statement: Statement) -> frozenset[str]:
    """Return the terms of a statement's headings, without the title, dates and words such as "notes"."""
    headings = statement.block.headings
    titles = (subject_of(h.title) for h in headings if h.level > 1 or h != headings[0])
    return words.terms(" ".join(titles)) - _NO_SUBJECT


def _is_listed_twice(memory: Memory, one: Statement, other: Statement) -> bool:
    """Return whether a repeat within one note is a fact listed twice, not prose that restates its point."""
    is_summary = any(_SUMMARY.search(statement.block.heading) for statement in (one, other))
    is_alike_in_form = one.block.kind == other.block.kind and not (one.sentence or other.sentence)
    return _is_list_of_facts(memory, one.note) and is_alike_in_form and not is_summary


def _is_list_of_facts(memory: Memory, note: Note) -> bool:
    if note.family == memory.layout.main or note.role is Role.PERMANENT:
        return True
    return note.family == note.path and len(note.structure.blocks) <= _SHORT_NOTE


def _finding(copies: Sequence[Copy]) -> Finding:
    one, other, relation = copies[0]
    same_notes = [copy for copy in copies if (copy[0].note, copy[1].note) == (one.note, other.note)]
    is_one_fact = len({copy[0].plain for copy in copies}) == 1
    shown = same_notes[:1] if is_one_fact else same_notes
    original, later = _span([copy[0] for copy in shown]), _span([copy[1] for copy in shown])
    more = f", {len(copies) + 1} copies in all" if is_one_fact else f" in {len(copies)} statements"
    where = wording.place(original.path, original.line, original.end_line) + (more if copies[1:] else "")
    return Finding(
        "duplicate",
        Severity.NOTE,
        later.path,
        f'{"repeats" if relation is Relation.SAME else "rewords"} {where}: "{other.excerpt}"',
        _CHOOSE,
        later.line,
        later.end_line,
        (original,),
        identity=min(min(copy[0].plain, copy[1].plain) for copy in copies),
    )


def _span(statements: Sequence[Statement]) -> Location:
    blocks = [statement.block for statement in statements]
    return Location(statements[0].note.path, min(b.line for b in blocks), max(b.end_line for b in blocks))
