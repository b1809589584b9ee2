"""Search the text that has been removed from memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.search import keyword, passages
from memory_guardian.search.passages import Passage
from memory_guardian.text import words


@dataclass(frozen=True)
class Removed:
    """A passage that one change took out of a note. Its date is that of the change."""

    rev: str
    path: str
    passage: Passage


def removed_passages(old: Note, new: Note | None, now: Memory, query: str, day: str) -> Iterator[Passage]:
    """Yield the old version's passages that may match the query and have a line that memory now lacks."""
    left = set(old.lines).difference(new.lines if new else ())
    wanted = words.terms(words.plain(query)) or frozenset(words.plain(query).split())
    lowered = "\n".join(left).casefold()
    if not any(term in lowered or not term.isascii() for term in wanted):
        return
    for passage in passages.of_note(old, day):
        numbers = (n for n in range(passage.line, passage.end_line + 1) if old.lines[n - 1] in left)
        if any(old.plain_lines[number - 1] not in now.view(_all_lines) for number in numbers):
            yield passage._replace(date=day)


def best(found: Iterable[Removed], query: str, most: int) -> list[tuple[Removed, float]]:
    """Return the best matches with their scores. Text removed more than once shows its latest removal."""
    distinct: dict[str, Removed] = {}
    for removed in found:
        distinct.setdefault(removed.passage.text, removed)
    pool = list(distinct.values())
    ranked = keyword.ranked_among([removed.passage for removed in pool], query, most)
    return [(pool[position], score) for position, score in ranked]


def _all_lines(memory: Memory) -> set[str]:
    return {""}.union(*(note.own_set for note in memory.documents.values()))
