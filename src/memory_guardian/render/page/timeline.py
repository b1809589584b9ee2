"""The page's timeline: each day's figures, and as many of its changed words as there is room for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import groupby, islice
from typing import NamedTuple

from rapidfuzz.distance import Indel

from memory_guardian.analysis.line_changes import Action, LineChange
from memory_guardian.recovery.log import NoteChange
from memory_guardian.render.changes import Entry, by_change, by_weight, remark, shortened, totals
from memory_guardian.text import wording

_WIDTH = 300
_MOST_LINES_A_DAY, _MOST_LINES_A_CHANGE, _MOST_RENAMES = 80, 12, 5
_FEWEST_COLUMNS, _MOST_COLUMNS = 14, 45
_TOKEN = re.compile(r"\s+|[!-~]+|.")


class Day(NamedTuple):
    date: date
    counts: dict[Action, int]
    notes: int
    rules: int
    #: Its bar as a percentage of the busiest day's.
    size: float
    quoted: list[tuple[NoteChange, list[LineChange]]]
    renames: list[NoteChange]
    #: How many changed lines are not quoted.
    unquoted: int


class Words(NamedTuple):
    #: Each side in pieces, with whether the other side lacks that piece.
    old: list[tuple[str, bool]]
    new: list[tuple[str, bool]]
    remark: str


def days(changes: Sequence[NoteChange], room: int) -> list[Day]:
    """Return the days with changes, newest first. They share `room` quoted lines."""
    by_day = [list(own) for _, own in groupby(changes, key=lambda change: change.date)]
    busiest = max((sum(totals(own).values()) for own in by_day), default=0)
    return [_day(own, busiest, min(_MOST_LINES_A_DAY, room // len(by_day))) for own in by_day]


def columns(found: Sequence[Day]) -> list[tuple[date, Day | None]]:
    """Return every date up to the last day with changes, oldest first, each with its changes if any."""
    last, by_date = found[0].date, {day.date: day for day in found}
    count = min(_MOST_COLUMNS, max(_FEWEST_COLUMNS, (last - found[-1].date).days + 1))
    dates = (last - timedelta(days=back) for back in reversed(range(count)))
    return [(one, by_date.get(one)) for one in dates]


def words(line: LineChange) -> Words:
    """Return a line's two sides, with the words that differ marked."""
    old, new = (_TOKEN.findall(wording.without_list_mark(text)) for text in shortened(line, _WIDTH))
    if not old or not new or old == new:
        return Words(_whole(old if old != new else []), _whole(new), remark(line))
    same = Indel.opcodes(old, new).as_matching_blocks()
    in_old = {block.a + step for block in same for step in range(block.size)}
    in_new = {block.b + step for block in same for step in range(block.size)}
    return Words(list(_marked(old, in_old)), list(_marked(new, in_new)), remark(line))


def _whole(tokens: Sequence[str]) -> list[tuple[str, bool]]:
    return [("".join(tokens), False)] if tokens else []


def _marked(tokens: Sequence[str], shared: set[int]) -> Iterator[tuple[str, bool]]:
    def differs(position: int) -> bool:
        """Return whether this token is marked as changed. A space between two changed words is too."""
        is_between = tokens[position].isspace() and shared.isdisjoint((position - 1, position + 1))
        return position not in shared or is_between

    for is_marked, run in groupby(range(len(tokens)), key=differs):
        yield "".join(tokens[position] for position in run), is_marked


def _few_of_each_change(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Leave out the later lines of a large change, so that it does not crowd out the others."""
    seen = Counter[int]()
    for entry in entries:
        seen[id(entry.change)] += 1
        if seen[id(entry.change)] <= _MOST_LINES_A_CHANGE:
            yield entry


def _day(changes: Sequence[NoteChange], busiest: int, room: int) -> Day:
    entries, counts = by_weight(changes), totals(changes)
    quoted = list(islice(_few_of_each_change(entries), room))
    return Day(
        changes[0].date,
        counts,
        len({change.path for change in changes}),
        sum(entry.line.rule for entry in entries),
        100 * sum(counts.values()) / max(1, busiest),
        by_change(quoted),
        [change for change in changes if change.moved_from][: min(room, _MOST_RENAMES)],
        len(entries) - len(quoted),
    )
