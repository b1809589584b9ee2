"""How two statements relate, and how to find related ones without comparing all pairs."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.text import markers, words
from memory_guardian.text.markdown import Block
from memory_guardian.text.wording import shorten, without_list_mark

_RARE_TERMS = 4
#: A pair of terms shared by this many statements is boilerplate, and is not used to find more matches.
_SHELF = 8
_MOST_RELATED = 4
_LONGEST = 2_000
_PAST_LIST_NUMBER = 4
_Shelves = dict[tuple[int, int], tuple[int, ...]]

_NUMBER = re.compile(r"\d[\w.:]*(?<![.:])", re.ASCII)
# A commit hash, perhaps without its leading letters. Different hashes are different things, not a conflict.
_IDENTIFIER = re.compile(r"(?=.*[a-f])[0-9a-f]{4,40}")
_NAME = re.compile(r"`([^`\n]{1,80})`|(?<=[\w,] )([A-Z][\w.+-]{1,40})|\b([^\W_]{1,40}+[_/.][\w/.-]{1,80})")
_LINK = re.compile(r"\[\[[^\[\]]{1,200}\]\]|\[[^\[\]]{0,200}\]\([^()]{1,400}\)|https?://\S+|mem:[\w/-]+")
_NOT_PROSE = re.compile(rf"{_LINK.pattern}|`[^`\n]{{1,200}}`|\*\*[^*\n]{{1,30}}(?::\*\*|\*\*:)")
_AROUND_A_WORD = "*_.,;:!?()\"“”'"
_SENTENCE_END = re.compile(r"[.!?。！？](?:(?<=[a-z\d)`][.!?])(?=\s+[A-Z])|(?<=[。！？]))")
_RECORD = re.compile(
    r"^\[[\w ]{1,20}\]|[:：]\W{0,2}$|\d{4}-\d\d-\d\d|#\d|\d%|[A-Za-z]-\d{3}|第[一二三四五六七八九十\d]"
    r"|(?i:\b(?:session|pr|issue|step|phase|round|run|lines?|commit|example|bad|good|wrong"
    r"|correct)\b\W{0,3}[\d:])"
)
# A differing word counts as a value if it follows one of these words. The number is how many more words may
# come after the value.
_BEFORE_ANY_VALUE = dict.fromkeys(
    ("is", "are", "be", "use", "uses", "prefer", "prefers", "是", "用", "为"), 4
)
_BEFORE_A_NAME = dict.fromkeys(("on", "at", "in", "to", "via", "from"), 3) | dict.fromkeys(
    (*_BEFORE_ANY_VALUE, "with"), 8
)
_OPPOSITES = frozenset(
    {"true", "false", "on", "off", "enabled", "disabled", "before", "after", "allowed", "forbidden"}
)
_SPELLED_VALUES = frozenset(
    """one two three four five six seven eight nine ten twelve fifteen twenty thirty sixty ninety hundred
    monday tuesday wednesday thursday friday saturday sunday hourly daily weekly monthly yearly
    一 二 三 四 五 六 七 八 九 十 月 火 水 木 金 土 日""".split()  # noqa: SIM905
)
_COMPARISONS = ("over", "to", "than", "rather than", "instead of", "before", "after")
# Chinese puts a negation before the verb, and Japanese changes the verb's ending.
_UNSPACED_NEGATION = re.compile(r"不[要能再可应]?|别|[请請]勿|禁止|没有?|.{0,2}(?:ない|なかった|せん)")
_QUALIFIERS = frozenset(
    """staging production prod dev development test local remote frontend backend client server read write
    input output min max minimum maximum first second last primary secondary internal external
    public private""".split()  # noqa: SIM905
)


class Relation(Enum):
    SAME = auto()
    REWORDED = auto()
    CONFLICTING = auto()


class Statement(NamedTuple):
    note: Note
    block: Block
    plain: str
    #: Set where this is one sentence of the block, and not all of it.
    sentence: str = ""

    @property
    def text(self) -> str:
        return self.sentence or without_list_mark(
            markers.without_sources(self.note.text_of(self.block.line, self.block.end_line))
        )

    @property
    def excerpt(self) -> str:
        if self.sentence:
            return shorten(self.note.masked(self.sentence), 60)
        return self.note.excerpt(self.block.line, self.block.end_line)

    @property
    def size(self) -> int:
        """The number of prose words, not counting paths, code, numbers, tags and labels."""
        text = _NOT_PROSE.sub(" ", self.text[:_LONGEST])
        spaced = sum(word.strip(_AROUND_A_WORD).replace("'", "").isalpha() for word in text.split())
        return spaced if text.isascii() else max(spaced, len(words.UNSPACED_CHAR.findall(text)) // 2)

    @property
    def is_pointer(self) -> bool:
        """Whether this is an index entry or a "see also" link, which many notes may validly repeat."""
        text = self.text[:_LONGEST]
        return bool(_LINK.search(text)) and (self.note.role is Role.INDEX or self.size < 8 or text[0] == "[")

    @property
    def is_a_claim(self) -> bool:
        """Whether it states a current fact. Tasks, table rows and past events do not, so cannot conflict."""
        return (
            self.block.kind != "row"
            and self.size >= 3
            and not self.is_pointer
            and not _RECORD.search(self.text)
        )


def statements(note: Note) -> list[Statement]:
    """Return the note's statements, without table headers, comments, host text and superseded lines."""
    lines, managed, found = note.plain_lines, note.managed_lines, []
    has_superseded = "(superseded on " in note.text
    for block in note.structure.statements:
        kind, first, last, _ = block
        plain = lines[first - 1] if first == last else " ".join(filter(None, lines[first - 1 : last]))
        if has_superseded and markers.SUPERSEDED.search(note.text_of(first, last)):
            continue
        if plain and kind not in ("header", "html", "heading") and first not in managed:
            found.append(Statement(note, block, plain))
    return found


def sentences(statement: Statement) -> list[Statement]:
    """Split a paragraph or list item into one statement per sentence. Return [] for a single sentence."""
    if statement.block.kind not in ("paragraph", "item") or len(statement.plain) < 40:
        return []
    note, block = statement.note, statement.block
    if not _SENTENCE_END.search(note.text_of(block.line, block.end_line), _PAST_LIST_NUMBER):
        return []
    text = statement.text[:_LONGEST]
    ends = [0, *(mark.end() for mark in _SENTENCE_END.finditer(text)), len(text)]
    parts = [part for start, end in pairwise(ends) if (part := text[start:end].lstrip())]
    return [Statement(note, block, words.plain(part), part) for part in parts if parts[1:]]


def say_the_same(one: Statement, other: Statement, similarity: float) -> bool:
    """Whether two statements have the same words, or one rewords the other."""
    return _relate(one, other, _terms(one), _terms(other), similarity) in (Relation.SAME, Relation.REWORDED)


class SimilarityIndex:
    """An index of statements by pairs of their rarest terms, so that a look-up compares only a few."""

    def __init__(self, held: Sequence[Statement], similarity: float) -> None:
        self._similarity = similarity
        self._held = [(statement, _terms(statement)) for statement in held]
        self._frequency = Counter(chain.from_iterable(terms for _, terms in self._held))
        # Rarest first. Ties are broken alphabetically, so the order is the same for every statement and run.
        self._rank = {
            term: rank
            for rank, term in enumerate(sorted(sorted(self._frequency), key=self._frequency.__getitem__))
        }
        self._shelves: _Shelves = {}
        self._filed = 0

    def add(self, statement: Statement) -> None:
        self._held.append((statement, terms := _terms(statement)))
        for term in sorted(terms):
            self._rank.setdefault(term, -1 - len(self._rank))

    def pairs(self) -> Iterator[tuple[Statement, Statement, Relation]]:
        """Yield the related pairs among the indexed statements, the earlier one first."""
        shelves: _Shelves = {}
        lone = sum(count == 1 for count in self._frequency.values())  # terms that occur only once
        for index, (statement, terms) in enumerate(self._held):
            ranks = sorted(map(self._rank.__getitem__, terms))
            start = bisect_left(ranks, lone)
            if start * 2 <= len(ranks) and (earlier := _file(shelves, ranks[start:], index)):
                for other, relation in self._verified(statement, terms, earlier):
                    yield other, statement, relation

    def related_to(self, statement: Statement) -> list[tuple[Statement, Relation]]:
        """Return the indexed statements that duplicate this one or conflict with it."""
        while self._filed < len(self._held):
            _file(self._shelves, sorted(map(self._rank.__getitem__, self._held[self._filed][1])), self._filed)
            self._filed += 1
        terms = _terms(statement)
        known = self._rank.keys() & terms
        if len(known) * 10 < len(terms) * 6:
            return []
        keys = combinations(sorted(map(self._rank.__getitem__, known))[:_RARE_TERMS], 2)
        shelves = list(filter(None, map(self._shelves.get, keys)))
        return self._verified(statement, terms, chain.from_iterable(shelves)) if shelves else []

    def _verified(
        self, statement: Statement, terms: frozenset[str], candidates: Iterable[int]
    ) -> list[tuple[Statement, Relation]]:
        found = []
        for index in sorted(set(candidates)):
            other, other_terms = self._held[index]
            is_close = len(terms & other_terms) * 3 >= len(terms) + len(other_terms)
            if not is_close or other.block is statement.block:  # skip a sentence's own paragraph
                continue
            if relation := _relate(other, statement, other_terms, terms, self._similarity):
                found.append((other, relation))
                if len(found) == _MOST_RELATED:
                    break
        return found


def _file(shelves: _Shelves, ranks: Sequence[int], index: int) -> list[int]:
    """Index a statement under pairs of its rarest terms, and return earlier ones that share a pair."""
    earlier: list[int] = []
    alone = (index,)
    for key in combinations(ranks[:_RARE_TERMS], 2):
        if (shelf := shelves.setdefault(key, alone)) is not alone and len(shelf) < _SHELF:
            earlier += shelf
            shelves[key] = shelf + alone
    return earlier


def _terms(statement: Statement) -> frozenset[str]:
    return words.terms(statement.plain[:_LONGEST])


def _relate(
    one: Statement, other: Statement, terms_a: frozenset[str], terms_b: frozenset[str], similarity: float
) -> Relation | None:
    """Return whether two statements are the same, reworded or conflicting, or None if unrelated.

    Values are compared separately, because "port 5432" and "port 5433" are nearly identical as text.
    """
    if one.plain == other.plain:
        return Relation.SAME
    if max(len(one.plain), len(other.plain)) > _LONGEST:
        return None
    from rapidfuzz.fuzz import ratio

    a, b = one.plain.split(), other.plain.split()
    before, only_a, only_b, after = _difference(a, b)
    if _are_opposed(only_a, only_b):
        return Relation.CONFLICTING if _has_subject(before + after) else None
    denied_a, denied_b = _denied(a), _denied(b)
    if (denied_a or denied_b) and not (one.plain + other.plain).isascii():
        terms_a, terms_b = _affirmed(a), _affirmed(b)  # in unspaced text, a negation is part of a term
    if denied_a != denied_b:
        return Relation.CONFLICTING if terms_a == terms_b and not (denied_a and denied_b) else None
    is_swap = 0 < len(only_a) <= 2 and 0 < len(only_b) <= 2
    same_frame = not any(map(str.isalpha, terms_a ^ terms_b))
    # Given lists, rapidfuzz counts whole words and not letters.
    is_alike = 2 * len(terms_a & terms_b) >= similarity * (len(terms_a) + len(terms_b)) or (
        len(a) >= 8 and ratio(a, b) >= similarity * 100
    )
    if not (is_alike or is_swap or same_frame):
        return None
    text_a, text_b = one.text, other.text
    numbers_a, numbers_b = set(_NUMBER.findall(text_a.lower())), set(_NUMBER.findall(text_b.lower()))
    if numbers_a - numbers_b and numbers_b - numbers_a:
        one_value = len(numbers_a - numbers_b) == len(numbers_b - numbers_a) == 1
        is_a_name = any(_IDENTIFIER.fullmatch(number) for number in numbers_a ^ numbers_b)
        return (
            Relation.CONFLICTING
            if same_frame and one_value and not is_a_name and _has_subject(before)
            else None
        )
    # A name can differ only if it is a word that the other statement lacks.
    own_a, own_b = set(a).difference(b), set(b).difference(a)
    names_differ = bool(own_a and own_b and _names(text_a) & own_a and _names(text_b) & own_b)
    if is_swap:
        room = (_BEFORE_A_NAME if names_differ else _BEFORE_ANY_VALUE).get(before[-1] if before else "", -1)
        if {*only_a, *only_b} <= _OPPOSITES or len(after) <= room:
            return Relation.CONFLICTING if _has_subject(before) else None
    qualifiers = _QUALIFIERS.intersection(a) ^ _QUALIFIERS.intersection(b)
    return Relation.REWORDED if is_alike and not names_differ and len(qualifiers) < 2 else None


def _are_opposed(only_a: list[str], only_b: list[str]) -> bool:
    """Whether all that differs is a spelled-out value, an unspaced negation or the order of a comparison."""
    if max(len(only_a), len(only_b)) > 4:
        return False
    if only_a and only_b and _SPELLED_VALUES.issuperset(only_a + only_b):
        return True
    if " ".join(only_a[1:-1]) in _COMPARISONS:
        return only_b == [only_a[-1], *only_a[1:-1], only_a[0]]
    denies_a, denies_b = (bool(_UNSPACED_NEGATION.fullmatch("".join(only))) for only in (only_a, only_b))
    return denies_a != denies_b


def _affirmed(parts: list[str]) -> frozenset[str]:
    return words.terms(" ".join(part for part in parts if part not in words.NEGATIONS))


def _denied(parts: list[str]) -> set[str]:
    """The first term after each negation."""
    if words.NEGATIONS.isdisjoint(parts):
        return set()
    after = (parts[index + 1 : index + 5] for index, part in enumerate(parts) if part in words.NEGATIONS)
    return {next(filter(None, map(words.stem, following)), "") for following in after}


def _difference(a: list[str], b: list[str]) -> tuple[list[str], list[str], list[str], list[str]]:
    """Return the common prefix, the differing middle of `a`, that of `b`, and the common suffix."""
    shortest = min(len(a), len(b))
    start = next((i for i in range(shortest) if a[i] != b[i]), shortest)
    end = next((i for i in range(shortest - start) if a[-1 - i] != b[-1 - i]), shortest - start)
    return a[:start], a[start : len(a) - end], b[start : len(b) - end], a[len(a) - end :]


def _has_subject(parts: list[str]) -> bool:
    return len(words.terms(" ".join(parts))) >= 2


def _names(text: str) -> set[str]:
    return set(words.plain(" ".join(chain.from_iterable(_NAME.findall(text)))).split())
