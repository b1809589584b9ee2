"""What one change did with each line that left a note: corrected it, moved it, or dropped it.

Only what the change itself wrote is looked at here. Lines are compared, not blocks, so that half of a long
paragraph or table cannot go unnoticed.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.decoding import LOST_CHARACTER
from memory_guardian.text.secrets import MASK

#: A long line counts as if it were wrapped at this many words.
WORDS_A_LINE = 16
# The share of a line's weighted terms that must reappear for it to count as kept: under the same heading,
# elsewhere, and among many similar lines.
_EDITED_IN_PLACE = 0.5
_REWORDED = 0.6
_NEARLY_ALL = 0.8
_FEWEST_TERMS = 4
_RAREST_TERMS, _MOST_HOLDERS, _MOST_TRIED = 4, 40, 5
#: A line with a credential and fewer other words than this is only a label, and may be removed with it.
_LABEL_WORDS = 10
_NOT_TEXT = ("<!--", "```", "~~~", "<<<<<<<", ">>>>>>>")

# Cached, because each line's terms are needed several times.
_terms = lru_cache(maxsize=10_000)(words.terms)


@dataclass(frozen=True)
class Fates:
    """The numbers of the lines removed from one note, grouped by what happened to them."""

    corrected: frozenset[int]
    moved: frozenset[int]
    #: Line number to number of words lost. For a truncated line, only the missing words count.
    dropped: Mapping[int, int]


class _Line(NamedTuple):
    terms: frozenset[str]
    size: int
    note: Note
    number: int

    @property
    def heading(self) -> str:
        """The heading above the line, in normalised form, or "#" if the line is itself a heading."""
        headings = self.note.structure.headings
        above = bisect_right(headings, self.number, key=lambda heading: heading.line)
        line = headings[above - 1].line if above else 0
        return "#" if line == self.number else self.note.plain_lines[line - 1] if line else ""


def text_lines(note: Note) -> list[int]:
    """Return the numbers of the lines that contain the author's words, including headings and frontmatter.

    Markup, lines that the host manages and lines with little more than a credential are left out.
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
    """The lines that a change added to any note, except to generated files."""

    def __init__(self, versions: Iterable[tuple[Note | None, Note]]) -> None:
        """Take an (old, new) pair for each note that the change wrote."""
        self._versions = [(old, new) for old, new in versions if new.role is not Role.GENERATED]
        self._verbatim = frozenset().union(*(new.own_set - _own_set(old) for old, new in self._versions))

    def fates(self, old: Note, gone: Iterable[int]) -> Fates:
        """Classify the lines removed from `old` as corrected, moved or dropped."""
        corrected, moved, dropped = set[int](), set[int](), dict[int, int]()
        weights: dict[str, float] = {}
        for number in gone:
            plain = old.plain_lines[number - 1]
            if plain in self._verbatim:
                moved.add(number)
                continue
            weights = weights or _weights(old)
            line = _Line(_terms(plain), words.word_count(plain), old, number)
            heir, lost_words = self._heir(line, weights)
            if lost_words:
                dropped[number] = lost_words
            else:
                (corrected if heir == old.path else moved).add(number)
        return Fates(frozenset(corrected), frozenset(moved), dropped)

    @cached_property
    def _lines(self) -> list[_Line]:
        """The added lines, except those garbled by a wrong encoding, which are not corrections."""
        return [
            _Line(_terms(plain), words.word_count(plain), new, number)
            for old, new in self._versions
            for number, (line, plain) in enumerate(zip(new.lines, new.plain_lines, strict=False), 1)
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
        """The added terms of each note. Reformatting, as from a table to a list, scatters a line's terms."""
        found: dict[str, set[str]] = {}
        for line in self._lines:
            found.setdefault(line.note.path, set()).update(line.terms)
        return found

    def _heir(self, line: _Line, weights: Mapping[str, float]) -> tuple[str, int]:
        """Return the path of the note that has a rewording of the line (or ""), and the words lost."""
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
            # The line may have been rewrapped, or split into several items.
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
    """Return the share of the line's terms that `other` must have to count as its rewording.

    The share is higher the further the line has moved, and the more it resembles the rest of its note.
    """
    is_same_note = other.note.path == line.note.path
    if is_same_note and other.heading == line.heading:
        return _EDITED_IN_PLACE
    if other.note.role is Role.SESSION:
        return 1.0  # one entry of a log resembles the next
    is_formula = sum(weights[term] < math.log(3) for term in line.terms) * 2 > len(line.terms)
    is_among_many = is_formula and len(line.note.plain_set) > _MOST_TRIED + 1
    is_hard_to_tell = is_among_many or len(line.terms) < _FEWEST_TERMS
    return _NEARLY_ALL if is_hard_to_tell else _REWORDED


def _own_set(note: Note | None) -> frozenset[str]:
    return note.own_set if note else frozenset()


def _weights(note: Note) -> dict[str, float]:
    """Weight each term by its rarity in the note, since a term on every line identifies none of them."""
    lines: Sequence[str] = [plain for plain in note.plain_lines if plain]
    counts = Counter(chain.from_iterable(map(_terms, lines)))
    return {term: math.log((len(lines) + 1) / number) for term, number in counts.items()}


def _share(terms: frozenset[str], weights: Mapping[str, float], found: Collection[str]) -> float:
    """Return the share of the terms' total weight that is in `found`."""
    if all(map(found.__contains__, terms)):
        return 1.0 if terms else 0.0
    return sum(map(weights.get, filter(found.__contains__, terms), repeat(1.0))) / sum(
        map(weights.get, terms, repeat(1.0))
    )
