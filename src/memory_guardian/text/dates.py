"""Dates as they are written in file names and frontmatter."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH = (
    r"(?<![a-z])(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_GAP = r"[-_ .,]{0,2}"
_FORMS = (
    _YEAR + r"[-_./ 年](?P<month>\d\d?)[-_./ 月](?P<day>\d\d?)(?!\d)",
    _YEAR + r"(?P<month>\d\d)(?P<day>\d\d)(?:\d{4}|\d{6})?(?!\d)",
    _YEAR + r"[-_ ]?w(?:eek)?[-_ ]?(?P<week>\d\d?)(?!\d)",
    _YEAR + _GAP + _MONTH + _GAP + _DAY + r"(?!\d)",
    r"(?<!\d)" + _DAY + _GAP + _MONTH + _GAP + _YEAR,
    _MONTH + _GAP + _DAY + _GAP + _YEAR,
    r"(?<!\d)(?P<either>\d\d?)[-_./](?P<other>\d\d?)[-_./]" + _YEAR + r"(?!\d)",
    r"(?:^|/)" + _YEAR + r"-(?P<month>\d\d)(?:\.md)?$",
)

_ONLY_IN_HEADINGS = (
    r"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\." + _YEAR,
    _MONTH + r"\.?,? " + _YEAR + r"\b",
)
_WITHOUT_YEAR = (
    _MONTH + r"\.? " + _DAY + r"(?![\d:])",
    r"(?<![\d:])" + _DAY + " " + _MONTH + r"(?![a-z])",
    r"(?P<month>\d\d?)月(?P<day>\d\d?)日",
)


def find_date(text: str) -> date | None:
    """Return the first date in `text`, or None.

    A week or a month counts as its last day. An ambiguous date, such as 03-04-2026, is skipped.
    """
    text = text[:300].lower()
    if "20" not in text and "19" not in text:
        return None
    for parts in _candidates(text):
        with suppress(ValueError):
            return _build(parts)
    return None


@lru_cache(maxsize=256)
def find_day(text: str, today: date) -> date | None:
    """Return the first date in a heading, or None.

    A date without a year, such as "June 3", means the latest such day that is not after today. A month, such
    as "May 2026", counts as its last day. With dots, as in 03.10.2026, the day comes first.
    """
    if day := find_date(text):
        return day
    for form in _ONLY_IN_HEADINGS:
        if match := re.search(form, text[:300].lower()):
            with suppress(ValueError):
                return _build(match.groupdict())
    for form in _WITHOUT_YEAR:
        if match := re.search(form, text[:300].lower()):
            for year in (today.year, today.year - 1):
                with suppress(ValueError):
                    if (day := _build(match.groupdict() | {"year": str(year)})) <= today:
                        return day
    return None


def find_time(text: str) -> datetime | None:
    """Parse an ISO timestamp, or a date in any supported format. UTC is assumed if no zone is given."""
    with suppress(ValueError):
        when = datetime.fromisoformat(text.strip())
        if 1970 <= when.year < 2100:
            return when if when.tzinfo else when.replace(tzinfo=UTC)
    day = find_date(text)
    return datetime.combine(day, time(), UTC) if day else None


def date_of_path(path: str) -> date | None:
    """The date in a file's name, or else in its folders."""
    return find_date(path.rpartition("/")[2]) or find_date(path)


def _candidates(text: str) -> Iterator[dict[str, str]]:
    for form in _FORMS:
        for match in re.finditer(form, text):
            yield match.groupdict()


def _build(parts: dict[str, str]) -> date:
    year = int(parts["year"])
    if "week" in parts:
        return date.fromisocalendar(year, int(parts["week"]), 7)
    if "either" in parts:
        month, day = sorted((int(parts["either"]), int(parts["other"])))
        if day <= 12 and day != month:
            raise ValueError("day and month cannot be told apart")
        return date(year, month, day)
    name = parts["month"]
    month = int(name) if name.isdigit() else [full[:3] for full in MONTHS].index(name[:3]) + 1
    if "day" in parts:
        return date(year, month, int(parts["day"]))
    return (date(year, month, 1) + timedelta(days=31)).replace(day=1) - timedelta(days=1)
