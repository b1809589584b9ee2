"""Look up whether memory contains a line, and how permanent the note that contains it is."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import IntEnum
from operator import attrgetter

from memory_guardian.memory.layout import Layout, Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import words

_FEWEST_TERMS = 4
_MOST_TRIED = 5
#: A rewrapped sentence may extend this many lines in either direction.
_WRAP_REACH = 6


class Permanence(IntEnum):
    """How reliably a note keeps text available to the agent."""

    #: A generated file, which a program will overwrite.
    NONE = 0
    #: Logs, the archive and working state: the text exists, but the agent will not come across it.
    PASSING = 1
    LASTING = 2


def permanence_of(note: Note, layout: Layout) -> Permanence:
    if note.role is Role.GENERATED:
        return Permanence.NONE
    is_passing = note.role in (Role.SESSION, Role.ARCHIVE) or layout.is_working_state(note.path)
    return Permanence.PASSING if is_passing else Permanence.LASTING


class LineTable:
    """An index of memory's lines. It updates only changed notes, so one table can serve a whole history."""

    def __init__(self) -> None:
        self._lines = {Permanence.PASSING: _Lines(), Permanence.LASTING: _Lines()}
        self._permanence: dict[tuple[str, Role], Permanence] = {}

    def absent(self, memory: Memory, plain_lines: Iterable[str], least: Permanence) -> set[str]:
        """The lines that no note of at least this permanence holds word for word."""
        missing = set(plain_lines)
        for permanence in (Permanence.LASTING, Permanence.PASSING):
            if missing and permanence >= least:
                held = self._lines[permanence].counts(memory.view(self._by_permanence)[permanence])
                missing = {plain for plain in missing if not held[plain]}
        return missing

    def unsaid(self, memory: Memory, plain_lines: Iterable[str], least: Permanence) -> set[str]:
        """Return the lines found in no note, verbatim or reworded.

        A verbatim copy counts in a note of at least this permanence. A rewording counts only in a lasting
        note, and must have every term of the line.
        """
        missing = self.absent(memory, plain_lines, least)
        notes = memory.view(self._by_permanence)[Permanence.LASTING]
        holders = self._lines[Permanence.LASTING].holders(notes) if missing else {}
        return {plain for plain in missing if not _is_said(plain, holders)}

    def _by_permanence(self, memory: Memory) -> dict[Permanence, set[Note]]:
        found: dict[Permanence, set[Note]] = {permanence: set() for permanence in Permanence}
        for note in memory.documents.values():
            if (key := (note.path, note.role)) not in self._permanence:
                self._permanence[key] = permanence_of(note, memory.layout)
            found[self._permanence[key]].add(note)
        return found


class _Lines:
    """The lines and terms of a set of notes, kept up to date as that set changes."""

    def __init__(self) -> None:
        self._counted: set[Note] = set()
        self._counts: Counter[str] = Counter()
        self._filed: set[Note] = set()
        self._holders: defaultdict[str, set[Note]] = defaultdict(set)

    def counts(self, notes: set[Note]) -> Counter[str]:
        """How many of the notes hold each line."""
        if notes is not self._counted:
            for note in self._counted - notes:
                self._counts.subtract(note.own_set)
            for note in notes - self._counted:
                self._counts.update(note.own_set)
            self._counted = notes
        return self._counts

    def holders(self, notes: set[Note]) -> dict[str, set[Note]]:
        """Map each term to the notes that use it."""
        if notes is not self._filed:
            for note in self._filed - notes:
                for term in note.terms:
                    self._holders[term].remove(note)
            for note in notes - self._filed:
                for term in note.terms:
                    self._holders[term].add(note)
            self._filed = notes
        return self._holders


def _is_said(plain: str, holders: dict[str, set[Note]]) -> bool:
    terms = words.terms(plain)
    if len(terms) < _FEWEST_TERMS or not all(map(holders.get, terms)):
        return False
    rarest = min(terms, key=lambda term: (len(holders[term]), term))
    able = sorted((note for note in holders[rarest] if terms <= note.terms), key=attrgetter("path"))
    return any(
        terms <= words.terms(note.plain_lines[index])
        or plain in " ".join(note.plain_lines[max(0, index - _WRAP_REACH) : index + _WRAP_REACH + 1])
        for note in able[:_MOST_TRIED]
        for index in note.lines_by_term.get(rarest, [])[:_MOST_TRIED]
        if index + 1 not in note.managed_lines
    )
