"""Edit a file's lines, preserving its encoding, its line endings and every other byte."""

import codecs
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memory_guardian.text.decoding import raw_text, readable


@dataclass(frozen=True)
class Edit:
    """Put `lines` in place of the lines from `start` up to but not including `stop`, counted from 0."""

    start: int
    stop: int
    lines: Sequence[str]


def raw_lines(data: bytes) -> list[str]:
    """Return the file's lines as `splice` numbers them, without line endings."""
    lines, _ = _lines_with_ends(raw_text(data)[0])
    return [line.rstrip("\r\n") for line in lines]


def splice(data: bytes, edits: Iterable[Edit]) -> bytes:
    """The bytes with these edits made. The edits must not overlap."""
    text, encoding = raw_text(data)
    old, usual_end = _lines_with_ends(text)
    new: list[str] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.stop)):
        new += old[done : edit.start]
        if edit.lines and new and not new[-1].endswith(usual_end[-1]):
            new[-1] += usual_end
        added = [line + usual_end for line in edit.lines]
        if added and edit.start < edit.stop <= len(old):
            replaced = old[edit.stop - 1]
            added[-1] = edit.lines[-1] + replaced[len(replaced.rstrip("\r\n")) :]
        new += added
        done = max(done, edit.stop)
    return _encoded("".join(new + old[done:]), encoding, data.startswith(codecs.BOM_UTF8))


def append(data: bytes, lines: Sequence[str], *, gap: bool = False) -> bytes:
    """The bytes with lines added at the end. With `gap`, a blank line comes first unless there is one."""
    old = raw_lines(data)
    blank = [""] if gap and old and old[-1].strip() else []
    return splice(data, [Edit(len(old), len(old), [*blank, *lines])])


def _encoded(text: str, encoding: str, has_utf8_mark: bool) -> bytes:
    if encoding == "utf-8":
        return text.encode("utf-8-sig" if has_utf8_mark else "utf-8", "surrogateescape")
    return ("\ufeff" + readable(text)).encode(encoding)


def _lines_with_ends(text: str) -> tuple[list[str], str]:
    """Return the lines with their line endings, and the most common line ending."""
    separator = "\r" if "\r" in text and "\n" not in text else "\n"
    *lines, last = text.split(separator)
    usual = "\r\n" if text.count("\r\n") * 2 > len(lines) else separator
    return [line + separator for line in lines] + ([last] if last else []), usual
