"""Find passages that a note repeats verbatim, where a copy can be removed without loss.

Two cases count: a multi-line passage directly after itself, as a runaway append leaves it, and a whole
section that a long-term note has twice under one parent. A single repeated line never counts, since it may be
a second step or a second event.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.markdown import Heading

_SPEAKER = re.compile(r"(?i)\W{0,4}(?:user|assistant|system|human)\W{0,2}:")
#: How many earlier copies of a block are tried as the start of a run.
_RUN_STARTS = 3

#: A repeated passage with no heading must have this many different lines.
_FEWEST_LINES = 3


@dataclass(frozen=True)
class Copies:
    """A passage, and the later places that repeat it. Headings are part of a passage."""

    first: range
    later: tuple[range, ...]


class _Item(NamedTuple):
    """A heading or a block."""

    text: str
    lines: range
    headings: tuple[Heading, ...]
    level: int = 0


def collapsible(memory: Memory) -> dict[Note, list[Copies]]:
    """Return the repeated passages of each note that has any."""
    least, boilerplate = memory.config.duplicates.min_words, memory.layout.boilerplate
    notes = (note for note in memory.notes.values() if note.is_long_term or note.role is Role.SESSION)
    return {note: found for note in notes if (found := copies_within(note, least, boilerplate))}


def copies_within(note: Note, least_words: int, boilerplate: str = "") -> list[Copies]:
    """Return the note's repeated passages of at least `least_words` words, skipping host transcripts."""
    if not _repeats_enough_lines(note, least_words) or note.conflicts or note.why_unreadable:
        return []
    items = _items(note)
    original_of: dict[int, int] = {}
    candidates = chain(_runs(items), _sections(items) if note.is_long_term else ())
    for first, copy in candidates:
        body = [items[index] for index in copy if not items[index].level]
        is_new = original_of.keys().isdisjoint(copy)
        if is_new and _is_worth_collapsing(note, body, least_words, boilerplate):
            original_of |= {
                index: original_of.get(earlier, earlier) for earlier, index in zip(first, copy, strict=True)
            }
    return _as_passages(items, original_of)


def _repeats_enough_lines(note: Note, least_words: int) -> bool:
    """Return whether the note has a long enough run of repeated lines. This avoids parsing most notes."""
    filled = [line for line in note.lines if len(line) > least_words * 2]
    if len(set(filled)) == len(filled):
        return False
    seen, run = set(), 0
    for line in filter(None, map(str.rstrip, note.lines)):
        if line not in seen:
            seen.add(line)
            run = 0
        elif line[0] != "#" and (run := run + words.word_count(words.plain(line))) >= least_words:
            return True
    return False


def _items(note: Note) -> list[_Item]:
    def text(lines: range) -> str:
        return "\n".join(line.rstrip() for line in note.lines[lines.start - 1 : lines.stop - 1])

    items = [_Item(text(block.numbers), block.numbers, block.headings) for block in note.structure.blocks]
    above: tuple[Heading, ...] = ()
    for heading in note.structure.headings:
        above = (*(outer for outer in above if outer.level < heading.level), heading)
        lines = range(heading.line, note.lines_of(heading)[-1] + 1)
        items.append(_Item(text(lines), lines, above, heading.level))
    return sorted(items, key=lambda item: item.lines.start)


def _runs(items: Sequence[_Item]) -> Iterator[tuple[range, range]]:
    """Yield (original, copy) index ranges for each run of items that repeats the run just before it."""
    texts = [item.text for item in items]
    seen: dict[str, list[int]] = {}
    at = 0
    while at < len(texts):
        starts = reversed(seen.get(texts[at], [])[-_RUN_STARTS:])
        start = next(
            (
                s
                for s in starts
                if 2 * at - s <= len(texts) and all(texts[i] == texts[i + at - s] for i in range(s, at))
            ),
            at - 1,
        )
        end = 2 * at - start
        if start >= 0 and texts[start:at] == texts[at:end] and _is_passage(items[at:end]):
            yield range(start, at), range(at, end)
        else:
            end = at + 1
        for index in range(at, end):
            seen.setdefault(texts[index], []).append(index)
        at = end


def _is_passage(items: Sequence[_Item]) -> bool:
    """Return whether the items start with their highest heading or, without one, span several lines."""
    if levels := [item.level for item in items if item.level]:
        return items[0].level == min(levels)
    return len({line for item in items for line in item.text.split("\n")}) >= _FEWEST_LINES


def _sections(items: Sequence[_Item]) -> Iterator[tuple[range, range]]:
    """Yield (original, copy) index ranges for each section that repeats one under the same parent.

    Only the last section with that title is compared. After a different one, a repeat reverses it.
    """
    last: dict[tuple[object, ...], tuple[list[str], range]] = {}
    for start, item in enumerate(items):
        if item.level:
            later = (index for index in range(start + 1, len(items)) if 0 < items[index].level <= item.level)
            span = range(start, next(later, len(items)))
            key, texts = (item.headings[:-1], item.text), [items[index].text for index in span]
            if key in last and last[key][0] == texts:
                yield last[key][1], span
            else:
                last[key] = texts, span


def _is_worth_collapsing(note: Note, body: Sequence[_Item], least_words: int, boilerplate: str) -> bool:
    if any(_SPEAKER.match(item.text) or (boilerplate and re.match(boilerplate, item.text)) for item in body):
        return False
    numbers = [number for item in body for number in item.lines]
    is_hosts = not note.managed_lines.isdisjoint(numbers) or any(
        item.text.startswith("<!--") for item in body
    )
    return not is_hosts and sum(words.word_count(note.plain_lines[n - 1]) for n in numbers) >= least_words


def _as_passages(items: Sequence[_Item], original_of: Mapping[int, int]) -> list[Copies]:
    """Group copied items into passages, joining adjacent copies whose originals are also adjacent."""
    runs: list[list[int]] = []
    for index in sorted(original_of):
        if runs and runs[-1][-1] == index - 1 and original_of[index] == original_of[index - 1] + 1:
            runs[-1].append(index)
        else:
            runs.append([index])

    def lines(first: int, last: int) -> range:
        return range(items[first].lines.start, items[last].lines.stop)

    later: dict[range, list[range]] = {}
    for run in runs:
        later.setdefault(lines(original_of[run[0]], original_of[run[-1]]), []).append(lines(run[0], run[-1]))
    return [Copies(first, tuple(places)) for first, places in later.items()]
