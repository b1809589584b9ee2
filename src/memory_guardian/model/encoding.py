"""Bytes to text, and edits back to bytes that keep the encoding and the line ends."""

import codecs
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_STRAY = re.compile("[\udc80-\udcff]")
_CONTROL = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
_CP1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


@dataclass(frozen=True)
class Flaw:
    """What is wrong with a file's bytes. Stray legacy bytes are not `severe`: the text is still whole."""

    cause: str
    severe: bool
    line: int | None = None


@dataclass(frozen=True)
class Edit:
    """Put `lines` in place of the lines from `start` up to but not including `stop`, counted from 0."""

    start: int
    stop: int
    lines: Sequence[str]


def decode(data: bytes) -> tuple[str, Flaw | None]:
    """The text with LF line ends, however it was saved."""
    mark, codec = _sniff(data)
    body, flaw = data[len(mark) :], None
    try:
        text = body.decode(codec)
    except UnicodeDecodeError:
        text, flaw = _salvage(body, codec)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        flaw = flaw if flaw and flaw.severe else Flaw("holds NUL bytes: binary or mixed UTF-16", True, line)
        text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", " " if "\n" in text else "\n")
    return text, flaw


def raw_text(data: bytes) -> str:
    """The text with its own line ends, and with stray bytes escaped so that they encode back unchanged."""
    mark, codec = _sniff(data)
    return data[len(mark) :].decode(codec, "surrogateescape" if codec == "utf-8" else "replace")


def raw_lines(data: bytes) -> list[str]:
    """The lines that `splice` counts, without their ends."""
    return [line.rstrip("\r\n") for line in _with_ends(raw_text(data))[0]]


def splice(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Apply edits that do not overlap. Every other byte stays."""
    mark, codec = _sniff(data)
    old, end = _with_ends(raw_text(data))
    new: list[str] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.stop)):
        new += old[done : edit.start]
        if edit.lines and new and not new[-1].endswith(end[-1]):
            new[-1] += end
        added = [line + end for line in edit.lines]
        if added and edit.start < edit.stop <= len(old):
            last = old[edit.stop - 1]
            added[-1] = edit.lines[-1] + last[len(last.rstrip("\r\n")) :]
        new += added
        done = max(done, edit.stop)
    errors = "surrogateescape" if codec == "utf-8" else "replace"
    return mark + "".join(new + old[done:]).encode(codec, errors)


def append(data: bytes, lines: Sequence[str], *, gap: bool = False) -> bytes:
    """Add lines at the end. With `gap`, a blank line comes first unless there is one."""
    old = raw_lines(data)
    blank = [""] if gap and old and old[-1].strip() else []
    return splice(data, [Edit(len(old), len(old), [*blank, *lines])])


def _with_ends(text: str) -> tuple[list[str], str]:
    separator = "\r" if "\r" in text and "\n" not in text else "\n"
    *lines, last = text.split(separator)
    usual = "\r\n" if text.count("\r\n") * 2 > len(lines) else separator
    return [line + separator for line in lines] + ([last] if last else []), usual


def _sniff(data: bytes) -> tuple[bytes, str]:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return mark, codec
    head = data[:512]
    if b"\0" in head and len(head) >= 4 and len(data) % 2 == 0:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) * 0.4 and min(even, odd) < len(head) * 0.05:
            return b"", "utf-16-le" if odd > even else "utf-16-be"
    return b"", "utf-8"


def _salvage(body: bytes, codec: str) -> tuple[str, Flaw]:
    if codec != "utf-8":
        return body.decode(codec, "replace"), Flaw(f"is broken {codec.upper()}", True)
    if (len(body) - len(body.translate(None, _CONTROL))) * 50 > len(body):
        return "", Flaw("is binary junk, not text", True)
    text = body.decode("utf-8", "surrogateescape")
    first = _STRAY.search(text)
    line = text.count("\n", 0, first.start() if first else 0) + 1
    return text.translate(_CP1252), Flaw("has bytes that are not UTF-8 (read as Windows-1252)", False, line)
