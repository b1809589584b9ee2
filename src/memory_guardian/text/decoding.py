"""Bytes to text.

A byte that is not UTF-8 is kept as an escape that encodes back unchanged, never guessed at.
"""

import re
from dataclasses import dataclass

import webencodings

STRAY_BYTE = re.compile("[\udc80-\udcff]")
#: A character destroyed by a wrong encoding: U+FFFD, or the escape for a byte that is not UTF-8.
LOST_CHARACTER = re.compile("[\ufffd\udc80-\udcff]")
_CONTROL_BYTES = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
_MOST_CONTROL_SHARE = 0.02


@dataclass(frozen=True)
class Flaw:
    """A problem with a file's bytes. A few invalid bytes are not `severe`, since the rest is readable."""

    cause: str
    severe: bool
    line: int | None = None


def raw_text(data: bytes) -> tuple[str, str]:
    """Return the text, with line endings unchanged, and its encoding: UTF-8 unless a BOM says otherwise."""
    text, encoding = webencodings.decode(data, "utf-8", "surrogateescape")
    return text, encoding.name


def utf8(text: str) -> bytes:
    """Encode text as UTF-8, restoring any invalid bytes that decoding escaped."""
    return text.encode("utf-8", "surrogateescape")


def readable(text: str) -> str:
    """Replace each escaped invalid byte with U+FFFD, for code that accepts only valid Unicode."""
    return STRAY_BYTE.sub("\ufffd", text)


def decode(data: bytes) -> tuple[str, Flaw | None]:
    """The text with LF line ends, and what is wrong with it, if anything."""
    try:
        text, _ = raw_text(data)
    except UnicodeDecodeError:
        return "", Flaw("is broken UTF-16", severe=True)
    flaw = None
    if stray := _first_stray_byte(text):
        if len(data) - len(data.translate(None, _CONTROL_BYTES)) > len(data) * _MOST_CONTROL_SHARE:
            return "", Flaw("is binary junk, not text", severe=True)
        flaw = Flaw("is not UTF-8", severe=False, line=text.count("\n", 0, stray.start) + 1)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        flaw = Flaw("holds NUL bytes: it is binary, or UTF-16 without a byte order mark", True, line)
        text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", " " if "\n" in text else "\n")
    return text, flaw


def _first_stray_byte(text: str) -> UnicodeEncodeError | None:
    """Return the error for the first invalid byte, or None. Encoding is much faster than a regex search."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return error
    return None
