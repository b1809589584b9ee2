"""What an audit has found to be no longer true."""

from dataclasses import dataclass
from enum import StrEnum, auto

from memory_guardian.memory.note import Note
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
    #: The statement's entry in `Note.statement_digests`, which finds it again if it moves within its note.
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
        return next((b for b in note.structure.statements if note.statement_digests[b] == self.digest), None)

    @property
    def copies_above(self) -> int:
        """How many statements above this one have the same text under the same headings."""
        return int(self.digest.partition("-")[2] or 0)
