"""Split notes into blocks and ChatGPT exports into paragraphs for searching, with credentials masked."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory_guardian.memory.note import Note
from memory_guardian.text import markers, words
from memory_guardian.text.dates import MONTHS, find_date
from memory_guardian.text.decoding import readable
from memory_guardian.text.secrets import mask
from memory_guardian.workspace.chatgpt import Message

# A result should fit the budget, and an embedding model reads only the start of a long text.
_LONGEST = 1_200


class Passage(NamedTuple):
    line: int
    end_line: int
    heading: str
    text: str
    date: str | None


def of_note(note: Note, date: str | None) -> Iterator[Passage]:
    """Yield a note's description and its blocks, with their headings. A promoted fact has its own date."""
    lines = list(map(readable, note.masked_lines)) if note.flaw else note.masked_lines
    if description := note.masked(note.frontmatter.first("description")):
        yield Passage(
            1, note.frontmatter_lines, readable(note.masked(note.title)), readable(description), date
        )
    for block in note.structure.blocks:
        own, promoted = lines[block.line - 1 : block.end_line], note.promoted_lines.get(block.line)
        is_comment = own[0].startswith("<!--") and len(own) == 1
        if is_comment or markers.PART_OF.match(own[0]) or (promoted and own[0].startswith("Source: `")):
            continue
        heading = " / ".join(lines[above.line - 1].strip(" \t#")[:120] for above in block.headings[-2:])
        for first, last, text in _cut(list(map(markers.without_sources, own)) if promoted else own):
            yield Passage(block.line + first, block.line + last, heading, text, promoted or date)


def of_export(messages: Iterable[Message]) -> Iterator[Passage]:
    """Yield each paragraph of each message, with its conversation's title as the heading."""
    for message in messages:
        for _, _, text in _cut(mask(message.text).split("\n")):
            yield Passage(
                message.line,
                message.line,
                mask(message.title),
                text,
                str(message.day) if message.day else None,
            )


def tokens(text: str) -> list[str]:
    """Split text into words for SQLite. In Chinese and Japanese, each character and each pair is a word."""
    plain = words.plain(text)
    parts = plain.split()
    return parts if plain.isascii() else parts + words.unspaced_pairs(parts)


def _cut(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """Yield chunks of limited length, each with its first and last line offset. Long lines are split."""
    run: list[str] = []
    first = last = size = 0
    for offset, line in enumerate(lines):
        for piece in (
            re.findall(rf".{{1,{_LONGEST}}}(?:\s|$)|.{{1,{_LONGEST}}}", line)
            if len(line) > _LONGEST
            else [line]
        ):
            if run and size + len(piece) > _LONGEST:
                yield first, last, "\n".join(run).strip("\n")
                run, size = [], 0
            first, last = first if run else offset, offset
            run.append(piece)
            size += len(piece) + 1
    if any(map(str.strip, run)):
        yield first, last, "\n".join(run).strip("\n")


def date_in_words(date: str | None) -> str:
    """Return a date as a query would spell it, such as "5 March 2026"."""
    day = find_date(date or "")
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}" if day else ""
