"""Two long-term statements are the same except for a value or a negation.

"The API listens on port 8080" and "The API listens on port 9090" cannot both be current, and the agent will
act on whichever it reads. The same goes for one setting with two values, as "Default editor: vim" and
"Default editor: nano", or as two rows of one table. Statements under headings about different things, two
dated records, and runs of similar lines are not reported.

The level is only `note`: wording alone cannot tell a conflict from a paraphrase, or from a plan and its
outcome.

Fix: by hand. Remove the statement that is out of date, or say when each applies.
"""

import re
from collections import Counter
from collections.abc import Iterator

from memory_guardian.analysis.outline import is_dated_record
from memory_guardian.analysis.repeats import find_repeats
from memory_guardian.analysis.similarity import Statement
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording
from memory_guardian.text.dates import find_date

# Under "Use when" and "Avoid when", opposite lines agree.
_GUIDANCE = re.compile(r"(?i)\b(?:when|avoid|anti|don'?t|not|bad|wrong|before|after|pros|cons)\b")
COSTLY = (find_repeats,)


def find(memory: Memory) -> Iterator[Finding]:
    repeats = memory.view(find_repeats)
    pairs = [pair for pair in repeats.conflicts if pair[0].is_a_claim and pair[1].is_a_claim]
    partners = Counter(_place(statement) for pair in pairs for statement in pair)
    alike = [
        (one, other)
        for one, other in pairs
        if max(partners[_place(one)], partners[_place(other)]) <= 2
        and not _are_about_different_things(one, other)
    ]
    found = {(_place(one), _place(other)): (one, other) for one, other in (*alike, *repeats.two_values)}
    for one, other in found.values():
        yield Finding(
            "contradiction",
            Severity.NOTE,
            other.note.path,
            f'"{other.excerpt}", but {wording.place(one.note.path, one.block.line)} says "{one.excerpt}"',
            "Remove the statement that is out of date, or say when each applies.",
            other.block.line,
            other.block.end_line,
            (Location(one.note.path, one.block.line, one.block.end_line),),
            identity=" / ".join(sorted((one.plain, other.plain))),
        )


def _place(statement: Statement) -> tuple[str, int]:
    return statement.note.path, statement.block.line


def _are_about_different_things(one: Statement, other: Statement) -> bool:
    """Return whether two similar statements have different subjects, and so do not conflict.

    A "label: value" line, or a short line in a sibling section, takes its subject from its heading.
    """
    if one.note is not other.note and is_dated_record(one.note) and is_dated_record(other.note):
        return True
    if any(_GUIDANCE.search(statement.block.heading) for statement in (one, other)):
        return True
    is_labelled = ":" in one.text[:30]
    if is_labelled and one.text.partition(":")[0] != other.text.partition(":")[0]:
        return True
    if is_labelled and one.sentence:  # here the subject is the rest of the paragraph
        return True
    is_short = (
        one.size < 7
        and one.note.family == other.note.family
        and not any(map(find_date, (one.block.heading, other.block.heading)))
    )
    return one.block.headings[-2:] != other.block.headings[-2:] and (is_labelled or is_short)
