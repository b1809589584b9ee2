"""All terminal output goes through here, so control characters in notes and file names are escaped."""

import errno
import os
import re
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import TextIO, TypeAlias, TypeVar

from memory_guardian.render.wrapping import wrapped
from memory_guardian.text.secrets import mask

_Item = TypeVar("_Item")
_UNSAFE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
_SHORTEST_SECRET = 12
_CODES = {
    "bold": "1",
    "dim": "2",
    "red": "31",
    "green": "32",
    "yellow": "33",
    "cyan": "36",
    "orange": "38;5;208",
}


@dataclass(frozen=True)
class Styled:
    text: str
    style: str


Piece: TypeAlias = str | Styled
Line: TypeAlias = Piece | Sequence[Piece]


def show(lines: Iterable[Line], *, err: bool = False) -> None:
    """Print lines to stdout or stderr, in colour and wrapped only for a terminal."""
    stream = sys.stderr if err else sys.stdout
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if colour and sys.platform == "win32":
        from rich.console import detect_legacy_windows

        colour = not detect_legacy_windows()  # the old console prints colour codes as text
    text = as_text(lines, colour=colour)
    if stream.isatty():
        import shutil

        width = max(40, shutil.get_terminal_size().columns)
        text = "\n".join(wrapped(line, width) for line in text.split("\n"))
    write(text, stream)


def as_text(lines: Iterable[Line], *, colour: bool = False) -> str:
    """Return the lines as one string, escaped and masked as for printing."""
    return "".join(
        "".join(_paint(piece, colour) for piece in _pieces(line)).rstrip(" ") + "\n" for line in lines
    )


def write(text: str, stream: TextIO | None = None) -> None:
    """Write text unchanged. A closed pipe is not an error."""
    stream = stream or sys.stdout
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows calls a closed pipe an invalid argument
            raise
        discard(stream)  # the reader closed the pipe; carry on, so that the exit code is still right


def discard(stream: TextIO) -> None:
    """Redirect a stream to the null device, after its reader has closed the pipe."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def table(rows: Sequence[Sequence[Piece]], align: str, indent: int = 2) -> list[Line]:
    """Return the rows with their columns aligned. `align` has an "l" or an "r" for each column."""
    sizes = [[width_of(cell) for cell in row] for row in rows]
    widths = [max(column) for column in zip(*sizes, strict=True)]
    lines: list[Line] = []
    for row, own in zip(rows, sizes, strict=True):
        line: list[Piece] = [" " * indent]
        for cell, size, width, side in zip(row, own, widths, align, strict=True):
            padding = " " * (width - size)
            line += [padding, cell, "  "] if side == "r" else [cell, padding + "  "]
        lines.append(line)
    return lines


def width_of(line: Line) -> int:
    """Return how many cells a line takes."""
    from rich.cells import cell_len

    return sum(cell_len(_paint(piece, colour=False)) for piece in _pieces(line))


def fit(text: str, width: int) -> str:
    """Return the text on one line, with credentials masked, cut to at most `width` cells."""
    from rich.cells import cell_len, set_cell_size

    text = " ".join(mask(text).split())
    return text if cell_len(text) <= width else set_cell_size(text, max(1, width - 3)).rstrip() + "..."


def wrap(text: str, indent: int) -> list[str]:
    """Wrap text to the terminal's width less `indent`, allowing for wide characters."""
    from rich.console import Console
    from rich.text import Text

    lines = Text(" ".join(text.split())).wrap(Console(), columns() - indent - 1)
    return [line.plain.rstrip() for line in lines]


def columns() -> int:
    """Return the width to lay text out in."""
    import shutil

    return max(40, min(shutil.get_terminal_size().columns, 120))


def has_unicode() -> bool:
    """Return whether stdout can show more than ASCII."""
    return (sys.stdout.encoding or "").lower().startswith("utf")


def progress(items: Sequence[_Item], label: str, at_least: int = 100) -> Iterator[_Item]:
    """Iterate over the items, showing progress if there are `at_least` of them.

    A terminal gets a progress bar. Other output gets one line.
    """
    if len(items) >= at_least and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        return iter(track(items, label, console=Console(stderr=True), transient=True))
    if len(items) >= at_least:
        show([f"{label} ({len(items):,})..."], err=True)
    return iter(items)


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show the elapsed seconds in a terminal, once the work has taken more than one.

    It uses a timer signal and no thread, so the work may fork.
    """
    if sys.platform == "win32" or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    seconds = count(1)
    signal.signal(signal.SIGALRM, lambda *_: os.write(2, f"\r{label}... {next(seconds)} s".encode()))
    signal.setitimer(signal.ITIMER_REAL, 1, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        if next(seconds) > 1:
            os.write(2, b"\r\x1b[K")


def safe(text: str) -> str:
    """Return the text with control characters escaped and credentials masked.

    Notes are already masked when they are read. This is a second defence, for text from other sources.
    """
    return _UNSAFE.sub(
        lambda match: ascii(match[0])[1:-1], mask(text) if len(text) > _SHORTEST_SECRET else text
    )


def _pieces(line: Line) -> Sequence[Piece]:
    return [line] if isinstance(line, str | Styled) else line


def _paint(piece: Piece, colour: bool) -> str:
    if isinstance(piece, str):
        return safe(piece)
    return f"\x1b[{_CODES[piece.style]}m{safe(piece.text)}\x1b[0m" if colour else safe(piece.text)
