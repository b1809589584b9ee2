"""Look up facts in long-term memory, so that none is stored twice or contradicted unnoticed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memory_guardian.analysis.similarity import Relation, SimilarityIndex, Statement, statements
from memory_guardian.edits.subjects import subject_among
from memory_guardian.memory.findings import INTERNAL
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.promotion.units import Unit
from memory_guardian.text import markers, wording, words
from memory_guardian.text.dates import find_date
from memory_guardian.text.names import subject_of
from memory_guardian.text.wording import without_list_mark

# A fact with fewer words than this, such as "Port: 5432", is a duplicate only under the same heading.
_STANDS_ALONE = 5
_CONTEXT_END = re.compile(r"[:：][*_]{0,2} ")
_LONGEST_CONTEXT = 300


@dataclass(frozen=True)
class Match:
    #: "similar" or "conflict".
    kind: str
    place: str
    text: str
    date: str
    #: The matched statement, in a long-term note or in a session accepted earlier in this run.
    other: Statement = field(repr=False, metadata=INTERNAL)


def is_newer(day: str, match: Match) -> bool:
    """Whether a fact of this day is the newer of the two. An undated match counts as the older."""
    return not match.date[:1].isdigit() or day >= match.date


class _Copy(NamedTuple):
    """One occurrence of a fact, with its heading and context."""

    place: str
    heading: str
    #: The plain lines to search for its lead-in.
    around: Collection[str]


class _Facts:
    """Statements indexed for exact and for similarity lookup."""

    def __init__(self, found: Sequence[Statement], similarity: float) -> None:
        self.similar = SimilarityIndex(found, similarity)
        self.exact: dict[str, list[_Copy]] = {}

    def remember(self, text: str, copy: _Copy) -> None:
        self.exact.setdefault(fact_key(text), []).append(copy)


def _long_term_facts(memory: Memory) -> _Facts:
    notes = [note for note in memory.long_term if not memory.layout.is_working_state(note.path)]
    facts = _Facts([s for note in notes for s in statements(note)], memory.config.duplicates.similarity)
    for note in notes:
        for block in {
            block[1:3]: block for block in (*note.structure.blocks, *note.structure.statements)
        }.values():
            if block.line in note.managed_lines:  # the host may delete its own entries later
                continue
            text, place = note.text_of(block.line, block.end_line), f"{note.path}:{block.line}"
            facts.remember(text, _Copy(place, block.heading, note.plain_set))
            if block.line in note.promoted_lines:  # it may be prefixed with its subject and lead-in
                for context in _CONTEXT_END.finditer(text, 0, _LONGEST_CONTEXT):
                    lead = text[: context.start()]
                    facts.remember(text[context.end() :], _Copy(place, lead, [words.plain(lead)]))
    return facts


class KnownFacts:
    """The facts in long-term memory, plus those accepted from earlier sessions in this run."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._stored, self._new = (
            memory.view(_long_term_facts),
            _Facts([], memory.config.duplicates.similarity),
        )
        self._accepted: dict[Note, str] = {}

    def holds(self, text: str, unit: Unit) -> str | None:
        """Return where this text is already stored, verbatim and under the same lead-in, or None."""
        key, lead = fact_key(text), words.plain(unit.lead_text.rpartition("\n")[2])
        copies = [*self._stored.exact.get(key, ()), *self._new.exact.get(key, ())]
        stands_alone = bool(copies) and words.word_count(words.plain(text[:400])) >= _STANDS_ALONE
        same = (
            copy.place
            for copy in copies
            if (stands_alone or _is_same_topic(copy.heading, unit.heading))
            and (not lead or any(lead in line for line in copy.around))
        )
        return next(same, None)

    def nearest(self, text: str) -> Match | None:
        """Return a statement that conflicts with this text, else one that rewords it, else None."""
        found = [
            pair
            for statement in statements(_as_note("", text))
            for facts in (self._stored, self._new)
            for pair in facts.similar.related_to(statement)
        ]
        found = [
            (s, relation)
            for s, relation in found
            if words.word_count(s.plain) >= _STANDS_ALONE and s.block.kind != "code"
        ]
        conflicts = [s for s, relation in found if relation is Relation.CONFLICTING and s.is_a_claim]
        similar = [s for s, relation in found if relation is not Relation.CONFLICTING]
        if not conflicts and not similar:
            return None
        other = (conflicts or similar)[-1]
        place = (
            other.note.path
            if other.note in self._accepted
            else wording.place(other.note.path, other.block.line)
        )
        said = other.note.excerpt(other.block.line, other.block.end_line, 200)
        return Match("conflict" if conflicts else "similar", place, said, self._date(other), other)

    def add(self, text: str, unit: Unit, session: str, date: str) -> None:
        """Add a fact that this run has accepted."""
        note = _as_note(session, text)
        self._accepted[note] = date
        self._new.remember(text, _Copy(session, unit.heading, [words.plain(unit.lead_text)]))
        for statement in statements(note):
            self._new.similar.add(statement)

    def _date(self, statement: Statement) -> str:
        if statement.note in self._accepted:
            return self._accepted[statement.note]
        note, block = statement.note, statement.block
        return note.promoted_lines.get(block.line) or str(
            find_date(block.heading) or self._memory.date_of(note) or "undated"
        )


def fact_key(text: str) -> str:
    """Return the key for finding exact copies of a fact, ignoring its bullet and line wrapping.

    Punctuation counts: `> 5` and `< 5` are different facts.
    """
    return " ".join(without_list_mark(markers.without_sources(text)).removeprefix("[ ] ").split())


def _is_same_topic(stored: str, heading: str) -> bool:
    """Whether a fact was stored under this heading of a session, or under one that `promote` made from it."""
    return subject_of(subject_among([heading])) in subject_of(stored)


def _as_note(path: str, text: str) -> Note:
    return Note(path, file_of(b"\n" + text.encode(errors="replace")), Role.SESSION)
