"""The geometry of the page's charts. Positions are in percent, so that a chart fits any width."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memory_guardian.analysis.health.decay import Decay, FileDecay
from memory_guardian.api.status import StatusReport

_HEADROOM = 1.2
#: A zone that starts above this multiple of memory's size is left out, as it would flatten the line.
_FARTHEST_ZONE = 5
#: A band that is lower than this has no room for its label.
_LABEL_HEIGHT = 8
_MOST_DOTS = 240


class Band(NamedTuple):
    zone: str
    start: int
    top: float
    height: float

    @property
    def has_label(self) -> bool:
        return self.height >= _LABEL_HEIGHT


class GrowthChart(NamedTuple):
    bands: list[Band]
    #: The points of an SVG polyline, and the height of the last of them.
    line: str
    today: float


def growth(report: StatusReport) -> GrowthChart:
    """Lay out memory's size over time, against the zones. The next zone is in view unless it is far."""
    points, next_zone = report.growth.points, report.zones.get(report.growth.next_zone or "", 0)
    peak = max(1, *(point.lines for point in points))
    top = _HEADROOM * max(peak, next_zone if next_zone <= _FARTHEST_ZONE * peak else 0)
    days = (points[-1].date - points[0].date).days

    def height_of(lines: float) -> float:
        return 100 - 100 * min(lines, top) / top

    ends = pairwise([*report.zones.values(), top])
    bands = [
        Band(zone, report.zones[zone], height_of(end), height_of(start) - height_of(end))
        for zone, (start, end) in zip(report.zones, ends, strict=True)
        if start < top
    ]
    today = height_of(points[-1].lines)
    line = [(100 * (p.date - points[0].date).days / days, height_of(p.lines)) for p in points if days]
    return GrowthChart(
        bands, " ".join(f"{x:.1f},{y:.1f}" for x, y in line or [(0, today), (100, today)]), today
    )


def dots(decay: Decay, room: int) -> Iterator[FileDecay]:
    """Yield the notes to draw as dots, freshest first: all of them, or an even sample."""
    files = decay.files[::-1]
    count = min(len(files), _MOST_DOTS, room)
    return (files[position * len(files) // count] for position in range(count))
