"""A note's structure: blocks, the statements inside them, headings and links, each with its lines."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from itertools import accumulate
from typing import Any, NamedTuple, cast

import pyromark

LIST_ITEM = re.compile(r"\s*+(?:[-*+]|\d{1,9}[.)])\s+")
LINK_DEFINITION = re.compile(r" {0,3}(\[[^\]]{1,200}\]):")
#: A tag of an HTML element that may span several blocks. The group is the slash of a closing tag.
HTML_ELEMENT = re.compile(r"(?i)<(/?)(?:details|div|section|blockquote|aside|del)\b")
_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_WIKILINKS
_KINDS = {
    "Item": "item",
    "Paragraph": "paragraph",
    "Table": "table",
    "TableHead": "header",
    "TableRow": "row",
    "CodeBlock": "code",
    "BlockQuote": "quote",
    "HtmlBlock": "html",
    "Heading": "heading",
}


# Named tuples, because there is one for nearly every line and dataclasses are slower to build.
class Heading(NamedTuple):
    line: int
    level: int
    title: str


class Block(NamedTuple):
    kind: str
    line: int
    end_line: int
    headings: tuple[Heading, ...]

    @property
    def heading(self) -> str:
        return self.headings[-1].title if self.headings else ""

    @property
    def numbers(self) -> range:
        return range(self.line, self.end_line + 1)


@dataclass(frozen=True)
class Structure:
    #: A list item with its children, a paragraph, a table, a quote or a fence.
    blocks: list[Block] = field(default_factory=list)
    #: The same text in smaller units: each list item without its children, and each table row.
    statements: list[Block] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    #: Line, destination, and whether it is a wikilink.
    links: list[tuple[int, str, bool]] = field(default_factory=list)
    code_spans: list[tuple[int, str]] = field(default_factory=list)

    @property
    def title(self) -> Heading | None:
        """The first heading, if it has level 1."""
        return next((heading for heading in self.headings[:1] if heading.level == 1), None)


def parse(lines: Sequence[str], skip: int = 0) -> Structure:
    """Parse everything after the first `skip` lines. Line numbers count from 1."""
    if "§" in lines:  # § only separates entries, so treat it as a blank line
        lines = ["" if line == "§" else line for line in lines]
    encoded = ("\n" * skip + "\n".join(lines[skip:])).encode(errors="replace")
    source = encoded.decode()
    starts = [0, *accumulate(map(len, BytesIO(encoded + b"\n")))]
    result = Structure()
    path: tuple[Heading, ...] = ()
    pieces: list[Block] = []
    block_end = 0
    events = pyromark.events_with_range(source, options=_OPTIONS, merge_text=True)
    for event, span in cast(Iterator[tuple[Any, Any]], events):
        if "Start" not in event:
            if "Code" in event:
                result.code_spans.append((bisect_right(starts, span["start"]), event["Code"]))
            continue
        tag = event["Start"]
        (name,) = (tag,) if tag.__class__ is str else tag
        if name == "Link" or name == "Image":
            is_wiki = tag[name]["link_type"].__class__ is dict
            if is_wiki or name == "Link":  # ![[name]] embeds a note
                result.links.append((bisect_right(starts, span["start"]), tag[name]["dest_url"], is_wiki))
        kind = _KINDS.get(name)
        if kind is None:
            continue
        first, last = bisect_right(starts, span["start"]), bisect_right(starts, span["end"] - 1)
        if last > first:
            # An item's range can run into the indentation of the line after it.
            last -= not _has_text(lines[last - 1], span["end"] - starts[last - 1])
            while last > first and not lines[last - 1].strip():
                last -= 1
        if kind == "heading" and _is_prose_above_a_rule(lines, first, last):
            kind, last = "paragraph", last - 1
        if first > block_end:
            block_end = last
            if kind == "heading":
                heading = Heading(first, int(tag[name]["level"][1]), lines[first - 1].strip(" \t#"))
                path = (*(outer for outer in path if outer.level < heading.level), heading)
                result.headings.append(heading)
                continue
            result.blocks.append(block := Block(kind, first, last, path))
        else:
            block = Block(kind, first, last, path)
        if kind == "table" or kind == "quote":
            continue
        if pieces and pieces[-1].end_line >= first:
            outer = pieces.pop()
            if outer.line < first:
                pieces.append(Block(outer.kind, outer.line, first - 1, path))
        pieces.append(block)
    result.statements.extend(pieces)
    return result


def without_code(lines: Sequence[str]) -> list[str]:
    """The lines with spaces in place of code blocks and code spans. All other text keeps its column."""
    encoded, pieces, done = "\n".join(lines).encode(errors="replace"), [], 0
    events = pyromark.events_with_range(encoded.decode(), options=_OPTIONS)
    for event, span in cast(Iterator[tuple[Any, Any]], events):
        if "Code" in event or ("Start" in event and "CodeBlock" in event["Start"]):
            code = encoded[span["start"] : span["end"]].decode()
            pieces += [encoded[done : span["start"]].decode(), re.sub(r"[^\n]", " ", code)]
            done = span["end"]
    return ("".join(pieces) + encoded[done:].decode()).split("\n")[: len(lines)]


def replace_outside_code(
    pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], lines: Sequence[str]
) -> list[str]:
    """The lines with each match of the pattern replaced, unless it starts in a code block or a code span."""
    if not any(map(pattern.search, lines)):
        return list(lines)

    def replaced(line: str, prose: str) -> str:
        def one(match: re.Match[str]) -> str:
            is_code = not prose[match.start() : match.end()].strip()
            return match[0] if is_code else replacement(match)

        return pattern.sub(one, line)

    return list(map(replaced, lines, without_code(lines)))


def closed(lines: Sequence[str]) -> list[str]:
    """Return the lines, adding a closing fence if one is left open and would swallow later text."""
    last = parse([*lines, "", "end"]).blocks[-1]
    fence = re.match(r"\s*(?:`{3,}|~{3,})", lines[last.line - 1]) if last.line <= len(lines) else None
    return [*lines, fence[0]] if fence and last.kind == "code" else list(lines)


def _has_text(line: str, length: int) -> bool:
    return bool(line[:length].strip())


def _is_prose_above_a_rule(lines: Sequence[str], first: int, last: int) -> bool:
    """Return whether a setext heading is really a paragraph followed by a horizontal rule.

    CommonMark turns any paragraph followed by `---` into a heading, but agents mean a horizontal rule.
    """
    if last == first:
        return False
    title = lines[first - 1].strip()
    return (
        last - first > 1 or len(title) > 60 or title.endswith((".", "。")) or lines[last - 1].strip() == "---"
    )


def continues_list(above: str, line: str) -> bool:
    """Whether a line would carry on the list or the table that the line above is in."""
    are_rows = above.startswith("|") and line.startswith("|")
    return are_rows or bool(LIST_ITEM.match(line) and (LIST_ITEM.match(above) or above.startswith(" ")))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def definitions(lines: Sequence[str]) -> dict[str, range]:
    """Map each link reference or footnote label, in lower case, to the line numbers of its definition."""
    found: dict[str, range] = {}
    for number, line in enumerate(without_code(lines) if any(map(LINK_DEFINITION.match, lines)) else (), 1):
        if label := LINK_DEFINITION.match(line):
            last = number
            for later, text in enumerate(lines[number:], number + 1):  # a footnote goes on while indented
                if text.strip() and not text.startswith(("  ", "\t")):
                    break
                last = later if text.strip() else last
            found.setdefault(label[1].lower(), range(number, last + 1))
    return found


def definitions_used(lines: Sequence[str], text: str) -> list[str]:
    """Return the lines that define the link references and footnotes that `text` uses but lacks."""
    used = definitions(lines).items() if "[" in text else ()
    wanted = (
        numbers for label, numbers in used if label in text.lower() and lines[numbers[0] - 1] not in text
    )
    return [lines[number - 1] for numbers in wanted for number in numbers]
