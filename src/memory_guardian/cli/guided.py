"""The line-based review for `promote`, one session at a time. It is used when answers are piped in."""

import re
from dataclasses import replace

from memory_guardian.cli import prompts
from memory_guardian.errors import GuardianError
from memory_guardian.promotion.board import Board
from memory_guardian.promotion.policy import CATEGORIES
from memory_guardian.promotion.review import Candidate, Review, resolved
from memory_guardian.render import terminal
from memory_guardian.render.review import CONFLICT_KEYS, HELP, KEYS, screen, side_by_side

_PAGE = 10
_ENDINGS = {"": "accept", "y": "accept", "yes": "accept", "s": "skip", "n": "skip", "a": "all", "q": "stop"}


def walk(board: Board) -> list[Review]:
    """Review each session in turn, and return the accepted reviews with the user's changes."""
    reviews = []
    for number, note in enumerate(board.sessions, 1):
        review, ending = _review(board, board.suggested(note), f"{number} of {len(board.sessions)}")
        if ending == "stop":
            break
        if ending != "skip":
            reviews.append(board.accept(_resolved(review)))
        if ending == "all":
            return [*reviews, *board.all_suggested(board.sessions[number:])]
    return reviews


def _review(board: Board, review: Review, position: str) -> tuple[Review, str]:
    """Review one session, and return the result and how it ended: "accept", "skip", "all" or "stop".

    Suggested blocks are listed first, then the rest by score. A block keeps its number throughout.
    """
    order = review.kept + sorted(
        (c for c in review.candidates if not c.keep), key=lambda candidate: -candidate.score
    )
    shown, redraw = len(review.kept), True
    while True:
        if redraw:
            terminal.show(screen(review, position, order, shown, board.memory), err=True)
        answer, redraw = prompts.ask(KEYS).lower(), True
        if answer in _ENDINGS:
            return replace(
                review, candidates=tuple(sorted(order, key=lambda candidate: candidate.line))
            ), _ENDINGS[answer]
        command = re.fullmatch(r"([cev]?) ?(\d[\d ,-]{0,200})", answer)
        chosen = [number - 1 for number in prompts.numbers_in(command[2], len(order))] if command else []
        if answer == "m":
            shown = min(len(order), shown + _PAGE)
        elif command and chosen:
            for index in chosen:
                order[index] = _changed(board, order[index], command[1])
            shown, redraw = max(shown, max(chosen) + 1), command[1] != "v"
        elif command and prompts.is_interactive():
            terminal.show([f"The blocks here are numbered from 1 to {len(order)}."], err=True)
            redraw = False
        elif answer in ("?", "h") or prompts.is_interactive():
            terminal.show(HELP, err=True)
            redraw = False
        else:  # piped answers that have slipped out of step would answer the wrong questions
            raise GuardianError(
                f"'{answer[:40]}' is not a valid answer, so nothing was written.",
                f"The answers are: {KEYS[:-1]}.",
            )


def _changed(board: Board, candidate: Candidate, command: str) -> Candidate:
    if command == "v":
        terminal.show(["", *candidate.text.split("\n"), ""], err=True)
        return candidate
    if command == "c":
        keys = {name[:3] if name.startswith("pr") else name[0]: name for name in CATEGORIES}
        terminal.show(
            terminal.wrap(", ".join(f"[{key}]{name[len(key) :]}" for key, name in keys.items()), 0), err=True
        )
        candidate = replace(candidate, chosen_category=prompts.choose("Category:", keys, candidate.category))
    elif command == "e":
        candidate = replace(candidate, text=prompts.edit(candidate.text))
    elif candidate.unit.has_secret:
        terminal.show(["A credential is always saved, so that it cannot be lost."], err=True)
        return candidate
    return board.compared(replace(candidate, keep=bool(command) or not candidate.keep))


def _resolved(review: Review) -> Review:
    """Ask the user about each kept fact that rewords or contradicts a statement in memory."""
    for candidate in review.kept:
        if candidate.match and not candidate.resolution:
            terminal.show(side_by_side(candidate, review.date), err=True)
            answers = {"n": "supersede", "o": "older", "b": "both", "y": "later"}
            choice = prompts.choose(f"{CONFLICT_KEYS}, Enter decide later:", answers, "later")
            review = review.with_candidate(resolved(candidate, review.date, choice))
    return review
