"""Marks that Guardian and git leave in a note: silenced findings, promoted entries and conflicts."""

import re
from collections.abc import Container, Iterator, Sequence
from datetime import date

from memory_guardian.text.markdown import Structure, replace_outside_code, without_code

#: Ends a promoted fact: its log, its date unless the log's name holds it, and any remark.
SOURCE = re.compile(
    r" ?\(from (?=[^\n;]{0,160}?\d{4}-\d\d-\d\d)([^\n;]{1,160}?\.(?i:md))"
    r"(?:, (\d{4}-\d\d-\d\d))?(?:; [^\n()]{1,160})?\)"
)
SUPERSEDED = re.compile(r" \(superseded on [\d-]{10}\)")

#: Ends a line that `audit` has struck words in: the kind of verdict, its date, the evidence and its source.
OUTDATED = re.compile(r' \((outdated|done) (\d{4}-\d\d-\d\d): ("[^\n]*", [^\n"]{1,200})\)')
# Format 1 put each promoted entry between these two lines.
PROMOTED_END = "<!-- guardian:end -->"
#: Opens a note that was split off another, and links back to it.
PART_OF = re.compile(r"Part of \[[^\]\n]*\]\(([^)\n]+)\)\.")

#: Opens the line that stays where text was moved out. It links to the note that has the text now.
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
    """The rule ids that comments turn off, by line number. Line 0 is the whole file, and `*` is every rule.

    A comment in code is an example. One for the whole file counts only as a block of its own.
    """
    result: dict[int, set[str]] = {}
    blocks = {block.line: block for block in structure.blocks}
    own_blocks = {n for block in structure.blocks if block.kind == "html" for n in block.numbers}
    for number, line in enumerate(without_code(lines) if any(map(_IGNORE.search, lines)) else (), 1):
        for match in _IGNORE.finditer(line):
            is_alone = not lines[number - 1][: match.start()].strip() and line.rstrip().endswith("-->")
            if match[1]:
                covered = range(1 if is_alone and number in own_blocks else 0)
            elif is_alone:  # it speaks of what follows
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
    """Lines that are copied into a note, with backticks around each comment that would act on that note."""
    return replace_outside_code(_ACTS_ON_A_NOTE, lambda comment: f"`{comment[0]}`", lines)


def source_mark(log: str, day: str, remark: str = "") -> str:
    """What follows a promoted fact on its line."""
    name = " ".join(log.replace(";", ",").split())[-160:]
    return f"(from {name}{'' if day in name else f', {day}'}{remark and f'; {remark}'})"


def without_sources(text: str) -> str:
    """The text as it was before it was promoted or restored, so that it compares equal to its origin."""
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
    """The first and last line of each unresolved merge. One that opens in a fence is an example."""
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
