"""Merge two statement trees that have a common base, keeping both sides' additions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from memory_guardian.merge.pairing import Pairs, successors, twins
from memory_guardian.merge.statements import Kind, Statement, credential_pointers_joined
from memory_guardian.text import markers
from memory_guardian.text.dates import find_date

_Value = TypeVar("_Value")
_SPAN = re.compile(r"(\d{4}-\d\d-\d\d)(?: to (\d{4}-\d\d-\d\d))?(?:; |$)")


@dataclass
class Combiner:
    #: False if no common base of the two sides is known.
    has_base: bool
    #: The spacing that separates two blocks in this note.
    separator: list[str]
    #: For each statement that was reworded and has children, the text that it had before.
    reworded: dict[str, str] = field(default_factory=dict)

    def combined(self, base: Statement | None, ours: Statement, theirs: Statement) -> Statement:
        """Merge a statement that both sides have, including their changes to it and to its children."""
        lines = three_way(base.lines if base else None, ours.lines, theirs.lines)
        if lines is None and ours.text == theirs.text:
            lines = _own_lines_joined(ours.lines, theirs.lines)
        if ours.children or theirs.children:
            self.reworded |= {side.text: (base or ours).text for side in (ours, theirs)}
        spaced = ours if base and theirs.gap == base.gap else theirs
        return replace(
            spaced,
            lines=ours.lines if lines is None else lines,
            rival=theirs.lines if lines is None else None,
            children=self._spaced(
                self._children(base.children if base else [], ours.children, theirs.children)
            ),
        )

    def _children(
        self, base: list[Statement], ours: list[Statement], theirs: list[Statement]
    ) -> Iterator[Statement]:
        in_ours, in_theirs = successors(base, ours), successors(base, theirs)
        origins = {new: old for pairs in (in_ours, in_theirs) for old, new in pairs.items()}
        recurring = Counter(one.text for one in ours) | Counter(one.text for one in theirs)
        our_added, their_added = ([one for one in side if one not in origins] for side in (ours, theirs))
        pairs = twins(our_added, their_added, recurring, has_base=self.has_base)
        kept = [old for old in base if old in in_ours and old in in_theirs]
        stretches = zip(
            _between(base, kept),
            _between(ours, [in_ours[old] for old in kept]),
            _between(theirs, [in_theirs[old] for old in kept]),
            [*kept, None],
            strict=True,
        )
        for old, own, other, below in stretches:
            gone = [one for one in old if one not in in_ours and one not in in_theirs]
            yield from self._stretch(gone, own, other, origins, pairs, below)
            if below:
                yield self.combined(below, in_ours[below], in_theirs[below])

    def _stretch(
        self,
        gone: Sequence[Statement],
        ours: Sequence[Statement],
        theirs: Sequence[Statement],
        origins: Pairs,
        pairs: Pairs,
        below: Statement | None,
    ) -> Iterator[Statement]:
        """Merge the statements between two that both sides kept. `gone` is what both sides removed there."""
        paired = {*pairs, *pairs.values()}
        # Drop unchanged statements: any that is still in this stretch was removed by the other side.
        ours, theirs = (
            [one for one in side if one not in origins or one.whole_text != origins[one].whole_text]
            for side in (ours, theirs)
        )
        our_new, their_new = (
            {one.kind for one in side if one not in origins and one not in paired} for side in (ours, theirs)
        )
        our_edits, their_edits = ({one.kind for one in side if one in origins} for side in (ours, theirs))
        both_replaced = {one.kind for one in gone} & (our_new | their_new)
        if both_replaced or our_edits & their_new or their_edits & our_new:
            yield _dispute(ours, theirs)
            return
        run, waiting = list[Statement](), [_dispute([], [one]) if one in origins else one for one in theirs]
        for one in ours:
            if one not in pairs:
                run.append(_dispute([one], []) if one in origins else one)
                continue
            at = waiting.index(pairs[one]) if pairs[one] in waiting else 0
            yield from _in_order(run, [other for other in waiting[:at] if other not in paired], one)
            yield self.combined(None, one, pairs[one])
            run, waiting = [], waiting[at:]
        yield from _in_order(run, [other for other in waiting if other not in paired], below)

    def _spaced(self, merged: Iterator[Statement]) -> list[Statement]:
        """Put sections last, and fix the spacing of any statement that now follows a different kind."""
        found: list[Statement] = []
        for one in sorted(merged, key=lambda one: one.kind is Kind.HEADING):
            above = found[-1].kind if found else None
            if above is not one.follows and not "".join(one.gap).strip(" \t§"):
                is_same_list = above is one.kind and above in (Kind.ITEM, Kind.ROW, Kind.FIELD)
                is_first_entry = above is None and "§" in one.gap
                gap = [] if is_same_list or is_first_entry else self.separator if above else one.gap
                one = replace(one, gap=gap)
            found.append(one)
        return found


def three_way(base: _Value | None, ours: _Value, theirs: _Value) -> _Value | None:
    """The value of the side that changed it, or None if both changed it in different ways."""
    return theirs if ours in (base, theirs) else ours if theirs == base else None


def _between(statements: Sequence[Statement], anchors: Sequence[Statement]) -> list[list[Statement]]:
    """The runs of statements before, between and after the anchors."""
    runs, is_anchor = [list[Statement]()], set(anchors)
    for one in statements:
        runs.append([]) if one in is_anchor else runs[-1].append(one)
    return runs


def _dispute(ours: Sequence[Statement], theirs: Sequence[Statement]) -> Statement:
    own, other = (
        [line for one in side for line in (*(one.gap if one is not side[0] else ()), *one.all_lines())]
        for side in (ours, theirs)
    )
    return replace([*ours, *theirs][0], lines=own, rival=other, children=[])


def _in_order(one: list[Statement], other: list[Statement], below: Statement | None) -> list[Statement]:
    """Concatenate two runs of statements that were added at the same place.

    Dated runs go oldest first, or newest first if the statement below is older. Otherwise a run that
    continues a list or a paragraph goes first.
    """
    if not one or not other:
        return one + other
    days = [find_date(run[0].text[:200]) for run in (one, other)]
    later = find_date(below.text[:200]) if below else None
    if days[0] and days[1] and days[0] != days[1]:
        is_newest_first = later is not None and later <= min(days[0], days[1])
        return one + other if (days[0] > days[1]) == is_newest_first else other + one
    first, second = sorted((one, other), key=lambda run: (bool(run[0].gap), run[0].text))
    return first + second


def _own_lines_joined(ours: list[str], theirs: list[str]) -> list[str]:
    """Merge two machines' versions of a pointer line that Guardian wrote, keeping the content of both."""
    pointer = markers.POINTER.match(ours[0])
    if pointer is None:
        return credential_pointers_joined("\n".join(ours), "\n".join(theirs)).split("\n")
    said = [lines[0][pointer.end() :] for lines in (ours, theirs)]
    days = sorted(day for text in said if (span := _SPAN.match(text)) for day in span.groups() if day)
    subjects = dict.fromkeys(part for text in said for part in _SPAN.sub("", text, 1).split(", ") if part)
    listed = ", ".join(sorted(subjects, key=lambda subject: subject == "…"))
    dates = " to ".join(dict.fromkeys(days[:1] + days[-1:]))
    return [pointer[0] + "; ".join(filter(None, (dates, listed))), *dict.fromkeys(ours[1:] + theirs[1:])]
