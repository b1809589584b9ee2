"""Split a session into units for promotion: blocks, each with its headings and lead-in."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from memory_guardian.analysis.outline import introduces
from memory_guardian.analysis.voices import is_foreign, quoted_headings
from memory_guardian.memory.note import Note
from memory_guardian.text.hidden import visible
from memory_guardian.text.markdown import Block, Heading


@dataclass(frozen=True)
class Unit:
    block: Block
    #: With credentials masked.
    text: str
    plain: str
    headings: tuple[str, ...]
    #: The line that introduces this unit's list, table or fence, and its text.
    lead_in: Block | None
    lead_text: str
    #: Written by the host, not by the agent: dreaming blocks, chat metadata, heartbeat replies.
    is_machine: bool
    has_secret: bool
    #: The headings of its log that are part of a quoted text.
    quoted_headings: Collection[Heading] = field(default=(), repr=False, compare=False)

    @property
    def is_foreign(self) -> bool:
        return is_foreign(self.block, self.text, self.lead_text, self.quoted_headings)

    @property
    def heading(self) -> str:
        """The nearest heading above it, or the empty string."""
        return "".join(self.headings[-1:])


def units_of(note: Note, boilerplate: str = "") -> list[Unit]:
    """Return a unit for each block, skipping repeats of an earlier block under the same headings."""
    units: dict[object, Unit] = {}
    quoted = quoted_headings(note)
    is_boilerplate = re.compile(boilerplate or "(?!)").match
    titles = cache(lambda headings: tuple(note.masked_lines[h.line - 1].strip(" \t#") for h in headings))
    for block, lead_in in _with_lead_ins(note):
        span = slice(block.line - 1, block.end_line)
        text, raw = "\n".join(note.masked_lines[span]).rstrip(), "\n".join(note.lines[span]).rstrip()
        is_comment = block.kind == "html" and raw.lstrip().startswith("<!--")
        is_machine = is_comment or block.line in note.managed_lines or bool(is_boilerplate(raw))
        headings, plain = titles(block.headings), " ".join(filter(None, note.plain_lines[span]))
        lead_text = "\n".join(note.masked_lines[lead_in.line - 1 : lead_in.end_line]) if lead_in else ""
        unit = Unit(
            block,
            text,
            plain,
            headings,
            lead_in,
            lead_text,
            is_machine,
            has_secret=text != visible(raw).rstrip(),
            quoted_headings=quoted,
        )
        units.setdefault((headings, lead_text, " ".join(raw.split())), unit)
    return list(units.values())


def _with_lead_ins(note: Note) -> Iterator[tuple[Block, Block | None]]:
    lead_in: Block | None = None
    previous: Block | None = None
    for block in note.structure.blocks:
        if previous is None or previous.headings != block.headings or block.kind == "paragraph":
            lead_in = None
        elif introduces(note, previous):
            lead_in = previous
        elif previous.kind != block.kind:
            lead_in = None
        previous = block
        yield block, lead_in


def recurrence(sessions: Iterable[Note]) -> Counter[str]:
    """Count the sessions that contain each line, ignoring digits."""
    counts: Counter[str] = Counter()
    for note in sessions:
        counts.update(set(without_digits("\n".join(note.plain_set)).split("\n")))
    return counts


def without_digits(text: str) -> str:
    """Return the text without digits, so that lines which differ only in numbers compare equal."""
    return text.encode().translate(None, b"0123456789").decode()
