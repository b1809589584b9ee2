"""Marks that Guardian and git leave in a note: silenced findings, promoted entries and conflicts."""

import re
from collections.abc import Container, Iterator, Sequence
from datetime import date

from memory_guardian.text.markdown import Block

#: Ends a promoted fact: its log, its date unless the log's name holds it, and any remark.
SOURCE = re.compile(
    r" ?\(from (?=[^\n;]{0,160}?\d{4}-\d\d-\d\d)([^\n;]{1,160}?\.(?i:md))"
    r"(?:, (\d{4}-\d\d-\d\d))?(?:; [^\n()]{1,160})?\)"
)
SUPERSEDED = re.compile(r" \(superseded on [\d-]{10}\)")
# Format 1 put each promoted entry between these two lines.
PROMOTED_END = "<!-- guardian:end -->"
#: Opens a note that was split off another, and links back to it.
PART_OF = re.compile(r"Part of \[[^\]\n]*\]\(([^)\n]+)\)\.")
_RESTORED = re.compile(r"(?m)^\*Restored: [\w ,]{1,40}, lost on [\d-]{10}\.\*$")
CONFLICT = re.compile(r"(?:<{7}|>{7})(?: |$)|={7}$")

_IGNORE = re.compile(
    r"<!-- ?guardian[-: ]{1,2}(?:ignore|allow|disable)(-file)?\b:?([\w ,-]{0,200}?) ?(?:-->|\()"
)


def ignore_comment(rule: str) -> str:
    return f"<!-- guardian-ignore: {rule} -->"


def silenced(lines: Sequence[str], blocks: Sequence[Block]) -> dict[int, set[str]]:
    """Rule ids by line number. Line 0 is the whole file, and `*` is every rule."""
    result: dict[int, set[str]] = {}
    ends = {block.line: block.end_line for block in blocks}
    for number, line in enumerate(lines, 1):
        if "guardian" not in line:
            continue
        indent, ends_in_comment = len(line) - len(line.lstrip()), line.rstrip().endswith("-->")
        for match in _IGNORE.finditer(line):
            if line.endswith("`", 0, match.start()):
                continue
            covered = range(number, number + 1)
            if match[1]:
                covered = range(1)
            elif match.start() == indent and ends_in_comment:
                # Alone on its line, the comment speaks of what follows.
                following = number + 1 if lines[number : number + 1] != [""] else number + 2
                covered = range(number, ends.get(following, following) + 1)
            for covered_line in covered:
                result.setdefault(covered_line, set()).update(match[2].replace(",", " ").split() or "*")
    return result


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
