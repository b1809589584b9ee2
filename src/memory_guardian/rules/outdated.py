"""`guardian audit` has found a statement that may no longer be true, and needs you to confirm that.

An audit marks ordinary facts by itself. It leaves a conflict, a standing rule, a permission, anything in an
instruction file and a statement that is newer than its evidence for you to confirm. The finding goes away
when you answer, or when the statement changes.

Fix: run `guardian audit` in a terminal, and confirm or dismiss it.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity, guardian
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording


def find(memory: Memory) -> Iterator[Finding]:
    for note, untrue in memory.open_verdicts():
        if untrue.waits_because and (block := untrue.block_in(note)):
            words, quote = (
                wording.shorten(text, 80).replace('"', "'") for text in (untrue.words, untrue.quote)
            )
            yield Finding(
                "outdated",
                Severity.WARNING,
                note.path,
                f'says "{words}", but {untrue.source} says "{quote}"',
                f"{'Confirm' if untrue.is_markable else 'Correct it by hand,'} or dismiss it in a terminal",
                block.line,
                block.end_line,
                identity=untrue.digest,
                remedy=guardian("audit"),
            )
