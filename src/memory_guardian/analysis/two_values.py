"""Find settings that have two different values, in two labelled lines or two rows of one table."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from memory_guardian.analysis.similarity import Statement
from memory_guardian.text import words

_SETTING = re.compile(r"\W{0,4}([^\W\d][^\d:\n]{5,50}?)\W{0,2}:\W{0,2} (.{1,80})")
_NAMES_ONE_THING = re.compile(
    r"(?i)^(?:default|preferred|primary|favou?rite|main|current) \w+ \w|^(?:default|preferred|favou?rite) \w"
)
_LIST_OF_CASES = re.compile(
    r"(?i)^\W*(?:severity|priority|status|type|category|kind|level|agent|role|author|phase|day)"
)
_LONGEST_VALUE = 6
#: The words that a setting's name starts with. Checking these first avoids the regexes on most lines.
_FIRST_WORDS = ("default", "preferred", "primary", "favo", "main", "current")


def two_values(found: Iterable[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """Yield pairs that give one name two values, skipping form fields (names used three times or more)."""
    named: dict[object, list[tuple[Statement, str]]] = {}
    for statement in found:
        if setting := _setting(statement):
            named.setdefault(setting[0], []).append((statement, setting[1]))
    repeated_in_table = Counter(
        key[:2] for key, values in named.items() if isinstance(key, tuple) and values[1:]
    )
    for key, values in named.items():
        if len(values) != 2 or (isinstance(key, tuple) and repeated_in_table[key[:2]] > 1):
            continue
        (one, value), (other, other_value) = ((at, words.terms(words.plain(text))) for at, text in values)
        if not (value <= other_value or other_value <= value):
            yield one, other


def _setting(statement: Statement) -> tuple[object, str] | None:
    """Return the name and short value of the setting that a statement defines, or None.

    A row's name is scoped to its table. A label must be unambiguous by itself, like "Default branch".
    """
    note, block = statement.note, statement.block
    if block.kind == "row":
        cells = note.lines[block.line - 1].strip().strip("|").split("|")
        name = cells[0].strip(" *").lower()
        if (
            len(cells) not in (2, 3)
            or not name.replace(" ", "").isalpha()
            or len(cells[1].split()) > _LONGEST_VALUE
        ):
            return None
        blocks = note.structure.blocks
        table = blocks[bisect_right(blocks, block.line, key=lambda outer: outer.line) - 1].line
        return None if _LIST_OF_CASES.search(note.lines[table - 1]) else ((note.path, table, name), cells[1])
    label = _SETTING.fullmatch(statement.text) if statement.plain.startswith(_FIRST_WORDS) else None
    if label and _NAMES_ONE_THING.search(label[1]) and len(label[2].split()) <= _LONGEST_VALUE:
        return words.plain(label[1]), label[2]
    return None
