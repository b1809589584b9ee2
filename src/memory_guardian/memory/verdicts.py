"""What an audit has found to be no longer true."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import lru_cache

from memory_guardian.memory.note import Note
from memory_guardian.text.decoding import utf8
from memory_guardian.text.markdown import Block


class VerdictKind(StrEnum):
    OUTDATED = auto()
    DONE = auto()
    #: Two statements disagree, and nothing shows which one holds.
    CONFLICT = auto()


@dataclass(frozen=True)
class Untrue:
    """Words in a statement that are no longer true, with the evidence. Both are verified quotations."""

    path: str
    #: The statement's `statement_digest`, which finds it again if it moves within its note.
    digest: str
    kind: VerdictKind
    words: str
    quote: str
    #: The evidence's note, or "git", and its date.
    source: str
    day: str
    #: Why a person must confirm it, or the empty string.
    waits_because: str = ""
    #: False where Guardian cannot strike the words. The verdict then stays open until someone edits them.
    is_markable: bool = True

    def block_in(self, note: Note) -> Block | None:
        """The statement, if the note still has it unchanged."""
        return next((b for b in note.structure.statements if statement_digest(note, b) == self.digest), None)

    @property
    def copies_above(self) -> int:
        """How many statements above this one have the same text under the same headings."""
        return int(self.digest.partition("-")[2] or 0)


def statement_digest(note: Note, block: Block) -> str:
    """Return an id for a statement that does not depend on its line number.

    It is a hash of the path, headings and text, then the number of identical statements above it.
    """
    return _digests(note)[block]


@lru_cache(maxsize=32)
def _digests(note: Note) -> dict[Block, str]:
    digests, seen = {}, Counter[str]()
    for block in note.structure.statements:
        titles = (heading.title for heading in block.headings)
        text = " ".join([note.path, *titles, *note.text_of(block.line, block.end_line).split()])
        digest = hashlib.sha256(utf8(text)).hexdigest()[:20]
        digests[block] = f"{digest}-{seen[digest]}"
        seen[digest] += 1
    return digests
