"""Find the lines of memory that are about the same things as a statement, ranked by BM25."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

from memory_guardian.analysis.voices import is_foreign, quoted_headings
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.dates import date_of_path, find_date
from memory_guardian.text.markdown import LIST_ITEM, Block, Heading
from memory_guardian.text.wording import without_list_mark

#: Words with which a log says that something has changed or ended.
SAYS_IT_CHANGED = re.compile(
    r"(?i)\b(?:no longer|not any ?more|now|instead|delet|remov|replac|renam|deprecat|retir|disabl|dropp"
    r"|cancel|revert|switch|moved|migrat|chang|abandon|declin|paus|stopp|suspend|kill|supersed|done|complet"
    r"|finish|resolv|fixed|shipped|configured|enabled|correct)|\[x\]|✅|已|改为|不再|取消"
)
_RAREST_TERMS, _MOST_HOLDERS, _MOST_RANKED = 10, 600, 40
_USUAL_TERMS = 12
#: The weight of a term in a heading, and the score multiplier for a line that reports a change.
_HEADING_WEIGHT, _CHANGE_GAIN = 0.5, 1.3


class Excerpt(NamedTuple):
    note: Note
    block: Block


class Match(NamedTuple):
    passage: Excerpt
    score: float


class EvidenceIndex:
    """An index of the lines that can be evidence. Get it with `memory.view(EvidenceIndex)`."""

    def __init__(self, memory: Memory) -> None:
        self._boilerplate = re.compile(memory.layout.boilerplate or "(?!)")
        self._lines: list[tuple[Note, int, frozenset[str], frozenset[str]]] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._blocks: dict[Note, tuple[dict[int, Block], set[Heading]]] = {}
        notes = [note for note in memory.documents.values() if note.role is not Role.GENERATED]
        seen: set[str] = set()
        # Index only the newest copy of a repeated line.
        for note in sorted(notes, key=lambda note: date_of_path(note.path) or date.max, reverse=True):
            heading = frozenset[str]()
            for number, (line, plain) in enumerate(zip(note.lines, note.plain_lines, strict=False), 1):
                if line.startswith("#"):
                    heading = words.terms(plain)
                elif plain and plain not in seen:
                    seen.add(plain)
                    for term in (terms := words.terms(plain)):
                        self._holders[term].append(len(self._lines))
                    self._lines.append((note, number, terms, heading))

    def matches(self, text: str, heading: str = "") -> Iterator[Match]:
        """The passages most like a statement with this text and heading, the best first."""
        own = words.terms(words.plain(text))
        weights = {term: self._weight(term) * _HEADING_WEIGHT for term in words.terms(words.plain(heading))}
        weights |= {term: self._weight(term) for term in own}
        rough = defaultdict[int, float](float)
        for term in sorted(weights, key=lambda term: (-weights[term], term))[:_RAREST_TERMS]:
            weight = weights[term]
            for index in self._holders.get(term, ())[:_MOST_HOLDERS]:
                rough[index] += weight
        best = heapq.nlargest(_MOST_RANKED, rough, key=rough.__getitem__)
        for score, index in sorted(((self._score(index, weights), index) for index in best), reverse=True):
            note, number, terms, _ = self._lines[index]
            if terms != own and (passage := self.passage_at(note, number)):
                yield Match(passage, score)

    def passage_at(self, note: Note, number: int) -> Excerpt | None:
        """Return the statement on this line, or None if it is quoted from others or written by the host."""
        if note not in self._blocks:
            quoted = {n for block in note.structure.blocks if block.kind == "quote" for n in block.numbers}
            blocks = {n: b for b in note.structure.statements for n in b.numbers if n not in quoted}
            self._blocks[note] = blocks, set() if note.is_long_term else quoted_headings(note)
        blocks, headings = self._blocks[note]
        block = blocks.get(number)
        if block is None or block.kind in ("html", "header") or number in note.managed_lines:
            return None
        text = note.text_of(block.line, block.end_line)
        above = (
            line for line in reversed(note.lines[max(0, block.line - 12) : block.line - 1]) if line.strip()
        )
        lead_in = next((line for line in above if not LIST_ITEM.match(line)), "")
        lead_in = lead_in if lead_in.rstrip("*_ ").endswith((":", "：")) else ""
        if self._boilerplate.match(text) or is_foreign(block, text, lead_in, headings):
            return None
        # For a long block, such as a code block, return only the matching line.
        return Excerpt(
            note, block._replace(line=number, end_line=number) if len(block.numbers) > 4 else block
        )

    def _weight(self, term: str) -> float:
        holders = len(self._holders.get(term, ()))
        return math.log(1 + (len(self._lines) - holders + 0.5) / (holders + 0.5)) if holders else 0.0

    def _score(self, index: int, weights: Mapping[str, float]) -> float:
        note, number, terms, heading = self._lines[index]
        shared = sum(weights[term] for term in terms & weights.keys())
        shared += _HEADING_WEIGHT * sum(weights[term] for term in (heading & weights.keys()) - terms)
        gain = _CHANGE_GAIN if SAYS_IT_CHANGED.search(note.lines[number - 1]) else 1
        return gain * shared / (0.75 + 0.25 * len(terms) / _USUAL_TERMS)


def day_of(memory: Memory, passage: Excerpt) -> date | None:
    """Return a passage's date, from its source mark, its headings or its log's name."""
    note, block = passage
    written = (note.promoted_lines.get(block.line, ""), *(h.title for h in reversed(block.headings)))
    dated = date_of_path(note.path) if note.role is not Role.SESSION else memory.date_of(note)
    return (dated if not note.is_long_term else None) or next(filter(None, map(find_date, written)), dated)


def words_of(passage: Excerpt) -> str:
    """A passage's text with credentials masked, and without its list mark."""
    note, block = passage
    return without_list_mark("\n".join(note.masked_lines[block.line - 1 : block.end_line])).strip()
