"""Two long-term statements are alike but for a value or a negation.

"The API listens on port 8080" and "The API listens on port 9090" cannot both be current, and the agent will
act on whichever it reads. The same goes for one setting with two values, as "Default editor: vim" and
"Default editor: nano", or as two rows of one table. Statements under headings about different things, and
runs of look-alike lines, pass.

Fix: this takes a person's judgement. Remove the one that is out of date, or say when each applies.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from memory_guardian.analysis.repeats import find_repeats
from memory_guardian.analysis.similarity import Statement
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording, words
from memory_guardian.text.dates import find_date

# Under "Use when" and "Avoid when", opposite lines agree.
_GUIDANCE = re.compile(r"(?i)\b(?:when|avoid|anti|don'?t|not|bad|wrong|before|after|pros|cons)\b")
_SETTING = re.compile(r"\W{0,4}([^\W\d][^\d:\n]{5,50}?)\W{0,2}:\W{0,2} (.{1,80})")
_NAMES_ONE_THING = re.compile(
    r"(?i)^(?:default|preferred|primary|favou?rite|main|current) \w+ \w|^(?:default|preferred|favou?rite) \w"
)
_LIST_OF_CASES = re.compile(
    r"(?i)^\W*(?:severity|priority|status|type|category|kind|level|agent|role|author|phase|day)"
)
_LONGEST_VALUE = 6


def find(memory: Memory) -> Iterator[Finding]:
    repeats = memory.view(find_repeats)
    pairs = [pair for pair in repeats.conflicts if pair[0].is_a_claim and pair[1].is_a_claim]
    partners = Counter(_place(statement) for pair in pairs for statement in pair)
    alike = [
        (one, other)
        for one, other in pairs
        if max(partners[_place(one)], partners[_place(other)]) <= 2
        and not _are_about_different_things(one, other)
    ]
    lasting = [
        s for s in repeats.statements if not s.sentence and not memory.layout.is_working_state(s.note.path)
    ]
    found = {(_place(one), _place(other)): (one, other) for one, other in (*alike, *_two_values(lasting))}
    for one, other in found.values():
        yield Finding(
            "contradiction",
            Severity.WARNING,
            other.note.path,
            f'"{other.excerpt}", but {wording.place(one.note.path, one.block.line)} says "{one.excerpt}"',
            "Which is current takes a person's judgement. Remove the other, or say when each applies.",
            other.block.line,
            other.block.end_line,
            (Location(one.note.path, one.block.line, one.block.end_line),),
            identity=" / ".join(sorted((one.plain, other.plain))),
        )


def _place(statement: Statement) -> tuple[str, int]:
    return statement.note.path, statement.block.line


def _two_values(found: Iterable[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """Pairs that give one name two values. A name that stands three times or more is a field of a form."""
    named: dict[object, list[tuple[Statement, frozenset[str]]]] = {}
    for statement in found:
        if setting := _setting(statement):
            named.setdefault(setting[0], []).append((statement, words.terms(words.plain(setting[1]))))
    repeated_in_table = Counter(
        key[:2] for key, values in named.items() if isinstance(key, tuple) and values[1:]
    )
    for key, values in named.items():
        if len(values) != 2 or (isinstance(key, tuple) and repeated_in_table[key[:2]] > 1):
            continue
        (one, value), (other, other_value) = values
        if not (value <= other_value or other_value <= value):
            yield one, other


def _setting(statement: Statement) -> tuple[object, str] | None:
    """A name and its short value.

    A row's name holds within its table; a label must say by itself what it names.
    """
    note, block = statement.note, statement.block
    if block.kind == "row":
        cells = statement.text.strip().strip("|").split("|")
        name = cells[0].strip(" *").lower()
        table = (
            next(b.line for b in note.structure.blocks if block.line in b.numbers)
            if len(cells) in (2, 3)
            else 0
        )
        is_setting = (
            table and name.replace(" ", "").isalpha() and not _LIST_OF_CASES.search(note.lines[table - 1])
        )
        return (
            ((note.path, table, name), cells[1])
            if is_setting and len(cells[1].split()) <= _LONGEST_VALUE
            else None
        )
    label = _SETTING.fullmatch(statement.text) if ":" in statement.text[:60] else None
    if label and _NAMES_ONE_THING.search(label[1]) and len(label[2].split()) <= _LONGEST_VALUE:
        return words.plain(label[1]), label[2]
    return None


def _are_about_different_things(one: Statement, other: Statement) -> bool:
    """A label, or a short line in a sibling section, takes its subject from its heading."""
    if any(_GUIDANCE.search(statement.block.heading) for statement in (one, other)):
        return True
    is_labelled = ":" in one.text[:30]
    if is_labelled and one.text.partition(":")[0] != other.text.partition(":")[0]:
        return True
    if is_labelled and one.sentence:  # here the subject is the rest of the paragraph
        return True
    is_short = (
        one.size < 7
        and one.note.family == other.note.family
        and not any(map(find_date, (one.block.heading, other.block.heading)))
    )
    return one.block.headings[-2:] != other.block.headings[-2:] and (is_labelled or is_short)
