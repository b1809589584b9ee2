"""Detect and repair text that a tool garbled while writing it to a note."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory_guardian.text import frontmatter
from memory_guardian.text.markdown import without_code

#: An escaped line break before a list item, a heading, a table row or a bold label.
_ESCAPED_BREAK = re.compile(r"(?<!\\)\\n {0,8}(?:[-*] |#{1,6} |\d{1,3}\. |\| |\*\*)")
_QUOTED = re.compile(r"""(?<![\w\\])"(?:[^"\\]|\\.){0,5000}"|(?<!\w)'[^']{0,5000}'(?!\w)""")
_ESCAPES = {r"\r\n": "\n", r"\n": "\n", r"\"": '"'}
#: Also matches code spans and Windows paths, so that backslashes in them are left unchanged.
_ESCAPE = re.compile(r'`[^`]{0,200}?(?<!`)`(?!`)|\b[A-Za-z]:(?:\\(?!n\W)\w[\w.-]*)+|\\r\\n|\\n|\\"')

_NUMBERED = re.compile(r" {0,8}(\d{1,6})(?: ?[|→\t]|$)(.*)")
_NUMBER_AT_LINE_START = re.compile(r"\n {0,8}\d{1,6} ?[|→\t]")
_HEADING = re.compile(r" ?#{1,6} \S")
_FEWEST_NUMBERED = 3

#: Maps each Windows-1252 character that Latin-1 lacks to its byte.
_BYTES = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xA0)}
_LATER_BYTE = "[\x80-¿ŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]"
_MISREAD = re.compile(f"[Â-ô]{_LATER_BYTE}")
#: Sequences found in no real language: misdecoded punctuation, emoji, CJK or Cyrillic, or an accented capital
#: inside a word.
_SURELY_MISREAD = re.compile(
    f"[à-ô]{_LATER_BYTE}{{2}}|(?<=[a-z])[ÂÃÄÅ]{_LATER_BYTE}|(?:[Â-Ù]{_LATER_BYTE}){{2}}"
)
_ABOUT_ENCODING = re.compile(r"(?i)mojibake|garbl|encod|utf-?8|1252|corrupt|乱码")


@dataclass(frozen=True)
class Garble:
    """One kind of damage in a text."""

    cause: str
    #: The replacement for each damaged line, by line number.
    mended: Mapping[int, Sequence[str]]
    #: True if the whole text shows the damage. If only a few lines do, they may be intentional.
    is_certain: bool


def first_garble(lines: Sequence[str]) -> Garble | None:
    """Return the outermost layer of garbling, or None. Repairing it may reveal another."""
    text = "\n".join(lines)
    suspected = (
        ("\\n" in text, _escaped_breaks),
        (_NUMBER_AT_LINE_START.search(text), _line_numbers),
        (not text.isascii() and _MISREAD.search(text), _wrong_encoding),
        (text.startswith("---"), _second_frontmatter),
    )
    found = (find(lines) for is_possible, find in suspected if is_possible)
    return next((garble for garble in found if garble and garble.mended), None)


def ungarbled(lines: Sequence[str], most_layers: int = 4) -> Sequence[str]:
    """Return the lines with all garbling repaired, certain or not. For comparison only, never for writing."""
    garble = first_garble(lines) if most_layers else None
    if garble is None:
        return lines
    mended = [new for number, line in enumerate(lines, 1) for new in garble.mended.get(number, [line])]
    return ungarbled(mended, most_layers - 1)


def _escaped_breaks(lines: Sequence[str]) -> Garble:
    """Find escaped line breaks that should be real ones. Code, tables and quoted strings are skipped."""
    mended = {
        number: _ESCAPE.sub(lambda found: _ESCAPES.get(found[0], found[0]), line)
        .removesuffix("\n")
        .split("\n")
        for number, (line, prose) in enumerate(zip(lines, without_code(lines), strict=True), 1)
        if "\\n" in prose and not line.lstrip().startswith(("|", "{", "<"))
        if len(_ESCAPED_BREAK.findall(_QUOTED.sub("", prose))) >= 2
    }
    sound = [line for number, line in enumerate(lines, 1) if number not in mended and line.strip()]
    is_whole_body = all(map(_HEADING.match, sound[frontmatter.extent(sound) :]))
    return Garble(r"has a literal \n where a line should break", mended, is_whole_body)


def _line_numbers(lines: Sequence[str]) -> Garble:
    """Find line numbers that a file viewer added and that were saved with the text.

    A table may also have consecutive numbers, but it has no headings and is not the whole note.
    """
    runs: list[dict[int, str]] = []
    expected = (0, 0)
    for number, line in enumerate(lines, 1):
        if numbered := _NUMBERED.match(line):
            if (number, int(numbered[1])) != expected:
                runs.append({})
            runs[-1][number] = numbered[2]
            expected = (number + 1, int(numbered[1]) + 1)
    runs = [run for run in runs if len(run) >= _FEWEST_NUMBERED and any(map(_HEADING.match, run.values()))]
    is_whole = len(runs) == 1 and len(runs[0]) == sum(bool(line.strip()) for line in lines)
    prose = without_code(lines) if runs and not is_whole else lines
    mended: dict[int, list[str]] = {}
    for run in (run for run in runs if prose[min(run) - 1].strip()):
        gap = " " if all(rest.startswith(" ") for rest in run.values() if rest) else ""
        mended |= {number: [rest.removeprefix(gap)] for number, rest in run.items()}
    return Garble("has a file viewer's line numbers saved in its text", mended, is_whole)


def _wrong_encoding(lines: Sequence[str]) -> Garble:
    """Find UTF-8 that was decoded as Windows-1252. Code and lines about encodings count as examples."""
    prose = {number: line for number, line in enumerate(without_code(lines), 1) if not line.isascii()}
    reread = {number: line for number in prose if (line := _reread(lines[number - 1]))}
    signs = {
        number: len(_SURELY_MISREAD.findall(prose[number]))
        for number in reread
        if not _ABOUT_ENCODING.search(lines[number - 1])
    }
    is_whole = len(reread) == len(prose) and sum(signs.values()) >= 2
    mended = {number: [reread[number]] for number in signs if is_whole or signs[number]}
    return Garble("was read in the wrong encoding and then saved", mended, is_whole)


def _reread(line: str) -> str:
    """Encode the line as Windows-1252 and decode it as UTF-8. Return "" if that fails."""
    try:
        return line.translate(_BYTES).encode("latin-1").decode()
    except UnicodeError:
        return ""


def _second_frontmatter(lines: Sequence[str]) -> Garble | None:
    """Find a second frontmatter block, and propose merging its fields into the first.

    A field that the first block already has with another value becomes a comment.
    """
    end = frontmatter.extent(lines)
    start = next((index for index in range(end, len(lines)) if lines[index].strip()), end)
    size = frontmatter.extent(lines[start:]) if end else 0
    second = frontmatter.parse(lines[start:]) if size and lines[start + 1].strip() else None
    if not second or second.error or not second.fields or any(" " in key for key in second.fields):
        return None
    if not all(line.strip() for line in lines[start : start + size]):
        return None  # paragraphs between two horizontal rules, as in a log of entries
    first = list(frontmatter.fields_of(lines[1 : end - 1]))
    taken = {field[0].partition(":")[0] for field in first}
    joining = [
        f"# {line}" if field[0].partition(":")[0] in taken else line
        for field in frontmatter.fields_of(lines[start + 1 : start + size - 1])
        if field not in first
        for line in field
    ]
    mended = {number: list[str]() for number in range(end + 1, start + size + 1)}
    # Without a field in common, the second block may be text between two horizontal rules.
    is_certain = not second.fields.keys().isdisjoint(frontmatter.parse(lines).fields)
    return Garble("has a second block of frontmatter", mended | {end: [*joining, lines[end - 1]]}, is_certain)
