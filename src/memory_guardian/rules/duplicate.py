"""The same text stands in two places, word for word or reworded.

Copies waste context and drift apart. Where a long-term note holds it, one statement of
`duplicates.min_words` (6) counts. Between session logs only a passage of `duplicates.passage_words` (40)
does. Adjacent matches are one finding. Text with `duplicates.template_copies` (5) copies is a template and
passes, as do frontmatter, links, the archive, and a promoted fact beside its source.

Fix: keep one copy, and link to it from the other place.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.model import wording
from memory_guardian.model.findings import Finding, Location, Severity
from memory_guardian.model.memory import Memory
from memory_guardian.model.repeats import find_repeats, is_pointer
from memory_guardian.model.similarity import Relation, Statement
from memory_guardian.model.words import word_count

_Pair = tuple[Statement, Statement, Relation]
# Headings, blank lines and a line of boilerplate may lie between two matches of one passage.
_GAP = 5


def find(memory: Memory) -> Iterator[Finding]:
    for passage in _passages(
        [pair for pair in memory.view(find_repeats).copies if not _is_exempt(*pair[:2])]
    ):
        if _is_substantial(passage, memory):
            original, copy = (_span([pair[side] for pair in passage]) for side in (0, 1))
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
        passage = latest.get((original.note.path, copy.note.path))
        if (
            passage
            and _is_next(passage[-1][1], copy)
            and any(_is_next(other[0], original) for other in passage[-8:])
        ):
            passage.append(pair)
        else:
            passages.append(
                latest.setdefault((original.note.path, copy.note.path), []) if passage is None else []
            )
            latest[original.note.path, copy.note.path] = passages[-1]
            passages[-1].append(pair)
    return passages


def _is_next(one: Statement, other: Statement) -> bool:
    return max(one.block.line - other.block.end_line, other.block.line - one.block.end_line) <= _GAP


def _is_substantial(passage: Sequence[_Pair], memory: Memory) -> bool:
    original, copy, _ = passage[0]
    shortest = memory.config.whole("duplicates.min_words")
    in_one_note = original.note is copy.note
    prose = [
        s
        for _, s, _ in passage
        if s.block.kind != "code" and (not is_pointer(s) or (in_one_note and len(passage) > 2))
    ]
    sizes = [word_count(statement.plain) for statement in prose]
    if sum(sizes) >= memory.config.whole("duplicates.passage_words"):
        return True
    if original.note.is_long_term:
        return any(
            size >= shortest and not s.text.rstrip("*").endswith(":")
            for size, s in zip(sizes, prose, strict=True)
        )
    # A log that starts over: the same text again under the same headings.
    same_headings = [h.title for h in original.block.headings] == [h.title for h in copy.block.headings]
    return (
        in_one_note
        and same_headings
        and original.block.headings != copy.block.headings
        and sum(sizes) >= shortest
    )


def _span(statements: Sequence[Statement]) -> Location:
    blocks = [statement.block for statement in statements]
    return Location(statements[0].note.path, min(b.line for b in blocks), max(b.end_line for b in blocks))
