"""A session's blocks as candidates for promotion, and the choices that are made about them."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from memory_guardian import shell
from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.features import Seen, features_of
from memory_guardian.promotion.known_facts import Match, is_newer
from memory_guardian.promotion.model import chances, likeliest_category, shipped_model
from memory_guardian.promotion.policy import Assessment, assess, explained
from memory_guardian.promotion.routing import destination_for
from memory_guardian.promotion.units import Unit, recurrence, units_of
from memory_guardian.text.paths import is_within

#: What to do about a match: the newer statement holds, the older one does, or both.
RESOLUTIONS = ("supersede", "older", "both")


@dataclass(frozen=True)
class Candidate:
    unit: Unit
    seen: Seen = field(repr=False)
    assessment: Assessment
    #: With credentials masked. It differs from the unit's only where someone has edited it.
    text: str
    keep: bool = False
    #: What someone chose. Where these are empty, the assessment and the model decide.
    chosen_category: str = ""
    chosen_destination: str = ""
    chosen_reason: str = ""
    match: Match | None = None
    resolution: str | None = None

    @property
    def line(self) -> int:
        return self.unit.block.line

    @property
    def size(self) -> int:
        """The lines that it would take."""
        return self.text.count("\n") + (3 if self.unit.block.kind in ("code", "table") else 1)

    @property
    def heading(self) -> str:
        return self.unit.heading

    @property
    def score(self) -> float:
        return self.assessment.score

    @cached_property
    def category(self) -> str:
        return (
            self.chosen_category or self.assessment.category or likeliest_category(shipped_model(), self.seen)
        )

    @property
    def reason(self) -> str:
        return self.chosen_reason or self.assessment.reason or explained(self.unit, self.seen, self.category)

    def destination(self, memory: Memory) -> str:
        return self.chosen_destination or destination_for(
            memory, self.category, self.text, " / ".join(self.unit.headings)
        )


@dataclass(frozen=True)
class Review:
    path: str
    date: str
    sha256: str
    candidates: tuple[Candidate, ...]
    #: False where part of the session has yet to be judged, so that it must stay and be offered again.
    is_complete: bool = True

    @property
    def kept(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.keep]

    def with_candidate(self, changed: Candidate) -> "Review":
        """The review with one candidate in place of the one for the same block."""
        return replace(
            self, candidates=tuple(changed if c.line == changed.line else c for c in self.candidates)
        )


def sessions_to_review(memory: Memory, paths: Sequence[str]) -> list[Note]:
    """The sessions that are named or, by default, those that are stale or were archived unreviewed.

    Oldest first.
    """
    if not paths:
        return memory.backlog()
    offered = [*memory.sessions, *memory.archived_unreviewed()]
    for path in paths:
        if not any(is_within(note.path, path) for note in offered):
            raise GuardianError(
                f"{path} is not a session.", f"Sessions are the logs in {memory.layout.sessions or '.'}/."
            )
    named = [note for note in offered if any(is_within(note.path, path) for path in paths)]
    for note in named:
        if note.flaw and note.path in paths:
            hint = f"Save it as UTF-8, or find a readable version: guardian recover {shell.quote(note.path)}"
            raise GuardianError(f"{note.path} {note.flaw.cause}.", hint)
    return sorted(named, key=lambda note: -memory.age_of(note))


def review_of(memory: Memory, note: Note) -> Review:
    """A session's blocks with their scores. Nothing is kept yet, but for credentials."""
    forgotten = set(memory.forgotten.lines_in(note))
    units = [u for u in units_of(note, memory.layout.boilerplate) if forgotten.isdisjoint(u.block.numbers)]
    seen = features_of(note, units, memory.view(recurring))
    candidates = tuple(
        Candidate(unit, one, assess(unit, one, chance), unit.text, keep=unit.has_secret)
        for unit, one, chance in zip(units, seen, chances(shipped_model(), seen), strict=True)
    )
    return replace(unread_review(memory, note), candidates=candidates)


def unread_review(memory: Memory, note: Note) -> Review:
    """A review that keeps nothing, for a session that has had one before."""
    return Review(note.path, str(memory.date_of(note) or memory.today), digest(note), ())


def resolved(candidate: Candidate, day: str, resolution: str) -> Candidate:
    """The candidate with its match settled.

    Where only the older holds and it is the newer, it is not kept.
    """
    is_turned_down = resolution == "older" and candidate.match is not None and is_newer(day, candidate.match)
    return replace(
        candidate, keep=not is_turned_down, resolution=resolution if resolution in RESOLUTIONS else None
    )


def digest(note: Note) -> str:
    """What shows that a session has not changed since it was reviewed."""
    return hashlib.sha256(note.file.data).hexdigest()


def recurring(memory: Memory) -> Counter[str]:
    """In how many logs each line stands, once its digits are taken out."""
    return recurrence((*memory.sessions, *memory.archived_unreviewed()))
