"""What one change did with each line that left a note: corrected it, moved it, or dropped it.

Only what the change itself wrote is looked at here. Lines are compared, not blocks, so that half of a long
paragraph or table cannot go unnoticed.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.decoding import LOST_CHARACTER
from memory_guardian.text.secrets import MASK

#: A paragraph on one line is worth as much as if it had been wrapped at so many words.
WORDS_A_LINE = 16
# How much of a line's distinctive wording must be found again: under its own heading, anywhere, and where
# look-alikes abound.
_EDITED_IN_PLACE = 0.5
_REWORDED = 0.6
_NEARLY_ALL = 0.8
_FEWEST_TERMS = 4
_RAREST_TERMS, _MOST_HOLDERS, _MOST_TRIED = 4, 40, 5
#: A line with a credential and fewer other words is only its label, and may go with it.
_LABEL_WORDS = 10
_NOT_TEXT = ("<!--", "```", "~~~", "<<<<<<<", ">>>>>>>")

# A line is weighed, and then looked for, in several places.
_terms = lru_cache(maxsize=10_000)(words.terms)


@dataclass(frozen=True)
class Fates:
    """The numbers of the lines that left one note."""

    corrected: frozenset[int]
    moved: frozenset[int]
    #: With the number of words that went. Of a line that was cut short, that is only the rest.
    dropped: Mapping[int, int]


class _Line(NamedTuple):
    terms: frozenset[str]
    size: int
    note: Note
    heading: str


def text_lines(note: Note) -> list[int]:
    """The lines that hold the author's words, headings and frontmatter included: no markup, no
    bare credential.
    """
    managed, lines = note.managed_lines, note.lines
    labels = {
        number
        for number, line in enumerate(note.masked_lines if note.own_secrets else (), 1)
        if line != lines[number - 1] and words.word_count(words.plain(line.replace(MASK, ""))) < _LABEL_WORDS
    }
    return [
        number
        for number, plain in enumerate(note.plain_lines, 1)
        if plain and number not in managed and number not in labels
        if not lines[number - 1].lstrip().startswith(_NOT_TEXT)
    ]


class Written:
    """The lines that a change added, wherever it added them.

    What it added to a generated file does not count.
    """

    def __init__(self, versions: Iterable[tuple[Note | None, Note]]) -> None:
        """`versions` has each note that the change wrote, as it was and as it is."""
        self._versions = [(old, new) for old, new in versions if new.role is not Role.GENERATED]
        self._verbatim = frozenset().union(*(new.own_set - _own_set(old) for old, new in self._versions))

    def fates(self, old: Note, gone: Iterable[int]) -> Fates:
        """What became of these lines, which their note no longer has."""
        corrected, moved, dropped = set[int](), set[int](), dict[int, int]()
        weights: dict[str, float] = {}
        headings: list[str] = []
        for number in gone:
            plain = old.plain_lines[number - 1]
            if plain in self._verbatim:
                moved.add(number)
                continue
            if not headings:
                weights, headings = _weights(old), list(_headings(old))
            line = _Line(_terms(plain), words.word_count(plain), old, headings[number - 1])
            heir, lost_words = self._heir(line, weights)
            if lost_words:
                dropped[number] = lost_words
            else:
                (corrected if heir == old.path else moved).add(number)
        return Fates(frozenset(corrected), frozenset(moved), dropped)

    @cached_property
    def _lines(self) -> list[_Line]:
        """Without those that a wrong encoding has eaten into: they are ruins of old lines, not
        corrections.
        """
        return [
            _Line(_terms(plain), words.word_count(plain), new, heading)
            for old, new in self._versions
            for line, plain, heading in zip(new.lines, new.plain_lines, _headings(new), strict=False)
            if plain
            and plain in self._verbatim
            and plain not in _own_set(old)
            and not LOST_CHARACTER.search(line)
        ]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        """For each term, the positions of the lines that have it."""
        holders: dict[str, list[int]] = {}
        for position, line in enumerate(self._lines):
            for term in line.terms:
                holders.setdefault(term, []).append(position)
        return holders

    @cached_property
    def _terms_by_path(self) -> dict[str, set[str]]:
        """A note that is recast, as from a table to a list, scatters each line's terms."""
        found: dict[str, set[str]] = {}
        for line in self._lines:
            found.setdefault(line.note.path, set()).update(line.terms)
        return found

    def _heir(self, line: _Line, weights: Mapping[str, float]) -> tuple[str, int]:
        """The path of the note in which the line goes on in other words, and how many of its words do not."""
        holders, least_lost = self._holders, line.size
        if _share(line.terms, weights, holders) < _EDITED_IN_PLACE:
            return "", least_lost
        rare = sorted(line.terms & holders.keys(), key=lambda term: (len(holders[term]), term))[
            :_RAREST_TERMS
        ]
        shared = Counter(chain.from_iterable(holders[term][:_MOST_HOLDERS] for term in rare))
        for position, _ in shared.most_common(_MOST_TRIED):
            other = self._lines[position]
            needed = _share_needed(line, other, weights)
            # Wrapped anew, or split into several items.
            reach = 1 + len(line.terms) // 5
            nearby = self._lines[max(0, position - reach) : position + reach + 1]
            around = frozenset().union(*(line.terms & near.terms for near in nearby))
            if _share(line.terms, weights, around) >= max(_NEARLY_ALL, (1 + needed) / 2):
                return other.note.path, 0
            if _share(line.terms, weights, other.terms) >= needed:
                cut_short = line.size - other.size
                if cut_short < max(WORDS_A_LINE, line.size // 4):
                    return other.note.path, 0
                least_lost = min(least_lost, cut_short)
        own = self._terms_by_path.get(line.note.path, ())
        is_recast = line.note.role is not Role.SESSION and _share(line.terms, weights, own) >= _NEARLY_ALL
        return (line.note.path, 0) if is_recast and least_lost == line.size else ("", least_lost)


def _share_needed(line: _Line, other: _Line, weights: Mapping[str, float]) -> float:
    """The further a line has gone, and the more alike its neighbours are, the more of it must be there."""
    is_same_note = other.note.path == line.note.path
    if is_same_note and other.heading == line.heading:
        return _EDITED_IN_PLACE
    if other.note.role is Role.SESSION and not is_same_note:
        return 1.0  # one day's entries resemble the next day's
    is_formula = sum(weights[term] < math.log(3) for term in line.terms) * 2 > len(line.terms)
    is_among_many = is_formula and len(line.note.plain_set) > _MOST_TRIED + 1
    is_hard_to_tell = is_among_many or len(line.terms) < _FEWEST_TERMS or other.note.role is Role.SESSION
    return _NEARLY_ALL if is_hard_to_tell else _REWORDED


def _own_set(note: Note | None) -> frozenset[str]:
    return note.own_set if note else frozenset()


def _weights(note: Note) -> dict[str, float]:
    """A term on every line of the note says little about which line this is."""
    lines: Sequence[str] = [plain for plain in note.plain_lines if plain]
    counts = Counter(chain.from_iterable(map(_terms, lines)))
    return {term: math.log((len(lines) + 1) / number) for term, number in counts.items()}


def _share(terms: frozenset[str], weights: Mapping[str, float], found: Collection[str]) -> float:
    """The share of the terms' weight that is found."""
    if all(map(found.__contains__, terms)):
        return 1.0 if terms else 0.0
    return sum(map(weights.get, filter(found.__contains__, terms), repeat(1.0))) / sum(
        map(weights.get, terms, repeat(1.0))
    )


def _headings(note: Note) -> Iterator[str]:
    """For each plain line, the heading that it stands under. A heading stands under none."""
    numbers, heading = {heading.line for heading in note.structure.headings}, ""
    for number, plain in enumerate(note.plain_lines, 1):
        if number in numbers:
            heading = plain
        yield "#" if number in numbers else heading
