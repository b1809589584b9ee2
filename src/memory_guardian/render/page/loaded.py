"""A loaded file for the page: a miniature of all its lines, and the lines to quote."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from memory_guardian.analysis.line_changes import words_at
from memory_guardian.api.overview import LoadedFile
from memory_guardian.text.words import estimate_tokens

#: The miniature's size, in the units of its viewBox.
WIDTH, HEIGHT = 120, 150
_ROWS, _MOST_COLUMNS, _GUTTER = 48, 3, 4
_FEWEST_ROWS = 14
_ROW_CHARS = 80
_LONGEST = 1_000
_STRUCK = re.compile(r"~~(?=\S)([^~]{1,1000})~~")


class Look(StrEnum):
    """How a line is drawn. Each value is a class in the style sheet."""

    TEXT = auto()
    HEADING = auto()
    STRUCK = auto()


class Row(NamedTuple):
    number: int
    text: str
    look: Look
    is_cut: bool


class Miniature(NamedTuple):
    #: An SVG path of strokes for each look, and one of the areas that the host cuts.
    strokes: dict[Look, str]
    cut: str
    stroke_width: float


class Sheet(NamedTuple):
    file: LoadedFile
    miniature: Miniature
    #: Runs of consecutive lines. The lines between two runs are not quoted.
    runs: list[list[Row]]
    cut: int
    struck: int
    tokens: int


def sheets(files: Sequence[LoadedFile], room: int) -> Iterator[Sheet]:
    """Yield each file's miniature and text. They share `room` lines; what one does not use goes to others."""
    shares, left = {}, room
    for position, file in enumerate(sorted(files, key=lambda file: file.note.line_count)):
        shares[file] = min(file.note.line_count, left // (len(files) - position))
        left -= shares[file]
    for file in files:
        rows = _rows(file)
        cut, struck = sum(row.is_cut for row in rows), sum(row.look is Look.STRUCK for row in rows)
        tokens = sum(estimate_tokens(row.text) for row in rows if not row.is_cut)
        yield Sheet(file, _miniature(rows), _runs(rows, shares[file]), cut, struck, tokens)


def pieces(row: Row) -> list[str]:
    """Split a line at its strike marks. Every second piece is struck."""
    text = row.text if len(row.text) <= _LONGEST else row.text[:_LONGEST].rpartition(" ")[0] + " ..."
    return _STRUCK.split(text) if row.look is Look.STRUCK else [text]


def _rows(file: LoadedFile) -> list[Row]:
    note, cut = file.note, file.cut
    headings, rows = {heading.line for heading in note.structure.headings}, []
    for number, line in enumerate(note.lines, 1):
        is_struck = number not in note.code_lines and _STRUCK.search(line)
        look = Look.STRUCK if is_struck else Look.HEADING if number in headings else Look.TEXT
        indent = line[: len(line) - len(line.lstrip(" \t"))]
        rows.append(Row(number, indent + words_at(note, number), look, number in cut))
    return rows


def _runs(rows: Sequence[Row], room: int) -> list[list[Row]]:
    """Choose the lines nearest to the file's start, to the edges of a cut, and to struck statements."""
    anchors = [
        row.number
        for row, above in zip(rows, [None, *rows], strict=False)
        if above is None or row.is_cut != above.is_cut or row.look is Look.STRUCK
    ]

    def distance(row: Row) -> int:
        position = bisect_left(anchors, row.number)
        return min(abs(row.number - anchor) for anchor in anchors[max(0, position - 1) : position + 1])

    runs: list[list[Row]] = []
    for row in sorted(sorted(rows, key=distance)[:room]):
        if not runs or runs[-1][-1].number + 1 != row.number:
            runs.append([])
        runs[-1].append(row)
    return runs


def _miniature(rows: Sequence[Row]) -> Miniature:
    """Draw the file as a printed page. In a long one, a stroke stands for several lines."""
    wrapped = [
        (row, min(_ROW_CHARS, len(row.text) - start))
        for row in rows
        for start in range(0, len(row.text) or 1, _ROW_CHARS)
    ]
    columns = min(_MOST_COLUMNS, -(-len(wrapped) // _ROWS))
    count = min(len(wrapped), columns * _ROWS)
    per_column = max(_FEWEST_ROWS, -(-count // columns))
    pitch, width = HEIGHT / per_column, (WIDTH - _GUTTER * (columns - 1)) / columns
    strokes, cut = dict.fromkeys(Look, ""), ""
    for position in range(count):
        group = wrapped[position * len(wrapped) // count : (position + 1) * len(wrapped) // count]
        row, chars = next((pair for pair in group if pair[0].look is Look.STRUCK), group[0])
        x, y = position // per_column * (width + _GUTTER), position % per_column * pitch
        if chars:
            strokes[row.look] += f"M{x:.0f} {y + pitch / 2:.1f}h{max(2, width * chars / _ROW_CHARS):.0f}"
        if any(one.is_cut for one, _ in group):
            cut += f"M{x - 1:.0f} {y:.1f}h{width + 2:.0f}v{pitch + 0.1:.1f}h-{width + 2:.0f}z"
    return Miniature(strokes, cut, min(4.0, pitch * 0.5))
