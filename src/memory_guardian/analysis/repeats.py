"""Everything that memory says twice, or says two ways. `duplicate` and `contradiction` both read this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from memory_guardian.analysis.similarity import Relation, SimilarityIndex, Statement, sentences, statements
from memory_guardian.memory.memory import Memory

_SENTENCE_WORDS = 10
_FEWEST_WORDS = 3
Copy = tuple[Statement, Statement, Relation]
_Pair = TypeVar("_Pair", tuple[Statement, Statement, Relation], tuple[Statement, Statement])


@dataclass(frozen=True)
class Repeats:
    #: Each later copy with the first.
    copies: list[Copy]
    conflicts: list[tuple[Statement, Statement]]
    #: All that was compared.
    statements: list[Statement]


def find_repeats(memory: Memory) -> Repeats:
    """The copies, rewordings and conflicts among long-term statements. Logs are history, and have none."""
    notes = (note for note in memory.long_term if note.family not in memory.layout.instructions)
    lasting = [statement for note in notes for statement in statements(note)]
    lasting += [sentence for statement in lasting for sentence in sentences(statement)]
    copies, distinct = exact_copies(lasting, memory.config.duplicates.template_copies)
    comparable = [s for s in distinct if s.block.kind != "code" and s.plain.count(" ") >= _FEWEST_WORDS - 1]
    is_routine, conflicts = memory.layout.is_working_state, []
    for one, other, relation in SimilarityIndex(comparable, memory.config.duplicates.similarity).pairs():
        if _is_rewording(one, other, relation):
            copies.append((one, other, relation))
        elif (
            relation is Relation.CONFLICTING
            and not is_routine(one.note.path)
            and not is_routine(other.note.path)
        ):
            conflicts.append((one, other))
    return Repeats(_once(copies), _once(conflicts), lasting)


def exact_copies(found: Sequence[Statement], template_notes: int) -> tuple[list[Copy], list[Statement]]:
    """Each later copy with the first, and the first of each text.

    What many notes hold is a template, and neither.
    """
    by_text: dict[str, list[Statement]] = {}
    for statement in found:
        by_text.setdefault(statement.plain, []).append(statement)
    groups = [
        same
        for same in by_text.values()
        if len(same) < template_notes or len({s.note.family for s in same}) < template_notes
    ]
    return [(same[0], copy, Relation.SAME) for same in groups for copy in same[1:]], [
        same[0] for same in groups
    ]


def _is_rewording(one: Statement, other: Statement, relation: Relation) -> bool:
    """Prose rightly restates its own points, and short sentences resemble each other by chance."""
    if relation is Relation.REWORDED and (one.sentence or other.sentence):
        return one.note.family != other.note.family and min(one.size, other.size) >= _SENTENCE_WORDS
    return relation is Relation.REWORDED


def _once(pairs: list[_Pair]) -> list[_Pair]:
    """One pair for two blocks, whole ones first, however many of their sentences match too."""
    found: dict[frozenset[object], _Pair] = {}
    for pair in pairs:
        blocks = frozenset((statement.note, statement.block.line) for statement in (pair[0], pair[1]))
        if len(blocks) == 2:
            found.setdefault(blocks, pair)
    return list(found.values())
