"""Marks that Guardian and git leave in a note: silenced findings, promoted entries and conflicts."""

import re
from collections.abc import Container, Iterator, Sequence
from datetime import date

from memory_guardian.text.markdown import Structure, replace_outside_code, without_code

#: The suffix of a promoted fact: its log, its date (unless that is in the log's name) and any remark.
SOURCE = re.compile(
    r" ?\(from (?=[^\n;]{0,160}?\d{4}-\d\d-\d\d)([^\n;]{1,160}?\.(?i:md))"
    r"(?:, (\d{4}-\d\d-\d\d))?(?:; [^\n()]{1,160})?\)"
)
SUPERSEDED = re.compile(r" \(superseded on [\d-]{10}\)")

#: The suffix of a line in which `audit` struck out words: verdict, date, evidence and the evidence's source.
OUTDATED = re.compile(r' \((outdated|done) (\d{4}-\d\d-\d\d): ("[^\n]*?", [^\n"]{1,200}?)\)(?![^\s|])')
# Format 1 put each promoted entry between these two lines.
PROMOTED_END = "<!-- guardian:end -->"
#: The first line of a note that was split off from another. It links back to the original.
PART_OF = re.compile(r"Part of \[[^\]\n]*\]\(([^)\n]+)\)\.")

#: The start of the line left behind when text is moved out. It links to the note that now has the text.
POINTER = re.compile(r"- More in \[[^\]\n]*\]\(([^)\n]+)\): ")
KEEP = "<!-- guardian-keep -->"
KEEP_COMMENT = re.compile(r"<!-- ?guardian[-: ]{1,2}keep ?-->")
_RESTORED = re.compile(r"(?m)^\*Restored: [\w ,]{1,40}, lost on [\d-]{10}\.\*$")
CONFLICT = re.compile(r"(?:<{7}|>{7})(?: |$)|={7}$")

_IGNORE = re.compile(
    r"<!-- ?guardian[-: ]{1,2}(?:ignore|allow|disable)(-file)?\b:?([\w ,-]{0,200}?) ?(?:-->|\()"
)

_ACTS_ON_A_NOTE = re.compile(r"<!-- ?(?:guardian[-: ]{1,2}\w+-file|openclaw[-:])[^>`]{0,300}(?:>|$)")


def ignore_comment(rule: str) -> str:
    return f"<!-- guardian-ignore: {rule} -->"


def silenced(lines: Sequence[str], structure: Structure) -> dict[int, set[str]]:
    """Return the rule ids that comments turn off, by line number.

    Line 0 means the whole file, and `*` means every rule. Comments inside code are ignored. A whole-file
    comment counts only if it is a block of its own.
    """
    result: dict[int, set[str]] = {}
    blocks = {block.line: block for block in structure.blocks}
    own_blocks = {n for block in structure.blocks if block.kind == "html" for n in block.numbers}
    for number, line in enumerate(without_code(lines) if any(map(_IGNORE.search, lines)) else (), 1):
        for match in _IGNORE.finditer(line):
            is_alone = not lines[number - 1][: match.start()].strip() and line.rstrip().endswith("-->")
            if match[1]:
                covered = range(1 if is_alone and number in own_blocks else 0)
            elif is_alone:  # a comment on its own line applies to the next block
                following = number + 1 if lines[number : number + 1] != [""] else number + 2
                covered = range(
                    number, (blocks[following].end_line if following in blocks else following) + 1
                )
            else:
                covered = range(number, number + 1)
            for covered_line in covered:
                result.setdefault(covered_line, set()).update(match[2].replace(",", " ").split() or "*")
    return result


def inert(lines: Sequence[str]) -> list[str]:
    """Put backticks around directive comments, so that they do not affect the note they are copied to."""
    return replace_outside_code(_ACTS_ON_A_NOTE, lambda comment: f"`{comment[0]}`", lines)


def source_mark(log: str, day: str, remark: str = "") -> str:
    """Return the "(from LOG, DATE)" suffix for a promoted fact."""
    name = " ".join(log.replace(";", ",").split())[-160:]
    return f"(from {name}{'' if day in name else f', {day}'}{remark and f'; {remark}'})"


def without_sources(text: str) -> str:
    """Remove the marks that `promote` and `recover` add, so that the text compares equal to its original."""
    text = _RESTORED.sub("", text) if "*Restored: " in text else text
    return SOURCE.sub("", text) if "(from " in text else text


def entries_of_format_1(lines: Sequence[str]) -> Iterator[range]:
    """The lines of each entry that release 0.1 promoted."""
    start = 0
    for number, line in enumerate(lines, 1):
        if line.startswith("<!-- guardian:promoted "):
            start = number
        elif start and line.startswith(PROMOTED_END):
            yield range(start, number + 1)
            start = 0


def conflicts(lines: Sequence[str], in_code: Container[int]) -> Iterator[tuple[int, int]]:
    """Yield the first and last line of each merge conflict, except those that start in a code block."""
    opened = 0
    for number, line in enumerate(lines, 1):
        if not CONFLICT.match(line) or line[0] == "=" or (number in in_code and not opened):
            continue
        if line[0] == "<":
            if opened:
                yield opened, opened
            opened = number
        elif opened or line[7:].strip():
            yield opened or number, number
            opened = 0
    if opened:
        yield opened, opened


def restored_mark(what: str, day: date) -> str:
    """The line above text that `recover` has brought back."""
    return f"*Restored: {what}, lost on {day}.*"


def is_restored_mark(line: str) -> bool:
    return bool(_RESTORED.match(line))
