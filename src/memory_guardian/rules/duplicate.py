"""The same text stands in two places, word for word or reworded.

Copies waste context and drift apart. Where a long-term note holds it, one statement or sentence of
`duplicates.min_words` (6) counts. Between session logs only a passage of `duplicates.passage_words` (40)
does. Adjacent matches are one finding. Text that stands in `duplicates.template_copies` (5) notes or sections
is a template and passes, as do frontmatter, links, the archive, and a promoted fact beside its source.

Fix: keep one copy, and link to it from the other place.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.analysis.repeats import find_repeats
from memory_guardian.analysis.similarity import Relation, Statement
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording
from memory_guardian.text.words import word_count

_Pair = tuple[Statement, Statement, Relation]
# Headings, blank lines and a line of boilerplate may lie between two matches of one passage.
_GAP = 5


def find(memory: Memory) -> Iterator[Finding]:
    for passage in _passages(
        [pair for pair in memory.view(find_repeats).copies if not _is_exempt(*pair[:2])]
    ):
        if _is_substantial(passage, memory):
            original, copy = _span([pair[0] for pair in passage]), _span([pair[1] for pair in passage])
            reworded = any(relation is Relation.REWORDED for _, _, relation in passage)
            where = wording.place(original.path, original.line, original.end_line)
            yield Finding(
                "duplicate",
                Severity.WARNING,
                copy.path,
                f'{"rewords" if reworded else "repeats"} {where}: "{passage[0][1].excerpt}"',
                "Keep one copy, and link to it from the other place.",
                copy.line,
                copy.end_line,
                (original,),
                identity=min(passage[0][0].plain, passage[0][1].plain),
            )


def _is_exempt(original: Statement, copy: Statement) -> bool:
    promoted = [s.block.line in s.note.promoted_lines for s in (original, copy)]
    return promoted[0] and (promoted[1] or not copy.note.is_long_term)


def _passages(pairs: Sequence[_Pair]) -> list[list[_Pair]]:
    passages: list[list[_Pair]] = []
    latest: dict[tuple[str, str], list[_Pair]] = {}
    for pair in sorted(pairs, key=lambda pair: (pair[1].note.path, pair[1].block.line)):
        original, copy, _ = pair
        passage = latest.get(notes := (original.note.path, copy.note.path), [])
        if not (
            passage
            and _is_next(passage[-1][1], copy)
            and any(_is_next(other[0], original) for other in passage[-8:])
        ):
            passage = latest[notes] = []
            passages.append(passage)
        passage.append(pair)
    return passages


def _is_next(one: Statement, other: Statement) -> bool:
    return max(one.block.line - other.block.end_line, other.block.line - one.block.end_line) <= _GAP


def _is_substantial(passage: Sequence[_Pair], memory: Memory) -> bool:
    original, copy, _ = passage[0]
    shortest, longest = (
        memory.config.duplicates.min_words,
        memory.config.duplicates.passage_words,
    )
    in_one_note = original.note is copy.note
    prose = [s for _, s, _ in passage if s.block.kind != "code"]
    total = sum(word_count(statement.plain) for statement in prose)
    if in_one_note and _starts_over(original, copy):
        return total >= shortest
    if total < (shortest if original.note.is_long_term else longest):
        return False
    said = [
        pair
        for pair in passage
        if pair[1].block.kind != "code" and not pair[0].is_pointer and not pair[1].is_pointer
    ]
    if not original.note.is_long_term:
        return sum(word_count(statement.plain) for _, statement, _ in said) >= longest
    return any(
        min(one.size, other.size) >= shortest and not other.text.rstrip("*").endswith(":")
        for one, other, _ in said
    )


def _starts_over(original: Statement, copy: Statement) -> bool:
    """A note that was written out twice: the same text, under a second copy of its title."""
    ours, theirs = original.block.headings, copy.block.headings
    return ours[:1] != theirs[:1] and [heading.title for heading in ours] == [
        heading.title for heading in theirs
    ]


def _span(statements: Sequence[Statement]) -> Location:
    blocks = [statement.block for statement in statements]
    return Location(statements[0].note.path, min(b.line for b in blocks), max(b.end_line for b in blocks))
