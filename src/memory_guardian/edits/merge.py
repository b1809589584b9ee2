"""Put lost lines back into today's note, under their headings and in their order. It only inserts."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from memory_guardian.memory.note import Note
from memory_guardian.text.markdown import LIST_ITEM, Block, Heading
from memory_guardian.text.markers import CONFLICT
from memory_guardian.text.splice import Edit, splice
from memory_guardian.text.words import word_count

# A line this long is a statement of its own. A shorter one, such as "Status: done", may rightly recur.
_STATEMENT_WORDS = 6
_TABLE_RULE = re.compile(r"[\s:-]*+\|[\s|:-]*+")
_Key = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class _Section:
    """A heading and its own text, up to the next heading. The title's section has the empty key."""

    key: _Key
    level: int
    heading: int
    last: int


def merged(old: Note, missing: Collection[int], current: Note | None, given_up: Collection[str]) -> bytes:
    is_blank = current is None or not current.text.strip()
    wanted = _lines_to_restore(old, set(missing), None if is_blank else current, given_up)
    if current is None or is_blank:
        skipped = any(
            plain and n not in wanted
            for n, plain in enumerate(old.plain_lines, 1)
            if n > old.frontmatter_lines
        )
        if not skipped and not old.secrets and not old.conflicts:
            return old.file.data
        return splice(b"", [Edit(0, 0, _text(old, sorted({*range(1, old.frontmatter_lines + 1), *wanted})))])
    places: dict[int, list[int]] = {}
    for position, number in _positions(old, wanted, current):
        places.setdefault(position, []).append(number)
    # The host finds a note by its frontmatter, so a note that lost it gets it back.
    if old.frontmatter_lines and not current.frontmatter_lines:
        places[0] = [*range(1, old.frontmatter_lines + 1), *places.get(0, ())]
    edits = (Edit(at, at, _spaced(old, numbers, current, at)) for at, numbers in places.items())
    return splice(current.file.data, edits)


def _lines_to_restore(
    old: Note, missing: set[int], current: Note | None, given_up: Collection[str]
) -> set[int]:
    """The missing lines, with what they need to be read: headings, a table's header, the rest of a fence."""
    plain, present = old.plain_lines, current.plain_set if current else frozenset()
    sections: dict[tuple[Heading, ...], list[Block]] = {}
    for block in old.structure.blocks:
        sections.setdefault(block.headings, []).append(block)
    shared = {section.key for section in _sections(current)} if current else set()
    kept_headings = {section.heading for section in _sections(old) if section.key in shared}
    mostly_gone = len(missing) * 2 > sum(map(bool, plain))
    wanted: set[int] = set()
    seen: set[str] = set()

    def is_statement(number: int) -> bool:
        return word_count(plain[number - 1]) >= _STATEMENT_WORDS

    for headings, blocks in sections.items():
        worded = [number for block in blocks for number in block.numbers if plain[number - 1]]
        is_gone = sum(n in missing for n in worded) * 2 >= len(worded) or (
            mostly_gone and not any(map(is_statement, worded))
        )
        heading_stays = (headings[-1].line if headings else 0) in kept_headings
        for block in blocks:
            lost = [number for number in block.numbers if number in missing]
            text = " ".join(plain[block.line - 1 : block.end_line])
            has_secret = (
                old.masked_lines[block.line - 1 : block.end_line]
                != old.lines[block.line - 1 : block.end_line]
            )
            is_filler = not any(map(is_statement, block.numbers)) and not heading_stays
            if (text in seen and not is_filler) or not (
                lost or (is_gone and (is_filler or (has_secret and text not in present)))
            ):
                continue
            seen.add(text)
            stays = [n for n in block.numbers if plain[n - 1] and plain[n - 1] in present]
            if heading_stays and stays and (block.kind != "code" or len(stays) > len(lost)):
                wanted.update(lost)
            elif block.kind == "code":
                wanted.update(block.numbers)
            else:
                frame = {block.line} if block.kind in ("item", "table") else set()
                elsewhere = (
                    n
                    for n in block.numbers
                    if n not in missing and is_statement(n) and old.masked_lines[n - 1] == old.lines[n - 1]
                )
                wanted.update({*block.numbers}.difference(elsewhere) | frame)
            wanted.update(heading.line for heading in headings)
    if mostly_gone:  # headings with nothing under them
        parents = {heading.line for headings in sections for heading in headings}
        wanted.update(heading.line for heading in old.structure.headings if heading.line not in parents)
    is_marker = {
        number
        for first, last in old.conflicts
        for number in range(first, last + 1)
        if CONFLICT.match(old.lines[number - 1])
    }
    return {
        number
        for number in wanted - is_marker
        if plain[number - 1] not in given_up or not is_statement(number)
    }


def _sections(note: Note) -> list[_Section]:
    headings = note.structure.headings
    blocks = note.structure.blocks
    has_title = (
        bool(headings) and headings[0].level == 1 and (not blocks or headings[0].line < blocks[0].line)
    )
    starts: list[tuple[_Key, int, int]] = [((), 1 if has_title else 0, headings[0].line if has_title else 0)]
    path: list[tuple[int, _Key]] = []
    seen: Counter[tuple[_Key, str]] = Counter()
    for heading in headings[has_title:]:
        path = [(level, key) for level, key in path if level < heading.level]
        parent, name = path[-1][1] if path else (), note.plain_lines[heading.line - 1]
        seen[parent, name] += 1
        path.append((heading.level, (*parent, (name, seen[parent, name]))))
        starts.append((path[-1][1], heading.level, heading.line))
    ends = [line - 1 for _, _, line in starts[1:]] + [len(note.lines)]
    return [_Section(*start, last) for start, last in zip(starts, ends, strict=True)]


def _positions(old: Note, wanted: set[int], current: Note) -> Iterator[tuple[int, int]]:
    """For each wanted line in order, the number of current lines that come before it."""
    ours, theirs = _sections(current), _sections(old)
    by_key = {section.key: section for section in ours}
    top, title, old_title = current.frontmatter_lines, ours[0].heading, theirs[0].heading
    is_retitled = title and old_title and current.plain_lines[title - 1] != old.plain_lines[old_title - 1]
    if is_retitled and not current.plain_set & {old.plain_lines[s.heading - 1] for s in theirs[1:2]} - {""}:
        # Another document took its place: the old one goes back whole, above it.
        yield from ((top, number) for number in sorted(wanted))
        return
    if not title and old_title in wanted:
        yield top, old_title
    previous = ours[0]
    for section in theirs:
        body = range(max(section.heading, old.frontmatter_lines) + 1, section.last + 1)
        if twin := by_key.get(section.key):
            previous = twin
            yield from _within(old, body, wanted, current, twin)
            continue
        # After the last section that both have, and after its subsections unless this is one of them.
        later = (s for s in ours if s.heading > previous.heading)
        is_child = section.key[: len(previous.key)] == previous.key
        stop = next(
            (s.heading - 1 for s in later if is_child or len(s.key) <= len(section.key)), len(current.lines)
        )
        yield from ((stop, number) for number in (section.heading, *body) if number in wanted)


def _within(
    old: Note, body: range, wanted: set[int], current: Note, twin: _Section
) -> Iterator[tuple[int, int]]:
    """Each line goes after the nearest earlier one that the section still has."""
    position = max(twin.heading, current.frontmatter_lines)
    numbers = range(position + 1, twin.last + 1)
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
            if position < twin.last and _TABLE_RULE.fullmatch(current.lines[position]):
                position += 1  # a table's rule stays with its header


def _text(old: Note, numbers: Sequence[int]) -> list[str]:
    """These lines with credentials masked, and the blank lines and rules that stood between them."""
    lines: list[str] = []
    for previous, number in zip([0, *numbers], numbers, strict=False):
        between = old.lines[previous : number - 1] if previous else []
        if not any(old.plain_lines[previous : number - 1]) and not any(map(CONFLICT.match, between)):
            lines += between
        elif previous and not (LIST_ITEM.match(old.lines[number - 1]) and all(map(str.strip, between))):
            lines += [""] * (not all(map(str.strip, between)))
        is_false_alarm = bool(old.secrets) and old.silences("secret", number)
        lines.append((old.lines if is_false_alarm else old.masked_lines)[number - 1])
    fences = [line.strip()[:3] for line in lines if line.lstrip().startswith(("```", "~~~"))]
    ends_in_code = numbers and numbers[-1] == len(old.lines) and numbers[-1] in old.code_lines
    return [*lines, fences[-1]] if len(fences) % 2 and ends_in_code else lines


def _spaced(old: Note, numbers: Sequence[int], current: Note, at: int) -> list[str]:
    """Blank lines around an insertion, except where it carries on a list, a table or a paragraph."""
    lines = _text(old, numbers)
    starts = {block.line for block in old.structure.blocks} | {
        heading.line for heading in old.structure.headings
    }
    ends = {block.end_line for block in old.structure.blocks} | {
        heading.line for heading in old.structure.headings
    }
    above, below = (current.lines[index] if 0 <= index < len(current.lines) else "" for index in (at - 1, at))
    last_start = max((number for number in numbers if number in starts), default=numbers[0])
    gap_above = above.strip() and numbers[0] in starts and not _continues(above, lines[0])
    gap_below = below.strip() and numbers[-1] in ends and not _continues(old.lines[last_start - 1], below)
    return [""] * bool(gap_above) + lines + [""] * bool(gap_below)


def _continues(one: str, other: str) -> bool:
    both_rows = one.startswith("|") and other.startswith("|")
    return both_rows or bool(LIST_ITEM.match(other) and (LIST_ITEM.match(one) or one.startswith(" ")))
