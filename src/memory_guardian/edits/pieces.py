"""Cut a note into the smallest pieces that can move, each with the lines that it needs to be understood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby, takewhile

from memory_guardian.analysis.outline import introduces
from memory_guardian.memory.note import Note
from memory_guardian.text import markers
from memory_guardian.text.dates import find_date, find_day
from memory_guardian.text.markdown import HTML_ELEMENT, Block, Heading, definitions, indent_of
from memory_guardian.text.names import bare

_WARNING = re.compile(
    r"(?i)\b(?:obsolete|deprecated|superseded|outdated|warning|caution|draft|do not|don't|confidential"
    r"|private|unverified|no longer|historical)\b|⚠|已过时|注意|警告"
)
_STARTS_WITH_A_DATE = re.compile(r"\W{0,8}(?:\d{4}[-/.年]\d|[A-Z][a-z]{2,8}\.? \d)")
#: A numbered list of up to this many items is a procedure, and moves as one piece.
_MOST_STEPS = 30
#: The line numbers of context that a piece needs: a heading with its underline, a lead-in, a table header, or
#: an opening HTML tag.
Frame = tuple[int, ...]


@dataclass(frozen=True)
class Piece:
    """A list item with its children, a paragraph, a fence, or one row of a table."""

    lines: tuple[int, ...]
    #: The context above it that is repeated at its new place, outermost first.
    frames: tuple[Frame, ...]
    #: The headings above it, without the note's title.
    headings: tuple[Heading, ...]
    #: The day that its heading or its first words name, if any.
    day: date | None = None


def pieces_of(note: Note, today: date) -> list[Piece]:
    """Return the note's pieces in order, without its title, introduction, link definitions and pointers."""
    title, elements = title_heading(note), html_elements(note)
    staying = {*introduction(note), *(n for lines in definitions(note.lines).values() for n in lines)}
    staying |= {number for opening, closing in elements.items() for number in (*opening, *closing)}
    pieces = []
    for lines, headings, frames in sorted((*_blocks(note), *_empty_sections(note))):
        own = tuple(number for number in lines if number not in staying)
        if not own or markers.POINTER.match(note.lines[own[0] - 1]) or own[0] == (title and title.line):
            continue
        above = tuple(heading for heading in headings if heading != title)
        around = (opening for opening, closing in elements.items() if opening[0] < own[0] < closing[0])
        context = {*(note.lines_of(h) for h in above if h.line < own[0]), *frames, *around}
        first = note.lines[own[0] - 1]
        dated = [first[:40] if _STARTS_WITH_A_DATE.match(first) else "", *(h.title for h in reversed(above))]
        day = next(filter(None, (find_day(text, today) for text in dated)), None)
        pieces.append(Piece(_with_rule_below(note, own), tuple(sorted(context)), above, day))
    return pieces


def title_heading(note: Note) -> Heading | None:
    """Return the note's title: its only level-1 heading, or an undated one that is its first heading."""
    tops = [heading for heading in note.structure.headings if heading.level == 1]
    is_first = note.structure.title and not find_date(tops[0].title)
    return tops[0] if len(tops) == 1 or is_first else None


def title_at(note: Note, heading: Heading) -> str:
    """Return a heading's text without markup and with credentials masked."""
    return bare(note.masked_lines[heading.line - 1].strip(" \t#"))


def introduction(note: Note) -> list[int]:
    """The lines of the first few paragraphs, quotes and comments, above any section, list or table."""
    title = title_heading(note)
    opening = takewhile(
        lambda block: block.kind in ("paragraph", "quote", "html") and set(block.headings) <= {title},
        note.structure.blocks[:3],
    )
    return [number for block in opening if not introduces(note, block) for number in block.numbers]


def warning_lines(note: Note) -> list[int]:
    """Return the title and introduction lines that warn about the whole note, such as "Deprecated"."""
    opening, title = set(introduction(note)), title_heading(note)
    blocks = (block for block in note.structure.blocks[:3] if block.line in opening)
    warnings = (
        block
        for block in blocks
        if _WARNING.search(text := note.text_of(block.line, block.end_line))
        or (block.kind == "html" and "guardian-ignore-file" in text)
    )
    lines = note.lines_of(title) if title and _WARNING.search(title.title) else ()
    return sorted([*lines, *(number for block in warnings for number in block.numbers)])


def html_elements(note: Note) -> dict[Frame, Frame]:
    """For each HTML element that spans several blocks, its opening block and its closing block."""
    found, opened = {}, list[Frame]()
    for block in (block for block in note.structure.blocks if block.kind == "html"):
        tags = HTML_ELEMENT.findall(note.text_of(block.line, block.end_line))
        if tags.count("") > tags.count("/"):
            opened.append(tuple(block.numbers))
        elif opened and tags.count("") < tags.count("/"):
            found[opened.pop()] = tuple(block.numbers)
    return found


def _blocks(note: Note) -> Iterator[tuple[tuple[int, ...], tuple[Heading, ...], tuple[Frame, ...]]]:
    """Each piece's lines, with its headings, and its lead-in and table header."""
    blocks, lead_in, comment = _with_sublists_joined(note), tuple[Frame, ...](), tuple[int, ...]()
    for index, block in enumerate(blocks):
        following = next(iter(blocks[index + 1 : index + 2]), None)
        goes_on = following is not None and following.headings == block.headings
        # A comment moves with the block after it.
        if goes_on and note.lines[block.line - 1].lstrip().startswith("<!--"):
            comment += tuple(block.numbers)
            continue
        if goes_on and introduces(note, block) and not lead_in and not comment:
            lead_in = (tuple(block.numbers),)
            continue
        if block.kind == "table" and len(block.numbers) > 2:
            header = (*comment, *block.numbers[:2])
            yield from (((row,), block.headings, (*lead_in, header)) for row in block.numbers[2:])
        else:
            yield (*comment, *block.numbers), block.headings, lead_in
        is_same_list = goes_on and following and following.kind == block.kind == "item"
        lead_in, comment = lead_in if is_same_list else (), ()


def _with_sublists_joined(note: Note) -> list[Block]:
    """Join each list item to the items that its writer meant as its children, though Markdown does not.

    Those are items that are indented too little to nest, and the block after an item that ends in a colon.
    """
    joined: list[Block] = []
    for block in _with_steps_joined(note):
        above = joined[-1] if joined else block
        is_child = indent_of(note.lines[block.line - 1]) > indent_of(note.lines[above.line - 1])
        is_announced = note.lines[above.end_line - 1].rstrip("*_ ").endswith((":", "："))
        follows_item = joined and above.kind == "item" and above.headings == block.headings
        if follows_item and (is_announced or (is_child and block.kind == "item")):
            joined[-1] = above._replace(end_line=block.end_line)
        else:
            joined.append(block)
    return joined


def _with_steps_joined(note: Note) -> list[Block]:
    def is_step(block: Block) -> tuple[bool, object]:
        return block.kind == "item" and note.lines[block.line - 1].lstrip()[:1].isdigit(), block.headings

    joined = []
    for (are_steps, _), group in groupby(note.structure.blocks, is_step):
        run = list(group)
        joined += (
            [run[0]._replace(end_line=run[-1].end_line)] if are_steps and len(run) <= _MOST_STEPS else run
        )
    return joined


def _empty_sections(note: Note) -> Iterator[tuple[tuple[int, ...], tuple[Heading, ...], tuple[Frame, ...]]]:
    """Yield a piece for each heading that has nothing under it."""
    filled, path = (
        {heading for block in note.structure.blocks for heading in block.headings},
        tuple[Heading, ...](),
    )
    headings = note.structure.headings
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        path = (*(outer for outer in path if outer.level < heading.level), heading)
        if heading not in filled and (following is None or following.level <= heading.level):
            yield note.lines_of(heading), path, ()


def _with_rule_below(note: Note, lines: tuple[int, ...]) -> tuple[int, ...]:
    """Extend a piece's lines to include a horizontal rule just below it."""
    below = [text.strip() for text in note.lines[lines[-1] : lines[-1] + 2]]
    gap = 1 if below[:1] == [""] else 0
    has_rule = below[gap : gap + 1] in (["---"], ["***"], ["___"])
    return (*lines, *range(lines[-1] + 1, lines[-1] + gap + 2)) if has_rule else lines
