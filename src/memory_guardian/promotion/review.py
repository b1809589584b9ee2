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

#: The ways to resolve a match: the newer statement wins, the older one wins, or both are kept.
RESOLUTIONS = ("supersede", "older", "both")


@dataclass(frozen=True)
class Candidate:
    unit: Unit
    seen: Seen = field(repr=False)
    assessment: Assessment
    #: The text with credentials masked. It differs from `unit.text` only if it was edited.
    text: str
    keep: bool = False
    #: Explicit choices. If one is empty, the assessment and the model decide.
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
        """The number of lines that it would take in its destination."""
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
    #: False if part of the session is not judged yet. The session then stays, and is offered again.
    is_complete: bool = True

    @property
    def kept(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.keep]

    def with_candidate(self, changed: Candidate) -> "Review":
        """Return the review with this candidate replacing the one for the same block."""
        return replace(
            self, candidates=tuple(changed if c.line == changed.line else c for c in self.candidates)
        )


def sessions_to_review(memory: Memory, paths: Sequence[str]) -> list[Note]:
    """Return the named sessions, oldest first. The default is those that are stale or archived unreviewed."""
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
    """Return a review with the session's blocks scored. Only blocks with credentials start out as kept."""
    forgotten = set(memory.forgotten.lines_in(note))
    units = [u for u in units_of(note, memory.layout.boilerplate) if forgotten.isdisjoint(u.block.numbers)]
    if memory.forgotten.sketches:
        units = [unit for unit in units if unit.has_secret or not memory.forgotten.resembled_by(unit.plain)]
    seen = features_of(note, units, memory.view(recurring))
    candidates = tuple(
        Candidate(unit, one, assess(unit, one, chance), unit.text, keep=unit.has_secret)
        for unit, one, chance in zip(units, seen, chances(shipped_model(), seen), strict=True)
    )
    return replace(unread_review(memory, note), candidates=candidates)


def unread_review(memory: Memory, note: Note) -> Review:
    """Return a review with no candidates, for a session that was already reviewed."""
    return Review(note.path, str(memory.date_of(note) or memory.today), digest(note), ())


def resolved(candidate: Candidate, day: str, resolution: str) -> Candidate:
    """Return the candidate with this resolution of its match.

    If the resolution is "older" and the candidate is the newer statement, it is not kept.
    """
    is_turned_down = resolution == "older" and candidate.match is not None and is_newer(day, candidate.match)
    return replace(
        candidate, keep=not is_turned_down, resolution=resolution if resolution in RESOLUTIONS else None
    )


def digest(note: Note) -> str:
    """Return the session's SHA-256, used to detect changes since it was reviewed."""
    return hashlib.sha256(note.file.data).hexdigest()


def recurring(memory: Memory) -> Counter[str]:
    """Count the logs that contain each line, ignoring digits."""
    return recurrence((*memory.sessions, *memory.archived_unreviewed()))
