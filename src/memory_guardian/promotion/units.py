"""Cut a session into the units that are offered for promotion, each with what it needs to be understood."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from memory_guardian.analysis.outline import introduces
from memory_guardian.memory.note import Note
from memory_guardian.text.markdown import Block


@dataclass(frozen=True)
class Unit:
    block: Block
    #: With credentials masked.
    text: str
    plain: str
    headings: tuple[str, ...]
    #: The line that introduces this unit's list, table or fence.
    lead_in: Block | None
    #: Written by the host, not by the agent: dreaming blocks, chat metadata, heartbeat replies.
    is_machine: bool
    has_secret: bool


def units_of(note: Note, boilerplate: str = "") -> list[Unit]:
    """Every block, except one that only repeats an earlier one under the same headings."""
    units: list[Unit] = []
    seen: set[object] = set()
    lead_in: Block | None = None
    previous: Block | None = None
    for block in note.structure.blocks:
        span = slice(block.line - 1, block.end_line)
        text, raw = "\n".join(note.masked_lines[span]).rstrip(), note.text_of(block.line, block.end_line)
        if previous is None or previous.headings != block.headings or block.kind == "paragraph":
            lead_in = None
        elif introduces(note, previous):
            lead_in = previous
        elif previous.kind != block.kind:
            lead_in = None
        previous = block
        is_comment = block.kind == "html" and raw.lstrip().startswith("<!--")
        is_machine = (
            is_comment or block.line in note.managed_lines or bool(boilerplate and re.match(boilerplate, raw))
        )
        headings = tuple(note.masked_lines[heading.line - 1].strip(" \t#") for heading in block.headings)
        identity = (headings, lead_in and note.lines[lead_in.line - 1], " ".join(raw.split()))
        if identity not in seen:
            seen.add(identity)
            plain = " ".join(filter(None, note.plain_lines[span]))
            units.append(Unit(block, text, plain, headings, lead_in, is_machine, text != raw.rstrip()))
    return units


def recurrence(sessions: Iterable[Note]) -> Counter[str]:
    """In how many logs each line stands, once its digits are taken out."""
    counts: Counter[str] = Counter()
    for note in sessions:
        counts.update(set(without_digits("\n".join(note.plain_set)).split("\n")))
    return counts


def without_digits(text: str) -> str:
    return text.encode().translate(None, b"0123456789").decode()
