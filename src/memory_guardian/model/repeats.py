"""Everything that memory says twice, or says two ways. `duplicate` and `contradiction` both read this."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from memory_guardian.model.layout import Role
from memory_guardian.model.memory import Memory
from memory_guardian.model.similarity import Relation, Statement, related, statements

_LINK = re.compile(r"\[\[[^\[\]]{1,200}\]\]|\[[^\[\]]{0,200}\]\([^()]{1,400}\)|https?://\S+|mem:[\w/-]+")


@dataclass(frozen=True)
class Repeats:
    #: Each later copy with the first, which is in a long-term note if any is.
    copies: list[tuple[Statement, Statement, Relation]]
    conflicts: list[tuple[Statement, Statement]]
    #: Plain text so common that it is a template.
    boilerplate: frozenset[str]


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

    def comparable(found: list[Statement]) -> Iterator[Statement]:
        for statement in found:
            is_first = (
                first.get(statement.plain, statement) is statement and statement.plain not in boilerplate
            )
            if is_first and statement.block.kind != "code" and statement.plain.count(" ") >= 2:
                yield statement

    conflicts = []
    similarity = memory.config.number("duplicates.similarity")
    for one, other, relation in related(list(comparable(lasting)), comparable(logged), similarity):
        if relation is Relation.REWORDED:
            copies.append((one, other, relation))
        elif other.note.is_long_term and not is_routine(one.note.path) and not is_routine(other.note.path):
            conflicts.append((one, other))
    return Repeats(copies, conflicts, boilerplate)


def is_pointer(statement: Statement) -> bool:
    """An index entry or a "see also": many notes rightly hold the same one."""
    rest, links = _LINK.subn("", statement.text)
    return links > 0 and (
        statement.note.role is Role.INDEX or len(rest.split()) < 8 or statement.text[0] == "["
    )
