"""Which lines one state of memory holds, and which of its notes use each term."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note


class LineTable:
    """Asked about another state, it reads only the notes that differ, so one can serve a whole history."""

    def __init__(self) -> None:
        self._counted: set[Note] = set()
        self._lines: Counter[str] = Counter()
        self._filed: set[Note] = set()
        self._holders: defaultdict[str, set[Note]] = defaultdict(set)

    def absent(self, memory: Memory, plain_lines: Iterable[str]) -> set[str]:
        documents = memory.view(_documents)
        if documents is not self._counted:
            for note in self._counted - documents:
                self._lines.subtract(note.plain_set)
            for note in documents - self._counted:
                self._lines.update(note.plain_set)
            self._counted = documents
        return {plain for plain in plain_lines if not self._lines[plain]}

    def holders(self, memory: Memory) -> Mapping[str, set[Note]]:
        notes = memory.view(_all_but_sessions)
        if notes is not self._filed:
            for note in self._filed - notes:
                for term in note.terms:
                    self._holders[term].remove(note)
                    if not self._holders[term]:
                        del self._holders[term]
            for note in notes - self._filed:
                for term in note.terms:
                    self._holders[term].add(note)
            self._filed = notes
        return self._holders


def _documents(memory: Memory) -> set[Note]:
    return set(memory.documents.values())


def _all_but_sessions(memory: Memory) -> set[Note]:
    """Logs are too much alike for a near match in one to mean anything."""
    return {note for note in memory.notes.values() if note.role_by_path is not Role.SESSION}
