"""Two long-term statements are alike but for a value or a negation.

"The API listens on port 8080" and "The API listens on port 9090" cannot both be current, and the agent will
act on whichever it reads. Statements under headings about different things, table rows, and runs of
look-alike lines pass. Guardian never merges or drops either statement.

Fix: remove the one that is out of date, or say when each applies.
"""

import re
from collections import Counter
from collections.abc import Iterator

from memory_guardian.model import wording
from memory_guardian.model.findings import Finding, Location, Severity
from memory_guardian.model.memory import Memory
from memory_guardian.model.repeats import find_repeats, is_pointer
from memory_guardian.model.similarity import Statement

# A record of one event or measurement: many can be true at once.
_RECORD = re.compile(
    r"\d{4}-\d\d-\d\d|#\d|\d%|^\W{0,4}[\w /-]{1,30}\W{0,3}:\W{0,4}\S{1,40}$"
    r"|(?i:\b(?:session|pr|issue|step|phase|round|run|version|adr|commit|example|bad|good|wrong|correct)\b\W{0,3}(?:\d|:))"
)


def find(memory: Memory) -> Iterator[Finding]:
    pairs = [pair for pair in memory.view(find_repeats).conflicts if all(map(_is_a_claim, pair))]
    partners = Counter((statement.note.path, statement.block.line) for pair in pairs for statement in pair)
    for one, other in pairs:
        is_a_run = any(partners[statement.note.path, statement.block.line] > 2 for statement in (one, other))
        if not is_a_run and not _are_about_different_things(one, other):
            yield Finding(
                "contradiction",
                Severity.WARNING,
                other.note.path,
                f'"{other.excerpt}", but {wording.place(one.note.path, one.block.line)} says "{one.excerpt}"',
                "Remove the one that is out of date, or say when each applies.",
                other.block.line,
                other.block.end_line,
                (Location(one.note.path, one.block.line, one.block.end_line),),
                identity=" / ".join(sorted((one.plain, other.plain))),
            )


def _is_a_claim(statement: Statement) -> bool:
    text = statement.text
    is_task = text.startswith(("[ ]", "[x]", "[X]"))
    return (
        statement.block.kind != "row"
        and not is_task
        and not is_pointer(statement)
        and not _RECORD.search(text)
    )


def _are_about_different_things(one: Statement, other: Statement) -> bool:
    """In sibling sections of one note, a short line takes its subject from its heading."""
    is_short = one.plain.count(" ") < 4 or ":" in one.text[:30]
    return is_short and one.block.heading != other.block.heading
