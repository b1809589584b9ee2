"""What long-term memory already says, so that a fact is neither stored twice nor contradicted unseen."""

import re
from dataclasses import dataclass

from memory_guardian.analysis.similarity import Relation, SimilarityIndex, Statement, statements
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.text import wording, words
from memory_guardian.text.dates import find_date
from memory_guardian.text.wording import without_list_mark

# A shorter fact, such as "Port: 5432", is the same only under the same heading.
_STANDS_ALONE = 5


@dataclass(frozen=True)
class Match:
    #: "similar" or "conflict".
    kind: str
    place: str
    text: str
    date: str


class KnownFacts:
    """Grows as facts are accepted, so that a later session is compared with an earlier one too."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        routine = memory.layout.is_working_state
        notes = [note for note in memory.long_term if not routine(note.path)]
        self._shelves = SimilarityIndex(
            [s for note in notes for s in statements(note)], memory.config.duplicates.similarity
        )
        self._accepted: dict[Note, str] = {}
        self._exact: dict[str, list[tuple[str, str]]] = {}
        for note in notes:
            for block in (*note.structure.blocks, *note.structure.statements):
                if block.line not in note.managed_lines:  # the host drops its own entries again
                    self._remember(
                        note.text_of(block.line, block.end_line),
                        block.heading,
                        wording.place(note.path, block.line),
                    )

    def holds(self, text: str, heading: str) -> str | None:
        """Where this fact already stands, word for word."""
        stands_alone = words.word_count(words.plain(text[:400])) >= _STANDS_ALONE
        own = _topic(heading)
        return next(
            (place for other, place in self._exact.get(_key(text), ()) if stands_alone or other == own), None
        )

    def nearest(self, text: str) -> Match | None:
        found = [
            pair
            for statement in statements(_as_note("", text))
            for pair in self._shelves.related_to(statement)
        ]
        found = [(s, relation) for s, relation in found if words.word_count(s.plain) >= _STANDS_ALONE]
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
        return Match("conflict" if conflicts else "similar", place, said, self._date(other))

    def add(self, text: str, heading: str, session: str, date: str) -> None:
        note = _as_note(session, text)
        self._accepted[note] = date
        self._remember(text, heading, session)
        for statement in statements(note):
            self._shelves.add(statement)

    def _remember(self, text: str, heading: str, place: str) -> None:
        self._exact.setdefault(_key(text), []).append((_topic(heading), place))

    def _date(self, statement: Statement) -> str:
        if statement.note in self._accepted:
            return self._accepted[statement.note]
        return str(find_date(statement.block.heading) or self._memory.date_of(statement.note) or "undated")


def _key(text: str) -> str:
    """Only the bullet and the wrapping may differ. `> 5` and `< 5` are different facts."""
    return " ".join(without_list_mark(text).split())


def _topic(heading: str) -> str:
    """A session's own heading, or the last part of the one that `promote` made from it."""
    return re.sub(r"\(?\d{4}-\d\d-\d\d\)?", "", heading).rpartition(" / ")[2].strip()


def _as_note(path: str, text: str) -> Note:
    return Note(path, file_of(b"\n" + text.encode(errors="replace")), Role.SESSION)
