"""Counts, lists, sizes and excerpts as they appear in messages."""

import re
from collections.abc import Iterable

_LIST_MARK = re.compile(r"\A\s*+(?:>\s*+)?(?:[-*+]|\d{1,3}[.)])\s+")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 3) -> str:
    names = list(items)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def size(number: float) -> str:
    for unit in ("bytes", "KB", "MB"):
        if number < 1024:
            return f"{number:,.1f}".removesuffix(".0") + f" {unit}"
        number /= 1024
    return f"{number:,.1f} GB"


def place(path: str, line: int | None, end_line: int | None = None) -> str:
    if line is None:
        return path
    return f"{path}:{line}" + (f"-{end_line}" if end_line and end_line != line else "")


def without_list_mark(text: str) -> str:
    return _LIST_MARK.sub("", text, 1)


def shorten(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3].rstrip() + "..."
