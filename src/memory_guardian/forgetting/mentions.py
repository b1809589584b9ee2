"""Find the statements in a note that contain a query's words, and those nested under them."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import count, islice

from memory_guardian.forgetting.query import Query
from memory_guardian.memory.findings import INTERNAL
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.note import Note
from memory_guardian.merge.statements import Kind, Statement, tree_of
from memory_guardian.text.dates import date_of_path
from memory_guardian.text.decoding import readable


class Why(StrEnum):
    """Why a statement is listed."""

    WORDS = auto()
    #: It is under a heading or list item that contains the words, or in a note named after them.
    BELONGS = auto()
    #: The match is a file name, not a statement.
    NAME = auto()


@dataclass(frozen=True)
class Mention:
    path: str
    #: None for a file's name, and for text that only commits and snapshots still hold.
    line: int | None
    #: With credentials masked.
    text: str
    why: Why
    numbers: range = field(default=range(0), metadata=INTERNAL)
    #: Its lines as in `Note.plain_lines`.
    plain: tuple[str, ...] = field(default=(), metadata=INTERNAL)

    @property
    def is_past(self) -> bool:
        return self.line is None and self.why is not Why.NAME


def mentions_in(note: Note, layout: Layout, query: Query) -> Iterator[Mention]:
    """Yield the note's name if it matches the query, and then its matching statements in order."""
    is_named = query.matches(posixpath.splitext(note.path.removeprefix(f"{layout.folder}/"))[0])
    if is_named and note.path not in layout.single_files:
        yield Mention(note.path, None, note.name, Why.NAME)
    if note.why_unreadable or not (is_named or query.matches(note.text)):
        return
    # A log or a loaded file covers many subjects, whatever its name.
    has_one_subject = not date_of_path(note.path) and note.path not in layout.single_files
    is_all_about_it = has_one_subject and (is_named or query.matches(note.title))
    for numbers, belongs in _statements(note, query, tree_of(note)[0], count(1), is_all_about_it):
        text = "\n".join(note.lines[number - 1] for number in numbers)
        if query.matches(text) or (belongs and any(note.plain_of(numbers))):
            yield Mention(
                note.path,
                numbers[0],
                readable("\n".join(note.masked_lines[number - 1] for number in numbers)),
                Why.WORDS if query.matches(text) else Why.BELONGS,
                numbers,
                tuple(note.plain_lines[number - 1] for number in numbers),
            )


def _statements(
    note: Note, query: Query, parent: Statement, counter: Iterator[int], belongs: bool
) -> Iterator[tuple[range, bool]]:
    """Yield each statement's line numbers, and whether a parent matches the query. Code is split by line."""
    for child in parent.children:
        own = list(islice(counter, len(child.gap), len(child.gap) + len(child.lines)))
        if own[0] in note.code_lines:
            inside = (n for n in own if not note.lines[n - 1].lstrip().startswith(("```", "~~~")))
            yield from ((range(number, number + 1), belongs) for number in inside)
        else:
            is_header = any(row.kind is Kind.ROW for row in child.children)
            yield range(own[0], own[0 if is_header else -1] + 1), belongs
        is_subject = child.kind in (Kind.HEADING, Kind.ITEM) and query.matches("\n".join(child.lines))
        yield from _statements(note, query, child, counter, belongs or is_subject)
