"""A note as a tree of statements: sections hold blocks, items hold their children, and tables their rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from memory_guardian.memory.note import Note
from memory_guardian.text import markers
from memory_guardian.text.markdown import LIST_ITEM, Block, indent_of

#: A blank line, a rule, or the separator of a list of entries.
_SPACING = re.compile(r"\s*(?:§|-{3,}|\*{3,}|_{3,})?\s*")
#: Matches a line in a paragraph that starts a new statement instead of continuing a wrapped sentence.
_OPENS_A_STATEMENT = re.compile(r"\s*(?:[|\[]|\*\*|[^\x00-\x7f\w]|[A-Z][\w -]{0,30}: )")
_CREDENTIAL_POINTERS = re.compile(r"\[CREDENTIAL_\d+ in [^\]\n]+\](?: or \[CREDENTIAL_\d+ in [^\]\n]+\])*")
#: Deeper than any heading.
_BLOCK_DEPTH = 10


class Kind(Enum):
    HEADING = auto()
    TITLE = auto()
    #: A field of the frontmatter, or one of the two lines around it.
    FIELD = auto()
    ITEM = auto()
    ROW = auto()
    PROSE = auto()
    #: Code, HTML, a quote or a table's header.
    OTHER = auto()


@dataclass(eq=False)
class Statement:
    kind: Kind
    depth: int
    lines: list[str]
    #: The spacing lines above it, and the kind of the sibling that it follows, if any.
    gap: list[str] = field(default_factory=list)
    follows: Kind | None = None
    #: The text of the last prose sibling above it, which may be its lead-in.
    lead_in: str = ""
    children: list["Statement"] = field(default_factory=list)
    #: In a merge result, the other side's lines where the two sides disagree.
    rival: list[str] | None = None

    @property
    def text(self) -> str:
        """The statement's own text, without the parts of pointers that differ between machines."""
        text = "\n".join(line.rstrip() for line in self.lines)
        pointer = markers.POINTER.match(text)
        return pointer[0] if pointer else _CREDENTIAL_POINTERS.sub("[credential]", text)

    @property
    def whole_text(self) -> str:
        """Its text with that of all its children."""
        return "\n".join([self.text, *(child.whole_text for child in self.children)])

    def all_lines(self) -> list[str]:
        return [*self.lines, *(line for child in self.children for line in (*child.gap, *child.all_lines()))]


def tree_of(note: Note) -> tuple[Statement, list[str]]:
    """Return the root, whose children are the note's statements, and the spacing lines at the note's end."""
    starts, root = dict(_starts(note)), Statement(Kind.OTHER, -1, [])
    verbatim = {n for b in note.structure.statements if b.kind in ("code", "html") for n in b.numbers}
    verbatim |= {number for heading in note.structure.headings for number in note.lines_of(heading)[1:]}
    parents, gap = [root], list[str]()
    for number, line in enumerate(note.lines, 1):
        if number not in starts and number not in verbatim and _SPACING.fullmatch(line):
            gap.append(line)
        elif number not in starts and not gap and parents[-1] is not root:
            parents[-1].lines.append(line)
        else:
            kind, depth = starts.get(number, (Kind.OTHER, _BLOCK_DEPTH + indent_of(line)))
            parents = [parent for parent in parents if parent.depth < depth]
            statement, gap = Statement(kind, depth, [line], gap), []
            for above in parents[-1].children[-1:]:
                statement.follows = above.kind
                statement.lead_in = above.text if above.kind is Kind.PROSE else above.lead_in
            parents[-1].children.append(statement)
            parents.append(statement)
    return root, gap


def with_paths(parent: Statement, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield (texts of its ancestors, its own text) for each statement below this one."""
    for child in parent.children:
        yield path, child.text
        yield from with_paths(child, (*path, child.text))


def _starts(note: Note) -> Iterator[tuple[int, tuple[Kind, int]]]:
    """The number of each line that opens a statement, with that statement's kind and depth."""
    for number, line in enumerate(note.lines[: note.frontmatter_lines], 1):
        if number in (1, note.frontmatter_lines) or line[:1] not in " \t-":
            yield number, (Kind.FIELD, _BLOCK_DEPTH + (number > 1))
    for heading in note.structure.headings:
        is_title = heading is note.structure.title
        yield heading.line, (Kind.TITLE, _BLOCK_DEPTH) if is_title else (Kind.HEADING, heading.level)
    quoted = {n for block in note.structure.blocks if block.kind == "quote" for n in block.numbers[1:]}
    for block in (block for block in note.structure.statements if block.line not in quoted):
        yield from _starts_in(note, block)


def _starts_in(note: Note, block: Block) -> Iterator[tuple[int, tuple[Kind, int]]]:
    kind = {"item": Kind.ITEM, "row": Kind.ROW, "paragraph": Kind.PROSE}.get(block.kind, Kind.OTHER)
    first = note.lines[block.line - 1]
    kind = Kind.ITEM if LIST_ITEM.match(first) and kind is Kind.PROSE else kind
    depth = _BLOCK_DEPTH + indent_of(first) + (kind is Kind.ROW)
    yield block.line, (kind, depth)
    if kind is Kind.PROSE and not first.startswith(">") and "§" not in note.lines:
        later = (number for number in block.numbers[1:] if _OPENS_A_STATEMENT.match(note.lines[number - 1]))
        yield from ((number, (kind, depth)) for number in later)


def credential_pointers_joined(one: str, other: str) -> str:
    """Merge two versions of a line in which two machines each replaced a credential with a pointer."""
    others = iter(_CREDENTIAL_POINTERS.findall(other))

    def both(own: re.Match[str]) -> str:
        return " or ".join(sorted({*own[0].split(" or "), *next(others, own[0]).split(" or ")}))

    return _CREDENTIAL_POINTERS.sub(both, one)
