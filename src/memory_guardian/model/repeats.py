"""Everything that memory says twice, or says two ways. `duplicate` and `contradiction` both read this."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from memory_guardian.model.memory import Memory
from memory_guardian.model.similarity import Relation, Shelves, Statement, statements


@dataclass(frozen=True)
class Repeats:
    #: Each later copy with the first, which is in a long-term note if any is.
    copies: list[tuple[Statement, Statement, Relation]]
    conflicts: list[tuple[Statement, Statement]]


def find_repeats(memory: Memory) -> Repeats:
    is_routine = memory.layout.is_working_state
    lasting = [s for note in memory.long_term for s in statements(note)]
    logged = [s for note in memory.sessions for s in statements(note)]
    counts = Counter(statement.plain for statement in (*lasting, *logged))
    most = memory.config.whole("duplicates.template_copies")
    boilerplate = frozenset(plain for plain, number in counts.items() if number >= most)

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
    shelves = Shelves(list(comparable(lasting, 3)), memory.config.number("duplicates.similarity"))
    for one, other, relation in shelves.pairs():
        if relation is Relation.REWORDED:
            copies.append((one, other, relation))
        elif not is_routine(one.note.path) and not is_routine(other.note.path):
            conflicts.append((one, other))
    for statement in comparable(logged, memory.config.whole("duplicates.min_words")) if lasting else ():
        copies += [
            (one, statement, relation)
            for one, relation in shelves.related_to(statement)
            if relation is Relation.REWORDED
        ]
    return Repeats(copies, conflicts)
