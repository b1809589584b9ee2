"""Find credentials by their label: earlier on the line, in their column's header, or in their heading."""

import re
from collections.abc import Iterator, Sequence

from memory_guardian.text.secrets.keys import KEY_WORDS, after_vendors, is_key, keys_on, names_a_key
from memory_guardian.text.secrets.passwords import PASSWORD_LABEL, PASSWORD_WORDS, is_plausible, passwords_on
from memory_guardian.text.secrets.values import Secret, compiled

_TABLE = r"\n[ \t]{0,8}\|[ :|-]*-[ :|-]*\n((?:[ \t]{0,8}\|.*\n?)+)"
_CELL = r"\|[ *`]{0,8}([^|\n]*?)[ *`]{0,8}(?=\|)"
_KEYS_HEADING = r"(?i)#+ .*\b(?:api[ -]?keys?|tokens|secrets|credentials)\W*|#+ .*密钥\W*"
_NAMED_VALUE = r"(?m)^[ \t*+-]*[^\n:：=]{1,40}[:：=][ *`]*\S+[ \t]*$"
_HEX_AS_ZERO = bytes.maketrans(b"123456789abcdef", b"0" * 15)


def by_label(text: str, narrow: str) -> Iterator[Secret]:
    """Yield the labelled keys and passwords. `narrow` is the text in ASCII, with the same offsets."""
    lowered = narrow.lower()
    for start, end in _lines_with(KEY_WORDS, text, lowered):
        yield from keys_on(text[start:end], start)
        yield from _under_heading(text, start, end)
        yield from _in_columns(text, start, end)
    for start, end in _lines_with(PASSWORD_WORDS, text, lowered):
        yield from passwords_on(text, start, end)
        yield from _in_columns(text, start, end)
    if b"0" * 32 in narrow.encode().translate(_HEX_AS_ZERO):
        yield from after_vendors(narrow)


def _lines_with(words: Sequence[str], text: str, lowered: str) -> list[tuple[int, int]]:
    """Return the start and end offsets of the lines that contain one of these words.

    One `find` per word is much faster than a regex.
    """
    lines = set()
    for word in words:
        searched = lowered if word.isascii() else text
        at = searched.find(word)
        while at >= 0:
            end = text.find("\n", at) % (len(text) + 1)
            lines.add((text.rfind("\n", 0, at) + 1, end))
            at = searched.find(word, end)
    return sorted(lines)


def _under_heading(text: str, start: int, end: int) -> Iterator[Secret]:
    """If the line is a heading such as "API keys", yield the keys in the `name: value` lines under it."""
    if text[start] == "#" and compiled(_KEYS_HEADING).fullmatch(text, start, end):
        label, stop = "API key ", text.find("\n#", end) % (len(text) + 1)
        for line in compiled(_NAMED_VALUE).finditer(text, end, stop):
            yield from keys_on(label + line[0], line.start() - len(label))


def _in_columns(text: str, start: int, end: int) -> Iterator[Secret]:
    """If the line is a table header, yield the values in each column labelled as a key or a password."""
    table = compiled(_TABLE).match(text, end) if text[end - 1 : end] == "|" else None
    if table is None:
        return
    for column, header in enumerate(compiled(_CELL).findall(text, start, end)):
        is_password = re.search(PASSWORD_LABEL + r"\W*$", header)
        if not is_password and not names_a_key(header) and header.lower() != "key":
            continue
        for row in compiled(".+").finditer(text, *table.span(1)):
            for cell in list(compiled(_CELL).finditer(text, *row.span()))[column : column + 1]:
                value = cell[1]
                if (
                    " " not in value
                    and value.isascii()
                    and (is_plausible(value) if is_password else is_key(value))
                ):
                    yield Secret(*cell.span(1), "password" if is_password else "key or token", value)
