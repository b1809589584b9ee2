"""Text that a tool mangled on its way into a note, and the same text made whole again."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from memory_guardian.text import frontmatter

_CODE_SPAN = re.compile(r"`[^`]{1,2000}`")
_FENCE = re.compile(r"\s{0,8}(`{3,}|~{3,})[^`]*$")
#: An escaped line break before what would start a line of Markdown.
_ESCAPED_BREAK = re.compile(r"(?<!\\)\\n(?=(?:\\r)?\\n| {0,8}(?:[-*] |#{1,6} |\d{1,3}\. |\| |\*\*))")
_QUOTED = re.compile(r"""(?<![\w\\])"(?:[^"\\]|\\.){0,5000}"|(?<!\w)'[^']{0,5000}'(?!\w)""")
_ESCAPES = {r"\r\n": "\n", r"\n": "\n", r"\"": '"'}
_ESCAPE = re.compile(r'`[^`]{0,200}?(?<!`)`(?!`)|\\r\\n|\\n|\\"')
_NUMBERED = re.compile(r" {0,8}(\d{1,6})(?: ?[|→\t]|$)(.*)")
_NUMBER_AT_LINE_START = re.compile(r"\n {0,8}\d{1,6} ?[|→\t]")
_MARKDOWN_START = re.compile(r" ?(?:#{1,6} \S|[-*] \S|---$)")
#: The first two characters of a UTF-8 sequence, as Windows-1252 shows them.
_MISREAD = re.compile("[Â-ô][\x80-¿ŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]")
_ABOUT_ENCODING = re.compile(r"(?i)mojibake|garbl|encod|utf-?8|1252|corrupt|乱码")
_FEWEST_NUMBERED = 3
_YEARS = range(1900, 2100)


@dataclass(frozen=True)
class Garble:
    """One kind of damage in a text."""

    cause: str
    #: What should stand in place of each damaged line, by its number.
    mended: Mapping[int, Sequence[str]]


def first_garble(lines: Sequence[str]) -> Garble | None:
    """The outermost damage. Mending it may bring another to light."""
    text = "\n".join(lines)
    kinds: tuple[tuple[str, object, Callable[[Sequence[str]], dict[int, list[str]]]], ...] = (
        (r"has a literal \n where a line should break", "\\n" in text, _unescaped),
        ("has a reader's line numbers before its lines", _NUMBER_AT_LINE_START.search(text), _unnumbered),
        ("was read in the wrong encoding, and saved", not text.isascii() and _MISREAD.search(text), _reread),
        ("has a second block of frontmatter", text.startswith("---"), _one_frontmatter),
    )
    found = (Garble(cause, mend(lines)) for cause, is_possible, mend in kinds if is_possible)
    return next((garble for garble in found if garble.mended), None)


def ungarbled(lines: Sequence[str], most_layers: int = 4) -> Sequence[str]:
    """The lines with every kind of damage mended."""
    garble = first_garble(lines) if most_layers else None
    if garble is None:
        return lines
    mended = [new for number, line in enumerate(lines, 1) for new in garble.mended.get(number, [line])]
    return ungarbled(mended, most_layers - 1)


def _outside_fences(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Garbled Markdown does not parse as it was meant to, so only fences are trusted to mark samples."""
    opening = ""
    for number, line in enumerate(lines, 1):
        fence = _FENCE.match(line) if "``" in line or "~~" in line else None
        if fence and (not opening or fence[1].startswith(opening)):
            opening = "" if opening else fence[1]
        elif not opening:
            yield number, line


def _unescaped(lines: Sequence[str]) -> dict[int, list[str]]:
    """Escapes in a code span or a quoted string are meant."""
    return {
        number: _ESCAPE.sub(lambda found: _ESCAPES.get(found[0], found[0]), line)
        .removesuffix("\n")
        .split("\n")
        for number, line in _outside_fences(lines)
        if "\\n" in line
        and not line.startswith(("    ", "\t", "|", "{"))
        and not line.lstrip().startswith("<")
        if len(_ESCAPED_BREAK.findall(_QUOTED.sub("", _CODE_SPAN.sub("", line)))) >= 2
    }


def _unnumbered(lines: Sequence[str]) -> dict[int, list[str]]:
    """Runs of lines that count upward, with Markdown of their own behind the numbers. A table has none."""
    runs: list[tuple[int, dict[int, str]]] = []
    expected = (0, 0)
    for number, line in _outside_fences(lines):
        if numbered := _NUMBERED.match(line):
            if (number, int(numbered[1])) != expected:
                runs.append((int(numbered[1]), {}))
            runs[-1][1][number] = numbered[2]
            expected = (number + 1, int(numbered[1]) + 1)
    mended: dict[int, list[str]] = {}
    for first, run in runs:
        has_paragraphs = first == 1 and any(run.values()) and not all(map(str.strip, run.values()))
        is_markdown = has_paragraphs or any(map(_MARKDOWN_START.match, run.values()))
        if len(run) >= _FEWEST_NUMBERED and is_markdown and first not in _YEARS:
            gap = " " if all(rest.startswith(" ") for rest in run.values() if rest) else ""
            mended |= {number: [rest.removeprefix(gap)] for number, rest in run.items()}
    return mended


def _reread(lines: Sequence[str]) -> dict[int, list[str]]:
    """A line that talks about encodings, or has its mojibake in a code span, shows an example."""
    suspects = {
        number: line
        for number, line in _outside_fences(lines)
        if _MISREAD.search(line)
        and _MISREAD.search(_CODE_SPAN.sub("", line))
        and not _ABOUT_ENCODING.search(line)
    }
    if not suspects:
        return {}
    import ftfy

    settings = ftfy.TextFixerConfig(fix_c1_controls=False, replace_lossy_sequences=False)
    mended = {number: ftfy.fix_encoding(line, settings) for number, line in suspects.items()}
    return {number: [line] for number, line in mended.items() if line != suspects[number]}


def _one_frontmatter(lines: Sequence[str]) -> dict[int, list[str]]:
    """The second block's fields join the first.

    One that the first has with another value becomes a comment.
    """
    end = frontmatter.extent(lines)
    start = next((index for index in range(end, len(lines)) if lines[index].strip()), end)
    size = frontmatter.extent(lines[start:]) if end else 0
    second = frontmatter.parse(lines[start:]) if size and lines[start + 1].strip() else None
    if not second or second.error or not second.fields or any(" " in key for key in second.fields):
        return {}
    first = list(_fields(lines[1 : end - 1]))
    taken = {field[0].partition(":")[0] for field in first}
    joining = [
        f"# {line}" if field[0].partition(":")[0] in taken else line
        for field in _fields(lines[start + 1 : start + size - 1])
        if field not in first
        for line in field
    ]
    return {number: [] for number in range(end + 1, start + size + 1)} | {end: [*joining, lines[end - 1]]}


def _fields(lines: Sequence[str]) -> Iterator[Sequence[str]]:
    """The lines of each top-level field."""
    starts = [index for index, line in enumerate(lines) if not index or line[:1] not in ("", " ", "\t", "-")]
    return (lines[start:stop] for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False))
