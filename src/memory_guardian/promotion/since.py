"""Find what today's memory and later logs say on the subject of a block from an old log."""

import re
from collections.abc import Iterator
from itertools import islice

from memory_guardian.analysis.evidence import EvidenceIndex, Excerpt, day_of, words_of
from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.promotion.review import Candidate, Review
from memory_guardian.text import words

_ENDS_IT = re.compile(
    r"(?i)\b(?:no longer|not any ?more|abandon\w*|cancell?ed|dropp(?:ed|ing)|scrapp\w+|revert\w*|reversed"
    r"|called off|decided against|gave up|rolled back|switch\w* (?:\w+ ){0,4}from|will not|won't)\b"
    r"|取消|放弃|不再"
)
#: The share of a block's terms that a later line needs to count as related, and to count as cancelling it.
_RELATED_SHARE, _SAME_SHARE = 0.2, 0.4
_DEFAULT = re.compile(
    r"(?i)\b((?:default|primary|preferred) \w+)\W{0,4}(?::|is|to|=|→)\W{0,4}(?:now )?([\w./-]{2,60})"
)


def said_since(memory: Memory, review: Review, candidate: Candidate) -> Iterator[Excerpt]:
    """Yield the passages of long-term notes and later logs on the block's subject, closest first."""
    terms = words.terms(candidate.unit.plain)
    for passage, _ in islice(memory.view(EvidenceIndex).matches(candidate.text, candidate.heading), 10):
        is_current = passage.note.is_long_term or passage.note.role is Role.INSTRUCTIONS
        shared = terms & words.terms(words.plain(words_of(passage)))
        if len(shared) >= max(2, len(terms) * _RELATED_SHARE) and (
            is_current or str(day_of(memory, passage) or "") > review.date
        ):
            yield passage


def overtaken_by(memory: Memory, review: Review, candidate: Candidate) -> str:
    """Return the path of a note that changes the block's default or cancels its plan, or the empty string."""
    for name, value in _DEFAULT.findall(candidate.text):
        for note in memory.view(loaded_files):
            values = {
                own.rstrip(".") for label, own in _DEFAULT.findall(note.text) if label.lower() == name.lower()
            }
            if values and value.rstrip(".") not in values:
                return note.path
    if _ENDS_IT.search(candidate.text):
        return ""
    terms = words.terms(candidate.unit.plain)
    for day, path, ending in memory.view(_endings):
        if day > review.date and len(terms & ending) >= max(3, len(terms) * _SAME_SHARE):
            return path
    return ""


def _endings(memory: Memory) -> list[tuple[str, str, frozenset[str]]]:
    """Return the date, path and terms of each log line that cancels something."""
    return [
        (str(memory.date_of(note) or ""), note.path, words.terms(plain))
        for note in (*memory.sessions, *memory.archived_unreviewed())
        for line, plain in zip(note.lines, note.plain_lines, strict=False)
        if _ENDS_IT.search(line)
    ]
