"""Turn the model's probabilities into suggestions.

If a session is kept, a missed fact costs little, while a wrong one is read forever. So few facts are
suggested, within a budget of lines. If it is to be deleted, a missed fact is lost, so more are suggested.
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


#: The lowest score at which a block is suggested: if its session is kept, and if it is to be deleted.
PRECISE, GENEROUS = 0.85, 0.28
#: Base scores for a short statement that opens with a strong cue, and for any other block with such a cue.
#: To reach PRECISE, they need a model probability of about 0.1 and 0.7 respectively.
_OUTRIGHT, _STATED = 0.835, 0.5
#: The budget as a share of the reviewed lines, and the minimum budget in lines.
_BUDGET_SHARE, _SMALL_RUN = 0.2, 40
#: The share of the budget for facts. The rest is for headings, titles and blank lines.
_FACTS_SHARE = 0.75
#: Early sessions may borrow this share of the budget from later ones.
_ADVANCE = 0.1
_LONGEST_FACT = 12
_FEWEST_WORDS, _SHORT_STATEMENT, _OPENING_WORDS = 4, 18, 4


@dataclass(frozen=True)
class Assessment:
    score: float
    #: Empty if the model should choose the category.
    category: str = ""
    reason: str = ""


class Budget:
    """How many lines a run may still write. It grows with each session, so none has to be read ahead."""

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
    """Score a unit, starting from the model's probability and applying the rules that override it."""
    if unit.has_secret:
        return Assessment(1.0, "credential", "holds a credential")
    found = _by_what_it_says(unit, seen, chance)
    if found.score >= GENEROUS and (reason := why_excluded(unit)):
        return Assessment(GENEROUS / 2, found.category, reason)
    if found.score >= PRECISE and unit.block.end_line - unit.block.line >= _LONGEST_FACT:
        return Assessment((PRECISE + GENEROUS) / 2, found.category, "too long for one fact")
    return found


def _by_what_it_says(unit: Unit, seen: Seen, chance: float) -> Assessment:
    if "has:open-task" in seen.own:
        is_routine = seen.own["recurs"] >= 1
        return Assessment(GENEROUS / 2 if is_routine else PRECISE, "todo", "an open task")
    category, reason = _stated_category(unit, seen)
    size = words.word_count(unit.plain)
    if not category or unit.block.kind == "code" or size < _FEWEST_WORDS or "log:has:speaker" in seen.around:
        return Assessment(chance, category, reason)
    # Trust the cue in a short statement. In a long one, the cue may refer to anything.
    is_outright = size <= _SHORT_STATEMENT and _announces(unit.plain[:LOOKED_AT], f"strong.{category}")
    head_start = _OUTRIGHT if is_outright else _STATED
    return Assessment(head_start + (1 - head_start) * chance, category, reason)


def _announces(plain: str, group: str) -> bool:
    """Return whether a cue of this group opens the text. In verb-final Japanese, it may be anywhere."""
    ends_in_hiragana = "ぁ" <= plain[-1:] <= "ゖ"
    return group in cues_in(plain if ends_in_hiragana else " ".join(plain.split()[:_OPENING_WORDS]))


def explained(unit: Unit, seen: Seen, category: str) -> str:
    """Return a short, plausible reason why the model gave a unit this category."""
    if objects := [name for name in OBJECTS if f"has:{name}" in seen.own]:
        return f"names {'an' if objects[0] == 'address' else 'a'} {objects[0]}"
    if f"cue:weak.{category}" in seen.own:
        return f'says "{cues_in(unit.plain[:LOOKED_AT])[f"weak.{category}"]}"'
    return "by its heading" if f"heading:weak.{category}" in seen.around else "by its wording"


def _stated_category(unit: Unit, seen: Seen) -> tuple[str, str]:
    """Return the category that the text, its heading or its lead-in names explicitly, and the reason."""
    for category in DURABLE:
        if f"cue:strong.{category}" in seen.own:
            return category, f'says "{cues_in(unit.plain[:LOOKED_AT])[f"strong.{category}"]}"'
    for category in DURABLE:
        if f"heading:strong.{category}" in seen.around or f"lead:strong.{category}" in seen.own:
            return category, "its heading says so"
    is_under_decisions = "heading:weak.decision" in seen.around and "decisions" in unit.headings[-1].lower()
    return ("decision", "its heading says so") if is_under_decisions else ("", "")
