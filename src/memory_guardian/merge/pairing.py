"""Decide which statements in two versions of a note are the same statement."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from rapidfuzz.distance import LCSseq
from rapidfuzz.fuzz import ratio

from memory_guardian.merge.statements import Kind, Statement
from memory_guardian.text import words
from memory_guardian.text.dates import find_date
from memory_guardian.text.markdown import LINK_DEFINITION
from memory_guardian.text.wording import without_list_mark

#: The minimum similarity, out of 100, for a new statement to count as an edit of the one it replaces.
_EDITED = 60
#: The minimum similarity for two long statements, one added by each side, to count as rewordings. It is lower
#: without a base, since either may then be an edit of the other.
_REWORDED, _REWORDED_WITHOUT_BASE = 90, 75
#: A statement with fewer words than this, such as "Status: done", may validly appear more than once.
_LONG_WORDS = 6
_LINK = re.compile(r"\W{0,4}\[[^\]\n]*\]\(([^)\n]+)\)")
_LABEL = re.compile(r"\W{0,4}([^\W\d][\w -]{0,40}?)\W{0,2}:\W{0,2}\s")
#: Past this many comparisons, no edits are looked for in a stretch. It then counts as replaced.
_MOST_COMPARISONS = 250_000

Pairs = dict[Statement, Statement]
_Stretch = tuple[Sequence[Statement], Sequence[Statement]]


def successors(old: Sequence[Statement], new: Sequence[Statement]) -> Pairs:
    """Map each old statement to the new one that it became, in order. A removed statement has none."""
    pairs: Pairs = {}
    for same in (lambda one: one.whole_text, lambda one: one.text):
        for stretch in list(_unpaired(old, new, pairs)):
            pairs |= _equal(*stretch, same)
    for stretch in list(_unpaired(old, new, pairs)):
        pairs |= _edited(*stretch)
    return pairs


def twins(
    ours: Sequence[Statement], theirs: Sequence[Statement], recurring: Counter[str], *, has_base: bool
) -> Pairs:
    """Map each statement that our side added to the equivalent one that their side added.

    `recurring` has the highest number of times that each text occurs among the siblings on either side.
    """
    pairs: Pairs = {}
    free = list(theirs)
    tests: list[Callable[[Statement, Statement], bool]] = [
        lambda one, other: one.whole_text == other.whole_text and _may_be_one(one, other),
        lambda one, other: one.text == other.text and recurring[one.text] < 2 and _may_be_one(one, other),
        lambda one, other: _are_rivals(one, other, has_base=has_base),
    ]
    for is_twin in tests:
        for one in (one for one in ours if one not in pairs):
            if twin := next(
                (other for other in free if other.kind is one.kind and is_twin(one, other)), None
            ):
                pairs[one] = twin
                free.remove(twin)
    return pairs


def _unpaired(old: Sequence[Statement], new: Sequence[Statement], pairs: Pairs) -> Iterator[_Stretch]:
    """Yield the unpaired (old, new) runs between paired statements, where neither run is empty."""
    position, start, new_start = {one: index for index, one in enumerate(new)}, 0, 0
    ends = [(index, position[pairs[one]]) for index, one in enumerate(old) if one in pairs]
    for stop, new_stop in (*ends, (len(old), len(new))):
        if start < stop and new_start < new_stop:
            yield old[start:stop], new[new_start:new_stop]
        start, new_start = stop + 1, new_stop + 1


def _equal(old: Sequence[Statement], new: Sequence[Statement], key: Callable[[Statement], str]) -> Pairs:
    runs = LCSseq.opcodes(list(map(key, old)), list(map(key, new))).as_matching_blocks()
    return {old[run.a + step]: new[run.b + step] for run in runs for step in range(run.size)}


def _edited(old: Sequence[Statement], new: Sequence[Statement]) -> Pairs:
    if len(old) == len(new) == 1 and old[0].kind is new[0].kind is not Kind.HEADING and not old[0].children:
        return {old[0]: new[0]}
    pairs, rest = {}, list(new)
    for one in old if len(old) * len(new) <= _MOST_COMPARISONS else ():
        scores = [_similarity(one, other) for other in rest]
        if max(scores, default=0) >= _EDITED:
            best = scores.index(max(scores))
            pairs[one], rest = rest[best], rest[best + 1 :]
    return pairs


def _similarity(old: Statement, new: Statement) -> float:
    if old.kind is not new.kind:
        return 0
    if old.kind is Kind.HEADING:  # it was renamed if most of its text is still under it
        kept = {child.text for child in old.children} & {child.text for child in new.children}
        is_same_day = find_date(old.text) == find_date(new.text)
        return 100 * len(kept) / max(1, len(old.children)) if is_same_day else 0
    has_same_subject = _subject(old) is not None and _subject(old) == _subject(new)
    return _ratio(old.text, new.text) + (_EDITED if has_same_subject else 0)


def _subject(statement: Statement) -> str | None:
    """Return the key that identifies a statement: its opening link, its label, or a row's first cell."""
    if statement.kind is Kind.TITLE:
        return ""
    if statement.kind is Kind.FIELD:
        return statement.text.partition(":")[0]
    text = without_list_mark(statement.text)
    if found := _LINK.match(text) or _LABEL.match(text):
        return found[1]
    return text.strip("| ").partition("|")[0].strip() if statement.kind is Kind.ROW else None


def is_long(text: str) -> bool:
    """Return whether a statement is specific enough that a second copy of it is a duplicate."""
    return words.word_count(words.plain(text)) >= _LONG_WORDS or bool(_LINK.match(without_list_mark(text)))


def _may_be_one(one: Statement, other: Statement) -> bool:
    """Return whether two equal statements are the same fact. Short ones must also share a lead-in."""
    return one.kind not in (Kind.PROSE, Kind.ITEM) or one.lead_in == other.lead_in or is_long(one.text)


def _are_rivals(one: Statement, other: Statement, *, has_base: bool) -> bool:
    """Whether two added statements give one field two values, or word one thing in two ways."""
    if one.kind is Kind.HEADING or one.text == other.text:
        return False
    if label := LINK_DEFINITION.match(one.text):
        return other.text.startswith(label[0])
    if _subject(one) is not None and _subject(one) == _subject(other):
        is_entry = one.kind in (Kind.TITLE, Kind.FIELD) or _LINK.match(without_list_mark(one.text))
        is_field = not is_long(one.text) and not is_long(other.text) and one.lead_in == other.lead_in
        if is_entry or (not has_base if one.kind is Kind.ROW else is_field):
            return True
    # Lines that differ in a number are separate entries made from one template, as in a log.
    has_same_numbers = re.findall(r"\d+", one.text) == re.findall(r"\d+", other.text)
    least = _REWORDED if has_base else _REWORDED_WITHOUT_BASE
    return has_same_numbers and _ratio(one.text, other.text, least) > 0 and is_long(one.text)


def _ratio(one: str, other: str, least: float = 0) -> float:
    """Return how alike two texts are, out of 100, or 0 if that is less than `least`."""
    return ratio(one, other, score_cutoff=least)
