"""Logs whose names give the wrong day, as when an agent is mistaken about the year."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import History
from memory_guardian.text.dates import date_of_path

#: A log is on time if first committed within the first number of days of the date in its name, and far off if
#: beyond the second.
_ON_TIME_DAYS, _FAR_OFF_DAYS = 2, 45
_FEWEST_ON_TIME, _ON_TIME_SHARE = 3, 0.7


def misdated(sessions: Sequence[Note], history: History, today: date) -> dict[str, date]:
    """Map each log whose name has the wrong date to the day on which it was really written.

    A future date is always wrong. A past date is wrong only if the other logs were committed on time and this
    one was the only late log in its commit. Imported or copied logs are also late, but arrive together.
    """
    named = {note.path: day for note in sessions if (day := _exact_day(note))}
    found = {path: today for path, day in named.items() if (day - today).days > 1}
    arrivals = (
        {path: arrival for path, arrival in history.arrivals().items() if path in named} if named else {}
    )
    delays = {path: (day - named[path]).days for path, (day, _) in arrivals.items()}
    on_time = sum(abs(delay) <= _ON_TIME_DAYS for delay in delays.values())
    if on_time < max(_FEWEST_ON_TIME, len(delays) * _ON_TIME_SHARE):
        return found
    far_off = [path for path, delay in delays.items() if abs(delay) > _FAR_OFF_DAYS]
    together = Counter(arrivals[path][1] for path in far_off)
    found |= {path: arrivals[path][0] for path in far_off if together[arrivals[path][1]] == 1}
    for note in sessions:  # not committed yet, and named for today in another year
        day = named.get(note.path)
        is_anniversary = day and day.year != today.year and (day.month, day.day) == (today.month, today.day)
        if is_anniversary and note.path not in history.authored():
            found[note.path] = today
    return found


def _exact_day(note: Note) -> date | None:
    """Return the date in the note's path, or None unless it names a single day.

    A week or a month counts as its last day, which may validly be in the future.
    """
    day = date_of_path(note.path)
    return day if day and re.search(rf"{day:%m}\D?{day:%d}", note.path) else None
