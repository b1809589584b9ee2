"""How two statements relate, and how to find related ones without comparing all pairs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from memory_guardian.model import words
from memory_guardian.model.markdown import Block
from memory_guardian.model.note import Note, without_list_mark

# Each statement is filed under its rarest terms. A full shelf means a template, and takes no more.
_RARE_TERMS = 3
_SHELF = 8
_LONGEST = 2_000

_NUMBER = re.compile(r"\w*\d[\w.:]*(?<![.:])", re.ASCII)
_NAME = re.compile(r"`([^`\n]{1,80})`|(?<=[\w,] )([A-Z][\w.+-]{1,40})|(\w{1,40}[_/.][\w/.-]{1,80})")
_BEFORE_A_VALUE = frozenset(
    {"is", "are", "use", "uses", "using", "prefer", "prefers", "be", "是", "用", "为"}
)
_OPPOSITES = frozenset(
    {"true", "false", "on", "off", "enabled", "disabled", "before", "after", "allowed", "forbidden"}
)
_QUALIFIERS = frozenset(
    """staging production prod dev development test local remote frontend backend client server read write input
    output min max minimum maximum first second last primary secondary internal external public private""".split()  # noqa: SIM905
)


class Relation(Enum):
    SAME = auto()
    REWORDED = auto()
    CONFLICTING = auto()


class Statement(NamedTuple):
    note: Note
    block: Block
    plain: str

    @property
    def text(self) -> str:
        return without_list_mark(self.note.text_of(self.block.line, self.block.end_line))

    @property
    def excerpt(self) -> str:
        return self.note.excerpt(self.block.line, self.block.end_line)


def statements(note: Note) -> list[Statement]:
    """What the note says, one statement at a time. Table headers, comments and a host's own text say nothing."""
    lines, managed, found = note.plain_lines, note.managed_lines, []
    for block in note.structure.statements:
        kind, first, last, _ = block
        plain = lines[first - 1] if first == last else " ".join(filter(None, lines[first - 1 : last]))
        if plain and kind not in ("header", "html", "heading") and first not in managed:
            found.append(Statement(note, block, plain))
    return found


def related(
    held: Sequence[Statement], others: Iterable[Statement], similarity: float, *, within: bool = True
) -> Iterator[tuple[Statement, Statement, Relation]]:
    """Pairs of a held statement and another held one (if `within`), or one of the others."""
    held_terms = [words.terms(statement.plain[:_LONGEST]) for statement in held]
    frequency = Counter(chain.from_iterable(held_terms))
    shelves: dict[str, list[int]] = {}
    probes = []
    for index, terms in enumerate(held_terms):
        if len(terms) < 2:
            continue
        # Sorted by name first, so that ties fall the same way for every statement and every run.
        by_rarity = sorted(sorted(terms), key=frequency.__getitem__)
        lone = sum(frequency[term] == 1 for term in by_rarity)
        rare = by_rarity[: lone + _RARE_TERMS]
        if within and lone * 2 <= len(terms):
            probes.append((held[index], terms, {i for term in rare[lone:] for i in shelves.get(term, ())}))
        for term in rare:
            if len(shelf := shelves.setdefault(term, [])) < _SHELF:
                shelf.append(index)

    def probe(statement: Statement) -> tuple[Statement, frozenset[str], set[int]]:
        terms = words.terms(statement.plain[:_LONGEST])
        known = [term for term in terms if term in frequency]
        if len(known) * 10 < len(terms) * 6:
            return statement, terms, set()
        rare = sorted(sorted(known), key=frequency.__getitem__)[: _RARE_TERMS + 1]
        return statement, terms, {i for term in rare for i in shelves.get(term, ())}

    for statement, terms, candidates in chain(probes, map(probe, others) if shelves else ()):
        close = [
            i for i in candidates if len(terms & held_terms[i]) * 10 >= (len(terms) + len(held_terms[i])) * 3
        ]
        for index in sorted(close):
            if relation := relate(held[index], statement, similarity):
                yield held[index], statement, relation


def relate(one: Statement, other: Statement, similarity: float) -> Relation | None:
    """Character similarity alone would call "port 5432" and "port 5433" the same, so values are compared apart."""
    if one.plain == other.plain:
        return Relation.SAME
    if max(len(one.plain), len(other.plain)) > _LONGEST:
        return None
    a, b = one.plain.split(), other.plain.split()
    terms_a, terms_b = _affirmed(a), _affirmed(b)
    denied_a, denied_b = _denied(a), _denied(b)
    if denied_a != denied_b:
        return Relation.CONFLICTING if terms_a == terms_b and not (denied_a and denied_b) else None
    before, only_a, only_b, after = _difference(a, b)
    numbers_a, numbers_b = set(_NUMBER.findall(one.text.lower())), set(_NUMBER.findall(other.text.lower()))
    numbers_differ = bool(numbers_a - numbers_b and numbers_b - numbers_a)
    names_differ = bool(_names(one.text) - set(b) and _names(other.text) - set(a))
    if numbers_differ:
        same_frame = {t for t in terms_a if t.isalpha()} == {t for t in terms_b if t.isalpha()}
        one_value = len(numbers_a - numbers_b) == len(numbers_b - numbers_a) == 1
        return Relation.CONFLICTING if same_frame and one_value and _has_subject(before or after) else None
    if 0 < len(only_a) <= 2 and 0 < len(only_b) <= 2:
        swapped = {*only_a, *only_b}
        if (
            names_differ
            or swapped <= _OPPOSITES
            or (before and before[-1] in _BEFORE_A_VALUE and len(after) < 4)
        ):
            return Relation.CONFLICTING if _has_subject(before) else None
    only = terms_a ^ terms_b
    if names_differ or sum(words.stem(word) in only for word in _QUALIFIERS & {*a, *b}) > 1:
        return None
    from rapidfuzz import fuzz

    # Comparing lists of terms, rapidfuzz counts whole terms and not letters.
    alike = fuzz.ratio(sorted(terms_a), sorted(terms_b)) >= similarity * 100
    in_order = len(a) >= 8 and fuzz.ratio(a, b) >= similarity * 100
    return Relation.REWORDED if alike or in_order else None


def _affirmed(parts: list[str]) -> frozenset[str]:
    return words.terms(" ".join(part for part in parts if part not in words.NEGATIONS))


def _denied(parts: list[str]) -> set[str]:
    """The first term after each negation."""
    after = (parts[index + 1 : index + 5] for index, part in enumerate(parts) if part in words.NEGATIONS)
    return {next(filter(None, map(words.stem, following)), "") for following in after}


def _difference(a: list[str], b: list[str]) -> tuple[list[str], list[str], list[str], list[str]]:
    """The common start, what only each has, and the common end."""
    shortest = min(len(a), len(b))
    start = next((i for i in range(shortest) if a[i] != b[i]), shortest)
    end = next((i for i in range(shortest - start) if a[-1 - i] != b[-1 - i]), shortest - start)
    return a[:start], a[start : len(a) - end], b[start : len(b) - end], a[len(a) - end :]


def _has_subject(parts: list[str]) -> bool:
    return len(words.terms(" ".join(parts))) >= 2


def _names(text: str) -> set[str]:
    return set(words.plain(" ".join(chain.from_iterable(_NAME.findall(text)))).split())
