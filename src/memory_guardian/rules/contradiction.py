"""Two long-term statements are alike but for a value or a negation.

"The API listens on port 8080" and "The API listens on port 9090" cannot both be current, and the agent will
act on whichever it reads. Statements under headings about different things, table rows, and runs of
look-alike lines pass. Guardian never merges or drops either statement.

Fix: remove the one that is out of date, or say when each applies.
"""

import re
from collections import Counter
from collections.abc import Iterator

from memory_guardian.analysis.repeats import find_repeats
from memory_guardian.analysis.similarity import Statement
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording
from memory_guardian.text.dates import find_date

# Under "Use when" and "Avoid when", opposite lines agree.
_GUIDANCE = re.compile(r"(?i)\b(?:when|avoid|anti|don'?t|not|bad|wrong|before|after|pros|cons)\b")


def find(memory: Memory) -> Iterator[Finding]:
    pairs = [
        pair for pair in memory.view(find_repeats).conflicts if pair[0].is_a_claim and pair[1].is_a_claim
    ]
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


def _are_about_different_things(one: Statement, other: Statement) -> bool:
    """A label, or a short line in a sibling section, takes its subject from its heading."""
    if any(_GUIDANCE.search(statement.block.heading) for statement in (one, other)):
        return True
    is_labelled = ":" in one.text[:30]
    if is_labelled and one.sentence:  # here the subject is the rest of the paragraph
        return True
    is_short = (
        one.size < 7
        and one.note is other.note
        and not any(map(find_date, (one.block.heading, other.block.heading)))
    )
    return one.block.headings[-2:] != other.block.headings[-2:] and (is_labelled or is_short)
