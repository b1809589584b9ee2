"""The guided review: one screen for each session, and the keys that change it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memory_guardian.cli import prompts
from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.known_facts import KnownFacts
from memory_guardian.promotion.review import (
    Candidate,
    Review,
    accept,
    against,
    compared,
    recategorised,
    review_of,
)
from memory_guardian.promotion.scoring import CATEGORIES
from memory_guardian.promotion.units import recurrence
from memory_guardian.render import terminal
from memory_guardian.render.review import HELP, KEYS, screen, side_by_side

_PAGE = 10
_ENDINGS = {"": "accept", "y": "accept", "yes": "accept", "s": "skip", "n": "skip", "a": "all", "q": "stop"}


def walk(memory: Memory, sessions: Sequence[Note], *, accept_all: bool) -> list[Review]:
    if not sessions:
        return []
    known, recurring = KnownFacts(memory), recurrence(memory.sessions)
    reviews = []
    for number, note in enumerate(sessions, 1):
        review = against(review_of(memory, note, recurring), known)
        if not accept_all:
            review, ending = _review(memory, review, known, f"{number} of {len(sessions)}")
            if ending == "stop":
                break
            if ending == "skip":
                continue
            review, accept_all = _resolved(review), ending == "all"
        reviews.append(accept(review, known))
    return reviews


def _review(memory: Memory, review: Review, known: KnownFacts, position: str) -> tuple[Review, str]:
    """Suggestions come first and the rest by score. No block's number changes while it is on the screen."""
    order = review.kept + sorted(
        (c for c in review.candidates if not c.keep), key=lambda candidate: -candidate.score
    )
    shown, redraw = len(review.kept), True
    while True:
        if redraw:
            terminal.show(screen(review, position, order, shown, memory.layout.permanent), err=True)
        answer, redraw = prompts.ask(KEYS).lower(), True
        if answer in _ENDINGS:
            return replace(
                review, candidates=tuple(sorted(order, key=lambda candidate: candidate.line))
            ), _ENDINGS[answer]
        command = re.fullmatch(r"([cev]?) ?(\d[\d ,-]{0,200})", answer)
        chosen = _numbers(command[2], len(order)) if command else []
        if answer == "m":
            shown = min(len(order), shown + _PAGE)
        elif command and chosen:
            for index in chosen:
                order[index] = _changed(memory, order[index], command[1], known)
            shown, redraw = max(shown, max(chosen) + 1), command[1] != "v"
        elif command and prompts.is_interactive():
            terminal.show([f"The blocks here are numbered from 1 to {len(order)}."], err=True)
            redraw = False
        elif answer in ("?", "h") or prompts.is_interactive():
            terminal.show(HELP, err=True)
            redraw = False
        else:  # piped answers that have slipped out of step would answer the wrong questions
            raise GuardianError(
                f"'{answer[:40]}' is no answer here, so nothing was written.",
                f"The answers are: {KEYS[:-1]}.",
            )


def _numbers(text: str, most: int) -> list[int]:
    spans = [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?:-(\d+))?", text)]
    is_valid = all(1 <= first <= last <= most for first, last in spans)
    return [number - 1 for first, last in spans for number in range(first, last + 1)] if is_valid else []


def _changed(memory: Memory, candidate: Candidate, command: str, known: KnownFacts) -> Candidate:
    if command == "v":
        terminal.show(["", *candidate.text.split("\n"), ""], err=True)
        return candidate
    if command == "c":
        keys = {name[:3] if name.startswith("pr") else name[0]: name for name in CATEGORIES}
        terminal.show(
            terminal.wrap(", ".join(f"[{key}]{name[len(key) :]}" for key, name in keys.items()), 0), err=True
        )
        candidate = recategorised(memory, candidate, prompts.choose("Category:", keys, candidate.category))
    elif command == "e":
        candidate = replace(candidate, text=prompts.edit(candidate.text))
    elif candidate.unit.has_secret:
        terminal.show(["A credential is always saved, so that it cannot be lost."], err=True)
        return candidate
    return compared(replace(candidate, keep=bool(command) or not candidate.keep), known)


def _resolved(review: Review) -> Review:
    """Ask about each fact that memory already says in other words, or says otherwise."""
    settled = []
    for candidate in review.candidates:
        if candidate.keep and candidate.match:
            terminal.show(side_by_side(candidate, review.date), err=True)
            question = "[n] the new supersedes the old, [o] only the old, [b] both hold, Enter decide later:"
            choice = prompts.choose(
                question, {"n": "supersede", "o": "old", "b": "both", "y": "later"}, "later"
            )
            candidate = replace(
                candidate,
                keep=choice != "old",
                resolution=choice if choice in ("supersede", "both") else None,
            )
        settled.append(candidate)
    return replace(review, candidates=tuple(settled))
