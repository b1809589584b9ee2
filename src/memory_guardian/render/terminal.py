"""The one way out to a terminal. Whatever a note or a file name holds arrives there as text."""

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
    """The lines as they are printed."""
    return "".join(
        "".join(_paint(piece, colour) for piece in _pieces(line)).rstrip(" ") + "\n" for line in lines
    )


def write(text: str, stream: TextIO | None = None) -> None:
    """Write text as it is. A reader that has gone away is no error."""
    stream = stream or sys.stdout
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows calls a closed pipe an invalid argument
            raise
        discard(stream)  # the reader has seen enough; the exit code should still tell the truth


def discard(stream: TextIO) -> None:
    """Send the rest of a stream nowhere, since its reader has gone."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def table(rows: Sequence[Sequence[Piece]], align: str, indent: int = 2) -> list[Line]:
    """Columns padded to line up. `align` has an l or an r for each."""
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
    """How many cells a line takes."""
    from rich.cells import cell_len

    return sum(cell_len(_paint(piece, colour=False)) for piece in _pieces(line))


def fit(text: str, width: int) -> str:
    """One line that takes at most `width` cells."""
    from rich.cells import cell_len, set_cell_size

    text = " ".join(mask(text).split())
    return text if cell_len(text) <= width else set_cell_size(text, max(1, width - 3)).rstrip() + "..."


def wrap(text: str, indent: int) -> list[str]:
    """The text as lines that fit beside an indent, wide characters included."""
    from rich.console import Console
    from rich.text import Text

    lines = Text(" ".join(text.split())).wrap(Console(), columns() - indent - 1)
    return [line.plain.rstrip() for line in lines]


def columns() -> int:
    """The width to lay text out in."""
    import shutil

    return max(40, min(shutil.get_terminal_size().columns, 120))


def has_unicode() -> bool:
    """Whether stdout can show more than ASCII."""
    return (sys.stdout.encoding or "").lower().startswith("utf")


def progress(items: Sequence[_Item], label: str, at_least: int = 100) -> Iterator[_Item]:
    """A bar in a terminal, and one line elsewhere, for work that is long enough to need it."""
    if len(items) >= at_least and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        return iter(track(items, label, console=Console(stderr=True), transient=True))
    if len(items) >= at_least:
        show([f"{label} ({len(items):,})..."], err=True)
    return iter(items)


@contextmanager
def working(label: str) -> Iterator[None]:
    """In a terminal, count the seconds of work that takes more than one.

    It starts no thread, so it can fork.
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
    """The text with its control characters as escapes, and any credential masked.

    Text is masked where it is read. This is the second guard, for whatever came by another way.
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
