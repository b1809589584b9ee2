"""The trend in memory's size, and when it will reach the next zone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from memory_guardian.analysis.health.size import zone_starts
from memory_guardian.memory.settings import Config

_TREND_DAYS = 28


@dataclass(frozen=True)
class Point:
    date: date
    lines: int


@dataclass(frozen=True)
class Growth:
    points: tuple[Point, ...]
    lines_per_day: float
    next_zone: str | None
    #: None when memory is not growing, or is already in the last zone.
    days_to_next_zone: int | None


def growth_of(points: Sequence[Point], config: Config) -> Growth:
    """Return the growth over the last four weeks. `points` must run from the oldest to today."""
    now = points[-1]
    start = next(point for point in points if (now.date - point.date).days <= _TREND_DAYS)
    rate = (now.lines - start.lines) / max(1, (now.date - start.date).days)
    zone, lines = next(((z, n) for z, n in zone_starts(config).items() if n > now.lines), (None, 0))
    days = math.ceil((lines - now.lines) / rate) if zone and rate > 0 else None
    return Growth(tuple(points), round(rate, 1), zone, days)
