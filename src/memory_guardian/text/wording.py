"""Counts, lists, sizes and excerpts as they appear in messages."""

import re
from collections.abc import Collection, Iterable

_LIST_MARK = re.compile(r"\A\s*+(?:>\s*+)?(?:[-*+]|\d{1,3}[.)])\s+")


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, as in "1 note" or "1,200 notes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 3) -> str:
    """The first few items, and how many more there are."""
    names = list(items)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def size(number: float) -> str:
    """A number of bytes in the largest unit that fits."""
    for unit in ("bytes", "KB", "MB"):
        if number < 1024:
            return f"{number:,.1f}".removesuffix(".0") + f" {unit}"
        number /= 1024
    return f"{number:,.1f} GB"


def place(path: str, line: int | None, end_line: int | None = None) -> str:
    """A path with its lines, as in "a.md:3-5"."""
    if line is None:
        return path
    return f"{path}:{line}" + (f"-{end_line}" if end_line and end_line != line else "")


def without_list_mark(text: str) -> str:
    """The text without the bullet or number that opens it."""
    return _LIST_MARK.sub("", text, 1)


def shorten(text: str, width: int) -> str:
    """The text on one line of at most `width` characters."""
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 3].rstrip() + "..."


def nearest(word: str, choices: Collection[str]) -> str:
    """Return the choice closest to `word`, preferring the same key in another section."""
    from difflib import get_close_matches

    same_ending = [choice for choice in choices if choice.endswith("." + word.rpartition(".")[2])]
    return get_close_matches(word, same_ending or sorted(choices), 1, 0)[0]
