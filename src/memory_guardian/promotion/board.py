"""The state of a backlog review, shared by the interactive screen, piped answers and a reviewer command."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.known_facts import KnownFacts
from memory_guardian.promotion.policy import GENEROUS, PRECISE, Budget
from memory_guardian.promotion.review import Candidate, Review, review_of
from memory_guardian.promotion.since import overtaken_by
from memory_guardian.text import words
from memory_guardian.text.wording import without_list_mark

_TICKED = re.compile(r"(?m)^[ \t]*[-*+] \[[xX]\] +(.{1,400})")
#: An open task this many days older than the backlog's last session is probably done or dropped.
_TASK_DAYS = 14


@dataclass(frozen=True)
class Choice:
    """What was decided about one block, in a form that can be stored."""

    keep: bool
    category: str = ""
    #: Empty unless the text was edited.
    text: str = ""
    resolution: str | None = None


#: The choices made so far, keyed by session digest and then by the block's first line number.
Choices = dict[str, dict[int, Choice]]


class Board:
    """Scores sessions oldest first, comparing each with memory and with the sessions accepted before it."""

    def __init__(
        self, memory: Memory, sessions: Sequence[Note], *, is_generous: bool, choices: Choices
    ) -> None:
        self.memory, self.sessions, self.choices = memory, sessions, choices
        self._is_generous = is_generous
        self._budget = Budget(sum(note.line_count for note in sessions), most=memory.config.zones.yellow // 2)

    @cached_property
    def known(self) -> KnownFacts:
        return KnownFacts(self.memory)

    def suggested(self, note: Note) -> Review:
        """Return the session's review with the suggested blocks kept. Earlier choices take precedence."""
        review = review_of(self.memory, note)
        earlier = self.choices.get(review.sha256, {})
        self._budget.earn(note.line_count)
        least, changed = GENEROUS if self._is_generous else PRECISE, {}
        for candidate in sorted(review.candidates, key=lambda candidate: -candidate.score):
            if choice := earlier.get(candidate.line):
                changed[candidate.line] = self.compared(_as_chosen(candidate, choice))
            elif candidate.score >= least and not candidate.keep:
                changed[candidate.line] = self._weighed(candidate, note, review)
        return replace(review, candidates=tuple(changed.get(c.line, c) for c in review.candidates))

    def accept(self, review: Review) -> Review:
        """Add the review's kept facts to the known facts, so that later sessions are compared with them."""
        for candidate in review.kept:
            self.known.add(candidate.text, candidate.unit, review.path, review.date)
        return review

    def all_suggested(self, sessions: Iterable[Note]) -> Iterator[Review]:
        """Yield each session's review, with its suggestions accepted."""
        return (self.accept(self.suggested(note)) for note in sessions)

    def compared(self, candidate: Candidate) -> Candidate:
        """Return the candidate with its closest match in memory. An exact copy is no longer kept."""
        if not candidate.keep or candidate.unit.has_secret:  # two masked credentials would look the same
            return candidate
        if place := self.known.holds(candidate.text, candidate.unit):
            return replace(candidate, keep=False, chosen_reason=f"already in {place}", match=None)
        return replace(candidate, match=self.known.nearest(candidate.text))

    def remember(self, review: Review, candidate: Candidate) -> None:
        """Record a choice, so that an interrupted review can resume."""
        text = "" if candidate.text == candidate.unit.text else candidate.text
        choice = Choice(candidate.keep, candidate.chosen_category, text, candidate.resolution)
        self.choices.setdefault(review.sha256, {})[candidate.line] = choice

    def _weighed(self, candidate: Candidate, note: Note, review: Review) -> Candidate:
        """Return a high-scoring candidate as kept, or else with the reason why it is left out."""
        if not self._is_generous and not self._budget.has_room(candidate.size):
            return replace(candidate, chosen_reason="over the budget of lines")
        kept = self.compared(replace(candidate, keep=True))
        against = ""
        if candidate.assessment.category == "todo" and _task_of(candidate.text) in self._done_tasks:
            against = "ticked in another log"
        elif kept.keep and (later := overtaken_by(self.memory, review, candidate)):
            against = f"overtaken by {later}"
        elif self._is_generous or not kept.keep:
            return kept
        elif candidate.assessment.category == "todo" and self._days_before_the_last(note) > _TASK_DAYS:
            against = "an old task"
        elif kept.match and kept.match.kind == "similar":
            against = f"like {kept.match.place}"
        else:
            self._budget.spend(candidate.size)
        return replace(candidate, chosen_reason=against) if against else kept

    def _days_before_the_last(self, note: Note) -> int:
        return self.memory.age_of(note) - self.memory.age_of(self.sessions[-1] if self.sessions else note)

    @cached_property
    def _done_tasks(self) -> set[frozenset[str]]:
        notes = (note for note in self.memory.notes.values() if "[x]" in note.text or "[X]" in note.text)
        return {_task_of(task) for note in notes for task in _TICKED.findall(note.text)}


def likely_facts_left(reviews: Iterable[Review]) -> int:
    """Count the blocks that look durable but are neither kept nor already in memory."""
    left = (c for review in reviews for c in review.candidates if not c.keep and c.score >= GENEROUS)
    return sum(not candidate.chosen_reason.startswith(("already in", "ticked")) for candidate in left)


def _as_chosen(candidate: Candidate, choice: Choice) -> Candidate:
    return replace(
        candidate,
        keep=choice.keep or candidate.unit.has_secret,
        chosen_category=choice.category,
        chosen_reason="chosen" if choice.keep else "left out",
        text=choice.text or candidate.text,
        resolution=choice.resolution,
    )


def _task_of(text: str) -> frozenset[str]:
    """Return the terms that identify a task, ignoring any remark added when it was ticked."""
    first_line = without_list_mark(text.partition("\n")[0]).removeprefix("[ ]")
    return words.terms(words.plain(re.split(r" [—–-] |[(（✅→]", first_line.strip())[0]))
