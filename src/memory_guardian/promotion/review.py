"""A session's blocks as candidates, with what is suggested for each."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from memory_guardian.errors import GuardianError
from memory_guardian.memory.findings import INTERNAL
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.features import features_of
from memory_guardian.promotion.known_facts import KnownFacts, Match
from memory_guardian.promotion.routing import destination_for
from memory_guardian.promotion.scoring import judge, shipped_model
from memory_guardian.promotion.units import Unit, units_of
from memory_guardian.text.paths import is_within

#: What to do about a match: the new fact replaces the old one, or both hold.
RESOLUTIONS = ("supersede", "both")


@dataclass(frozen=True)
class Candidate:
    line: int
    end_line: int
    heading: str
    #: With credentials masked.
    text: str
    category: str
    score: float
    keep: bool
    destination: str
    reason: str
    unit: Unit = field(repr=False, metadata=INTERNAL)
    match: Match | None = None
    resolution: str | None = None


@dataclass(frozen=True)
class Review:
    path: str
    date: str
    sha256: str
    candidates: tuple[Candidate, ...]

    @property
    def kept(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.keep]


def sessions_to_walk(memory: Memory, paths: Sequence[str]) -> list[Note]:
    """The stale sessions, or those named, oldest first."""
    for path in paths:
        if not any(is_within(note.path, path) for note in memory.sessions):
            raise GuardianError(
                f"{path} is not a session.", f"Sessions are the logs in {memory.layout.sessions or '.'}/."
            )
    named = [note for note in memory.sessions if any(is_within(note.path, path) for path in paths)]
    chosen = sorted(named, key=lambda note: -memory.age_of(note)) if paths else memory.stale_sessions()
    for note in named:
        if note.flaw and note.path in paths:
            raise GuardianError(
                f"{note.path} {note.flaw.cause}.",
                f"Save it as UTF-8, or find a readable version: guardian recover {note.path}",
            )
    return chosen


def review_of(memory: Memory, note: Note, recurring: Mapping[str, int]) -> Review:
    units = units_of(note, memory.layout.boilerplate)
    verdicts = judge(units, features_of(note, units, recurring), shipped_model())
    candidates = []
    for unit, verdict in zip(units, verdicts, strict=True):
        heading = "".join(unit.headings[-1:])
        destination = destination_for(memory, verdict.category, unit.text, " / ".join(unit.headings))
        candidates.append(
            Candidate(
                line=unit.block.line,
                end_line=unit.block.end_line,
                heading=heading,
                text=unit.text,
                category=verdict.category,
                score=verdict.score,
                keep=verdict.keep,
                destination=destination,
                reason=verdict.reason,
                unit=unit,
            )
        )
    return Review(note.path, str(memory.date_of(note) or memory.today), digest(note), tuple(candidates))


def compared(candidate: Candidate, known: KnownFacts) -> Candidate:
    """The candidate, set against what memory already says. Only an exact copy is ever dropped."""
    if (
        not candidate.keep or candidate.unit.has_secret
    ):  # masked, two different credentials would look the same
        return candidate
    if place := known.holds(candidate.text, candidate.heading):
        return replace(candidate, keep=False, reason=f"already in {place}", match=None)
    return replace(candidate, match=known.nearest(candidate.text))


def against(review: Review, known: KnownFacts) -> Review:
    return replace(review, candidates=tuple(compared(candidate, known) for candidate in review.candidates))


def accept(review: Review, known: KnownFacts) -> Review:
    for candidate in review.kept:
        known.add(candidate.text, candidate.heading, review.path, review.date)
    return review


def recategorised(memory: Memory, candidate: Candidate, category: str) -> Candidate:
    destination = destination_for(memory, category, candidate.text, " / ".join(candidate.unit.headings))
    return replace(candidate, category=category, destination=destination)


def title_of(candidate: Candidate, date: str) -> str:
    """The headings above a fact as one title, with its date once."""
    parts = [
        heading.replace(f"({date})", "").replace(date, "").strip(" -—–:·|,")
        for heading in candidate.unit.headings[-2:]
    ]
    return " / ".join(part for part in parts if re.search(r"\w", part)) + f" ({date})" if any(parts) else date


def digest(note: Note) -> str:
    return hashlib.sha256(note.file.data).hexdigest()
