"""What an audit has found to be no longer true."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum, auto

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


def statement_digest(note: Note, block: Block) -> str:
    """Return a hash of a statement's path and text, which does not depend on its position in the note."""
    text = " ".join([note.path, *note.text_of(block.line, block.end_line).split()])
    return hashlib.sha256(utf8(text)).hexdigest()[:20]
