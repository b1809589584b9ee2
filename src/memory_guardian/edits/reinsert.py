"""Put lost lines back into today's note, under their headings and in their order."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

from memory_guardian.analysis.sections import KeyedSection, keyed_sections
from memory_guardian.memory.note import Note
from memory_guardian.text import wording
from memory_guardian.text.decoding import utf8
from memory_guardian.text.entries import EntryFormat
from memory_guardian.text.markdown import LIST_ITEM, closed, continues_list
from memory_guardian.text.markers import CONFLICT, is_restored_mark, restored_mark
from memory_guardian.text.splice import Edit, splice

_TABLE_RULE = re.compile(r"[\s:-]*+\|[\s|:-]*+")


def merged(old: Note, wanted: set[int], current: Note) -> bytes:
    """Return the current note's bytes, with the `wanted` lines of the old note inserted in their places."""
    if not current.text.strip():
        body = range(old.frontmatter_lines + 1, len(old.lines) + 1)
        is_all = all(number in wanted or not old.plain_lines[number - 1] for number in body)
        if is_all and old.masked_lines is old.lines and not old.conflicts:
            return old.file.data
        return splice(b"", [Edit(0, 0, text_of(old, sorted({*range(1, body.start), *wanted})))])
    places: dict[int, list[int]] = {}
    for position, number in _positions(old, {n for n in wanted if n > old.frontmatter_lines}, current):
        places.setdefault(position, []).append(number)
    # The host finds a note by its frontmatter, so a note that lost it gets it back.
    if old.frontmatter_lines and not current.frontmatter_lines:
        places[0] = [*range(1, old.frontmatter_lines + 1), *places.get(0, ())]
    edits = [Edit(at, at, _spaced(old, numbers, current, at)) for at, numbers in places.items()]
    return splice(current.file.data, [*edits, *_fields(old, wanted, current)])


def merged_entries(old: Note, wanted: set[int], current: Note, entries: EntryFormat) -> bytes:
    """Return the current list of entries, with each old entry that has a `wanted` line reinserted."""
    lost = {old.masked_lines[number - 1].strip() for number in wanted} - {""}
    result, position = entries.split(current.text), 0
    for entry in entries.split("\n".join(old.masked_lines)):
        if entry in result:
            position = result.index(entry) + 1
        elif not lost.isdisjoint(map(str.strip, entry.split("\n"))):
            result.insert(position, entry)
            position += 1
    return utf8(entries.joined(result))


def with_marks(restored: Note, before: Note, day: date) -> bytes:
    """Return the note's bytes with a "Restored" line above restored text, giving the date it was lost.

    Consecutive sections that were restored whole share one such line.
    """
    counted, earlier = [], {section.key for section in keyed_sections(before)}
    for section in keyed_sections(restored):
        if worded := [plain for number in section.body if (plain := restored.plain_lines[number - 1])]:
            back = sum(plain not in before.plain_set or section.key not in earlier for plain in worded)
            top = next(number for number in section.body if restored.lines[number - 1].strip()) - 1
            counted.append((top, back, back == len(worded)))
    marks: dict[int, str] = {}
    for are_whole, group in groupby(counted, key=lambda section: section[2]):
        run = list(group)
        if are_whole:
            marks[run[0][0]] = f"this section and the next {len(run) - 1}" if run[1:] else "this section"
        else:
            marks |= {top: wording.count(back, "line") for top, back, _ in run if back}
    edits = (
        Edit(top, top, [restored_mark(what, day), ""])
        for top, what in marks.items()
        if not is_restored_mark(restored.lines[top])
    )
    return splice(restored.file.data, edits)


def _fields(old: Note, wanted: set[int], current: Note) -> Iterator[Edit]:
    """Yield the edit that restores lost frontmatter. A field that now has another value becomes a comment."""
    end = current.frontmatter_lines - 1
    taken = {line.partition(":")[0] for line in current.lines[1 : max(1, end)]}
    lines = [old.masked_lines[number - 1] for number in sorted(wanted) if 1 < number < old.frontmatter_lines]
    if lines and end > 0:
        is_free = [line[0].isalpha() and line.partition(":")[0] not in taken for line in lines]
        yield Edit(
            end, end, [line if free else f"# {line}" for line, free in zip(lines, is_free, strict=True)]
        )


def _positions(old: Note, wanted: set[int], current: Note) -> Iterator[tuple[int, int]]:
    """Yield (insertion index in the current note, old line number) for each wanted line, in order."""
    ours, theirs = keyed_sections(current), keyed_sections(old)
    by_key = {section.key: section for section in ours}
    top, title, old_title = current.frontmatter_lines, ours[0].heading, theirs[0].heading
    is_retitled = title and old_title and current.plain_lines[title - 1] != old.plain_lines[old_title - 1]
    if is_retitled and not current.plain_set & {old.plain_lines[s.heading - 1] for s in theirs[1:2]} - {""}:
        # A different document replaced the note, so insert the old text together, above it.
        yield from ((top, number) for number in sorted(wanted))
        return
    if old_title in wanted and (not title or is_retitled):
        yield top, old_title
    previous = ours[0]
    for section in theirs:
        body = section.body
        if twin := by_key.get(section.key):
            previous = twin
            yield from _within(old, body, wanted, current, twin)
            continue
        # Insert after the last section that both have, and after its subsections unless this is one of them.
        later = (s for s in ours if s.heading > previous.heading)
        is_child = section.key[: len(previous.key)] == previous.key
        stop = next(
            (s.heading - 1 for s in later if is_child or len(s.key) <= len(section.key)), len(current.lines)
        )
        yield from ((stop, number) for number in (section.heading, *body) if number in wanted)


def _within(
    old: Note, body: range, wanted: set[int], current: Note, twin: KeyedSection
) -> Iterator[tuple[int, int]]:
    """Yield the positions for one section: each line goes after the nearest earlier line that survives."""
    position, numbers = twin.body.start - 1, twin.body
    found = {current.plain_lines[number - 1]: number for number in reversed(numbers)}
    block_end = {n: b.end_line for b in current.structure.blocks if b.line in numbers for n in b.numbers}
    starts = {block.line for block in old.structure.blocks}
    for number in body:
        plain = old.plain_lines[number - 1]
        if number in wanted:
            position = block_end.get(position, position) if number in starts else position
            yield position, number
        elif plain and found.get(plain, 0) > position:
            position = found[plain]
            if position + 1 in numbers and _TABLE_RULE.fullmatch(current.lines[position]):
                position += 1  # keep a table's delimiter row with its header


def text_of(old: Note, numbers: Sequence[int]) -> list[str]:
    """These lines with credentials masked, and the blank lines and rules that stood between them."""
    lines: list[str] = []
    for previous, number in zip([0, *numbers], numbers, strict=False):
        between = old.lines[previous : number - 1] if previous else []
        if not any(old.plain_lines[previous : number - 1]) and not any(map(CONFLICT.match, between)):
            lines += between
        elif previous and not (LIST_ITEM.match(old.lines[number - 1]) and all(map(str.strip, between))):
            lines += [] if all(map(str.strip, between)) else [""]
        is_false_alarm = bool(old.secrets) and old.silences("secret", number)
        lines.append((old.lines if is_false_alarm else old.masked_lines)[number - 1])
    ends_in_code = numbers and numbers[-1] == len(old.lines) and numbers[-1] in old.code_lines
    return closed(lines) if ends_in_code else lines


def _spaced(old: Note, numbers: Sequence[int], current: Note, at: int) -> list[str]:
    """Return the lines to insert, padded with blank lines unless they continue a list, table or paragraph."""
    lines = text_of(old, numbers)
    starts = {block.line for block in old.structure.blocks} | {
        heading.line for heading in old.structure.headings
    }
    ends = {block.end_line for block in old.structure.blocks} | {
        heading.line for heading in old.structure.headings
    }
    above, below = (current.lines[index] if 0 <= index < len(current.lines) else "" for index in (at - 1, at))
    last_start = max((number for number in numbers if number in starts), default=numbers[0])
    gap_above = above.strip() and numbers[0] in starts and not continues_list(above, lines[0])
    gap_below = below.strip() and numbers[-1] in ends and not continues_list(old.lines[last_start - 1], below)
    return [*([""] if gap_above else []), *lines, *([""] if gap_below else [])]
