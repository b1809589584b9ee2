"""Take lines out of a note, so that the rest still reads as it did."""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile

from memory_guardian.memory.note import Note
from memory_guardian.text.markdown import LIST_ITEM, Block
from memory_guardian.text.splice import Edit, splice

#: Replaces a removed heading or list item that still has text under it.
PLACEHOLDER = "(forgotten)"
_OPENING = re.compile(rf"{LIST_ITEM.pattern}|\s*#*\s*")


def cut_out(note: Note, numbers: Collection[int]) -> bytes:
    """Return the note's bytes without these lines, and without the fences and rules that only they needed."""
    gone = set(numbers)
    for block in note.structure.blocks:
        worded = {number for number in block.numbers if note.plain_lines[number - 1]}
        if note.lines[block.line - 1].lstrip().startswith(("```", "~~~")):
            worded.discard(block.line)  # the name of the code's language
        if worded and worded <= gone:
            gone.update(block.numbers)
    stand_ins = dict(_stand_ins(note, gone))
    for heading in (heading for heading in note.structure.headings if heading.line in gone):
        underline = set(note.lines_of(heading)[1:])
        gone = gone - underline if heading.line in stand_ins else gone | underline
    edits = [Edit(number - 1, number, ()) for number in with_spare_blanks(note, gone - stand_ins.keys())]
    return splice(note.file.data, [*edits, *(Edit(n - 1, n, [line]) for n, line in stand_ins.items())])


def has_statements(note: Note) -> bool:
    """Whether the note holds more than frontmatter and headings."""
    return any(any(note.plain_of(block.numbers)) for block in note.structure.blocks)


def _stand_ins(note: Note, gone: set[int]) -> Iterator[tuple[int, str]]:
    """Yield a placeholder for each heading, list item and table header that has text left under it."""
    staying = [block for block in note.structure.blocks if not gone.issuperset(block.numbers)]
    parents = {heading.line for block in staying for heading in block.headings}
    for block in (block for block in staying if block.kind in ("item", "table")):
        parents.update(
            number for number in gone.intersection(block.numbers) if _has_child(note, block, number, gone)
        )
    for number in parents & gone:
        line = note.lines[number - 1]
        opening = _OPENING.match(line)
        is_header = line.lstrip().startswith("|")
        yield (
            number,
            re.sub(r"(?<=\|)[^|]+", " ", line) if is_header else f"{opening and opening[0]}{PLACEHOLDER}",
        )


def _has_child(note: Note, block: Block, number: int, gone: set[int]) -> bool:
    if block.kind == "table":
        return number == block.line
    opening = LIST_ITEM.match(note.lines[number - 1])
    below = (later for later in range(number + 1, block.end_line + 1) if note.lines[later - 1].strip())
    inside = takewhile(lambda later: opening and note.lines[later - 1][: opening.end()].isspace(), below)
    return not gone.issuperset(inside)


def with_spare_blanks(note: Note, gone: Collection[int]) -> set[int]:
    """Return the line numbers in `gone`, plus blank lines that their removal would leave doubled or last."""
    spare, last_kept, is_after_gone = set(gone), 0, False
    for number, line in enumerate(note.lines, 1):
        if number in gone:
            is_after_gone = True
        elif is_after_gone and not line.strip() and (not last_kept or not note.lines[last_kept - 1].strip()):
            spare.add(number)
        else:
            last_kept, is_after_gone = number, False
    if is_after_gone and last_kept and not note.lines[last_kept - 1].strip():
        spare.add(last_kept)
    return spare
