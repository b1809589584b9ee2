"""A statement that `guardian forget` removed has been written again.

The agent may have found it in a transcript, or in its host's own index. A rewording counts if it has most of
the statement's words, with the same numbers and the same negation.

Fix: run the `guardian forget` command in the finding. If the statement should stay this time, end its line
with `<!-- guardian-ignore: forgotten -->`.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity, guardian
from memory_guardian.memory.forgotten import digest_of
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.markdown import Block
from memory_guardian.text.secrets import MASK

_MOST_WORDS = 6


def find(memory: Memory) -> Iterator[Finding]:
    forgotten = memory.forgotten
    for note in memory.examined_documents if forgotten else ():
        for block in note.structure.statements:
            lines = [plain for number in block.numbers if (plain := note.plain_lines[number - 1])]
            sketch = forgotten.resembled_by(" ".join(lines))
            if sketch or any(digest_of(plain) in forgotten.digests for plain in lines):
                yield Finding(
                    "forgotten",
                    Severity.WARNING,
                    note.path,
                    "a statement that was forgotten is back",
                    "Forget it again",
                    block.line,
                    block.end_line,
                    identity="-",
                    remedy=guardian("forget", _query_for(note, block)),
                )


def _query_for(note: Note, block: Block) -> str:
    """Return a `forget` query for the statement: its first significant words, without any credential."""
    text = " ".join(note.masked_lines[block.line - 1 : block.end_line]).replace(MASK, " ")
    return " ".join([word for word in words.plain(text).split() if words.stem(word)][:_MOST_WORDS])
