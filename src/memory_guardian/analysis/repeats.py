"""Find duplicate and conflicting statements, for the `duplicate` and `contradiction` rules."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import TypeVar

from memory_guardian.analysis.similarity import Relation, SimilarityIndex, Statement, sentences, statements
from memory_guardian.analysis.two_values import two_values
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text.decoding import utf8

_SENTENCE_WORDS = 10
_FEWEST_WORDS = 3
#: A deliberate underestimate, so that the size filter misses no passage.
_BYTES_A_WORD = 4
Copy = tuple[Statement, Statement, Relation]
_Pair = TypeVar("_Pair", tuple[Statement, Statement, Relation], tuple[Statement, Statement])


@dataclass(frozen=True)
class Repeats:
    #: Each duplicate, as (first statement, later statement, relation).
    copies: list[Copy]
    conflicts: list[tuple[Statement, Statement]]
    #: The pairs that give one setting two values.
    two_values: list[tuple[Statement, Statement]]


def find_repeats(memory: Memory) -> Repeats:
    """Find copies, rewordings and conflicts in long-term notes. Logs are history, so they are skipped."""
    notes = [note for note in memory.long_term if note.family not in memory.layout.instructions]
    lasting = [statement for note in notes for statement in statements(note)]
    routine = {note for note in notes if memory.layout.is_working_state(note.path)}
    settings = list(two_values(s for s in lasting if s.note not in routine))
    lasting += [sentence for statement in lasting for sentence in sentences(statement)]
    copies, distinct = _exact_copies(lasting, memory.config.duplicates.template_copies)
    comparable = [s for s in distinct if s.block.kind != "code" and s.plain.count(" ") >= _FEWEST_WORDS - 1]
    conflicts = []
    for one, other, relation in SimilarityIndex(comparable, memory.config.duplicates.similarity).pairs():
        if _is_rewording(one, other, relation):
            copies.append((one, other, relation))
        elif relation is Relation.CONFLICTING and routine.isdisjoint((one.note, other.note)):
            conflicts.append((one, other))
    return Repeats(_once(copies), _once(conflicts), settings)


def _exact_copies(found: Sequence[Statement], template_notes: int) -> tuple[list[Copy], list[Statement]]:
    """Return each exact copy paired with its original, and the first statement of each distinct text.

    Text that appears in many notes is a template, and is left out of both lists.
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
    """Return whether a reworded pair is worth reporting.

    Single sentences count only if they are long and in different notes: prose often restates its own points,
    and short sentences resemble each other by chance.
    """
    if relation is Relation.REWORDED and (one.sentence or other.sentence):
        return one.note.family != other.note.family and min(one.size, other.size) >= _SENTENCE_WORDS
    return relation is Relation.REWORDED


def _once(pairs: list[_Pair]) -> list[_Pair]:
    """Keep one pair for any two blocks, preferring a match of whole blocks to one of sentences."""
    found: dict[frozenset[object], _Pair] = {}
    for pair in pairs:
        blocks = frozenset((statement.note, statement.block.line) for statement in (pair[0], pair[1]))
        if len(blocks) == 2:
            found.setdefault(blocks, pair)
    return list(found.values())


def copies_between_logs(memory: Memory) -> list[list[Copy]]:
    """Return the shared statements of each pair of logs that have a long passage in common."""
    settings, boilerplate = memory.config.duplicates, memory.layout.boilerplate
    logged = [
        statement
        for note, shared in _shared_lines(memory).items()
        for statement in statements(note)
        if statement.block.kind != "code" and note.lines[statement.block.line - 1] in shared
    ]
    groups: dict[tuple[Note, Note], list[Copy]] = {}
    for one, other, relation in _exact_copies(logged, settings.template_copies)[0]:
        is_hosts = boilerplate and re.match(boilerplate, one.text)
        if one.note is not other.note and not is_hosts and not one.is_pointer:
            groups.setdefault((one.note, other.note), []).append((one, other, relation))
    return [
        copies
        for copies in groups.values()
        if sum(other.size for _, other, _ in copies) >= settings.passage_words
    ]


def _shared_lines(memory: Memory) -> dict[Note, set[str]]:
    """Map each log that shares enough raw lines with another log to its shared lines.

    This is a fast filter: only these logs are parsed.
    """
    settings = memory.config.duplicates
    own = {note: set(note.lines) for note in memory.sessions}
    counts = Counter(chain.from_iterable(own.values()))
    shared = {
        line for line, count in counts.items() if 1 < count < settings.template_copies and line[:1] != "#"
    }
    holders: dict[str, list[Note]] = {}
    for note, lines in own.items():
        for line in lines & shared:
            holders.setdefault(line, []).append(note)
    sizes = Counter[tuple[Note, Note]]()
    for line, notes in holders.items():
        sizes.update(dict.fromkeys(combinations(notes, 2), len(utf8(line))))
    suspects = {
        note
        for pair, size in sizes.items()
        if size >= settings.passage_words * _BYTES_A_WORD
        for note in pair
    }
    return {note: lines & shared for note, lines in own.items() if note in suspects}
