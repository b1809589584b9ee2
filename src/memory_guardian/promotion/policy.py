"""From the model's probabilities to what is suggested.

While a session survives, a missed fact costs little and a wrong one is read for ever, so few are suggested,
within a budget of lines. Before a session is deleted it is the other way round.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

from memory_guardian.promotion.cues import cues_in
from memory_guardian.promotion.exclusions import why_excluded
from memory_guardian.promotion.features import LOOKED_AT, OBJECTS, Seen
from memory_guardian.promotion.units import Unit
from memory_guardian.text import words

DURABLE = ("decision", "preference", "lesson", "project", "infrastructure")
CATEGORIES = (*DURABLE, "todo", "credential")


class Fate(StrEnum):
    """What becomes of a session once its facts are saved."""

    KEEP = auto()
    ARCHIVE = auto()
    DELETE = auto()


#: The scores from which a block is suggested while its session survives, and before it is deleted.
PRECISE, GENEROUS = 0.75, 0.28
#: The score of a block that is held back until its session is to be deleted.
_HELD_BACK = (PRECISE + GENEROUS) / 2
#: The score that a short, outright statement starts from.
_OUTRIGHT = 0.65
#: The share of the reviewed lines that may be written, and what any run may write.
_BUDGET_SHARE, _SMALL_RUN = 0.2, 40
#: Headings, titles and blank lines take their part of the budget.
_FACTS_SHARE = 0.75
#: Early sessions may borrow this share of the budget from later ones.
_ADVANCE = 0.1
_LONGEST_FACT = 12
_FEWEST_WORDS, _SHORT_STATEMENT = 4, 18
#: In fewer words, a line of progress ("Changed `app/models.py`") looks to the model just like a fact.
_FEWEST_WORDS_WITHOUT_CUE = 15


@dataclass(frozen=True)
class Assessment:
    score: float
    #: Empty where it is left to the model.
    category: str = ""
    reason: str = ""


class Budget:
    """The lines that a run may still write. It grows as sessions are reviewed, so none need be read ahead."""

    def __init__(self, lines_to_review: int, most: int) -> None:
        """However long the backlog, a run writes no more than `most`."""
        self._lines_to_review = max(1, lines_to_review)
        self._total = max(_SMALL_RUN, min(most, lines_to_review * _BUDGET_SHARE)) * _FACTS_SHARE
        self._reviewed = self._spent = 0

    def earn(self, lines_reviewed: int) -> None:
        self._reviewed += lines_reviewed

    def has_room(self, lines: int) -> bool:
        share = self._reviewed / self._lines_to_review + _ADVANCE
        return self._spent + lines <= min(self._total, max(_SMALL_RUN * _FACTS_SHARE, self._total * share))

    def spend(self, lines: int) -> None:
        self._spent += lines


def assess(unit: Unit, seen: Seen, chance: float) -> Assessment:
    """A unit's score: the model's, unless what the unit is, or what it says of itself, settles the matter."""
    if unit.has_secret:
        return Assessment(1.0, "credential", "holds a credential")
    found = _by_what_it_says(unit, seen, chance)
    if found.score >= GENEROUS and (reason := why_excluded(unit)):
        return Assessment(GENEROUS / 2, found.category, reason)
    if found.score >= PRECISE and unit.block.end_line - unit.block.line >= _LONGEST_FACT:
        return Assessment(_HELD_BACK, found.category, "too long for one fact")
    if found.score >= PRECISE and not found.category and _is_fragment(unit, seen):
        return Assessment(_HELD_BACK)
    return found


def _is_fragment(unit: Unit, seen: Seen) -> bool:
    """Whether it is short, and has no label in bold to say what it is about."""
    return "has:label" not in seen.own and words.word_count(unit.plain) < _FEWEST_WORDS_WITHOUT_CUE


def _by_what_it_says(unit: Unit, seen: Seen, chance: float) -> Assessment:
    if "has:open-task" in seen.own:
        is_routine = seen.own["recurs"] >= 1
        return Assessment(GENEROUS / 2 if is_routine else PRECISE, "todo", "an open task")
    category, reason = _stated_category(unit, seen)
    size = words.word_count(unit.plain)
    if not category or unit.block.kind == "code" or size < _FEWEST_WORDS or "log:has:speaker" in seen.around:
        return Assessment(chance, category, reason)
    # A short statement that says it lasts is believed. In a long one, the cue may be about anything.
    is_outright = size <= _SHORT_STATEMENT and f"cue:strong.{category}" in seen.own
    head_start = _OUTRIGHT if is_outright else GENEROUS
    return Assessment(head_start + (1 - head_start) * chance, category, reason)


def explained(unit: Unit, seen: Seen, category: str) -> str:
    """A few words on why the model may have given a unit this category."""
    if objects := [name for name in OBJECTS if f"has:{name}" in seen.own]:
        return f"names {'an' if objects[0] == 'address' else 'a'} {objects[0]}"
    if f"cue:weak.{category}" in seen.own:
        return f'says "{cues_in(unit.plain[:LOOKED_AT])[f"weak.{category}"]}"'
    return "by its heading" if f"heading:weak.{category}" in seen.around else "by its wording"


def _stated_category(unit: Unit, seen: Seen) -> tuple[str, str]:
    """The category that the text, its heading or its lead-in names outright, with the reason."""
    for category in DURABLE:
        if f"cue:strong.{category}" in seen.own:
            return category, f'says "{cues_in(unit.plain[:LOOKED_AT])[f"strong.{category}"]}"'
    for category in DURABLE:
        if f"heading:strong.{category}" in seen.around or f"lead:strong.{category}" in seen.own:
            return category, "its heading says so"
    is_under_decisions = "heading:weak.decision" in seen.around and "decisions" in unit.headings[-1].lower()
    return ("decision", "its heading says so") if is_under_decisions else ("", "")
