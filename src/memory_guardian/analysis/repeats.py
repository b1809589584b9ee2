"""Everything that memory says twice, or says two ways. `duplicate` and `contradiction` both read this."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from memory_guardian.analysis.similarity import Relation, SimilarityIndex, Statement, sentences, statements
from memory_guardian.memory.memory import Memory

_SENTENCE_WORDS = 10
_Pair = TypeVar("_Pair", tuple[Statement, Statement, Relation], tuple[Statement, Statement])


@dataclass(frozen=True)
class Repeats:
    #: Each later copy with the first, which is in a long-term note if any is.
    copies: list[tuple[Statement, Statement, Relation]]
    conflicts: list[tuple[Statement, Statement]]


def find_repeats(memory: Memory) -> Repeats:
    is_routine = memory.layout.is_working_state
    lasting = [s for note in memory.long_term for s in statements(note)]
    lasting += [sentence for statement in lasting for sentence in sentences(statement)]
    logged = [s for note in memory.sessions for s in statements(note)]
    counts = Counter(statement.plain for statement in (*lasting, *logged))
    most = memory.config.duplicates.template_copies
    # A template stands in many places. Copies piled up under one heading of one note are no template.
    places = {(s.plain, s.note, s.block.heading) for s in (*lasting, *logged) if counts[s.plain] >= most}
    boilerplate = {
        plain for plain, number in Counter(plain for plain, *_ in places).items() if number >= most
    }

    first: dict[str, Statement] = {}
    copies = []
    for statement in (*lasting, *logged):
        if counts[statement.plain] > 1:
            original = first.setdefault(statement.plain, statement)
            if original is not statement and statement.plain not in boilerplate:
                copies.append((original, statement, Relation.SAME))

    def comparable(found: list[Statement], fewest_words: int) -> Iterator[Statement]:
        for statement in found:
            is_first = (
                first.get(statement.plain, statement) is statement and statement.plain not in boilerplate
            )
            if is_first and statement.block.kind != "code" and statement.plain.count(" ") + 1 >= fewest_words:
                yield statement

    conflicts = []
    shelves = SimilarityIndex(list(comparable(lasting, 3)), memory.config.duplicates.similarity)
    for one, other, relation in shelves.pairs():
        if _is_rewording(one, other, relation):
            copies.append((one, other, relation))
        elif (
            relation is Relation.CONFLICTING
            and not is_routine(one.note.path)
            and not is_routine(other.note.path)
        ):
            conflicts.append((one, other))
    for statement in comparable(logged, memory.config.duplicates.min_words) if lasting else ():
        copies += [
            (one, statement, relation)
            for one, relation in shelves.related_to(statement)
            if _is_rewording(one, statement, relation)
        ]
    return Repeats(_once(copies), _once(conflicts))


def _is_rewording(one: Statement, other: Statement, relation: Relation) -> bool:
    """Prose rightly restates its own points, and short sentences resemble each other by chance."""
    if relation is Relation.REWORDED and (one.sentence or other.sentence):
        return one.note is not other.note and min(one.size, other.size) >= _SENTENCE_WORDS
    return relation is Relation.REWORDED


def _once(pairs: list[_Pair]) -> list[_Pair]:
    """One pair for two blocks, whole ones first, however many of their sentences match too."""
    found: dict[frozenset[object], _Pair] = {}
    for pair in pairs:
        blocks = frozenset((statement.note, statement.block.line) for statement in (pair[0], pair[1]))
        if len(blocks) == 2:
            found.setdefault(blocks, pair)
    return list(found.values())
