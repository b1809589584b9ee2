"""The full-screen review for `promote`: all facts by destination, above the selected fact's log."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen
from textual.widgets import Static, TextArea
from textual.worker import get_current_worker

from memory_guardian.cli.screen import ChoiceScreen
from memory_guardian.errors import GuardianError
from memory_guardian.promotion.board import Board
from memory_guardian.promotion.policy import CATEGORIES, Fate
from memory_guardian.promotion.review import Candidate, Review, resolved
from memory_guardian.render import review_screen as rows

_REDRAW_SECONDS = 1.0
#: A session's position in the backlog, and the first line of one of its blocks.
_Key = tuple[int, int]


def review_on_screen(board: Board, fate: Fate | None, save: Callable[[], None]) -> list[Review]:
    """Run the review screen and return the reviews. Quitting raises; `save` has stored every choice."""
    reviews = ReviewScreen(board, fate, save).run()
    if reviews is None:
        raise GuardianError(
            "Stopped, and nothing was written.", "Your choices are kept: run this again to continue."
        )
    return reviews


class _Editor(ModalScreen[str]):
    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [("ctrl+s", "save"), ("escape", "dismiss('')")]

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        yield Static("Edit the fact.  Ctrl-S save  Esc cancel")
        yield TextArea(self._text)

    def action_save(self) -> None:
        self.dismiss(self.query_one(TextArea).text.strip("\n"))


class ReviewScreen(ChoiceScreen[_Key, list[Review]]):
    BINDINGS: ClassVar[list[BindingType]] = [
        ("space", "toggle_keep"),
        ("c", "recategorise"),
        ("e", "edit"),
        ("m", "more"),
        ("u", "go_back"),
        ("n", "resolve('supersede')"),
        ("o", "resolve('older')"),
        ("b", "resolve('both')"),
    ]
    HELP = "Space keep  c category  e edit  / filter  m more  u back  Enter done  q quit"

    def __init__(self, board: Board, fate: Fate | None, save: Callable[[], None]) -> None:
        super().__init__()
        self._board, self._fate, self._save = board, fate, save
        self._reviews: list[Review] = []
        #: Blocks that were toggled stay in the list, so that nothing moves under the cursor.
        self._touched: set[_Key] = set()
        self._history: list[tuple[int, Candidate]] = []
        self._shows_all, self._is_loaded = False, False

    def on_mount(self) -> None:
        self._load()

    @work(thread=True)
    def _load(self) -> None:
        """Score the sessions in a thread, filling the list meanwhile so that the first facts show at once."""
        shown = 0.0
        for review in self._board.all_suggested(self._board.sessions):
            if get_current_worker().is_cancelled:
                return
            self._reviews.append(review)
            if time.monotonic() - shown > _REDRAW_SECONDS:
                self.call_from_thread(self.fill)
                shown = time.monotonic()
        self._is_loaded = True
        self.call_from_thread(self.fill)

    @property
    def _current(self) -> tuple[int, Candidate] | None:
        return self.current and (self.current[0], self._candidate(self.current))

    def _candidate(self, key: _Key) -> Candidate:
        return next(candidate for candidate in self._reviews[key[0]].candidates if candidate.line == key[1])

    def _is_listed(self, position: int, candidate: Candidate) -> bool:
        is_offered = candidate.keep or (position, candidate.line) in self._touched
        is_offered = is_offered or (self._shows_all and not candidate.unit.is_machine)
        where = f"{candidate.text} {candidate.heading} {self._reviews[position].path}"
        return is_offered and self.wanted in where.lower()

    def groups(self) -> dict[str, list[tuple[_Key, Text]]]:
        found: dict[str, list[tuple[_Key, Text]]] = {}
        for position, review in enumerate(list(self._reviews)):
            for candidate in (one for one in review.candidates if self._is_listed(position, one)):
                row = (position, candidate.line), rows.fact_row(candidate, review.date)
                found.setdefault(candidate.destination(self._board.memory), []).append(row)
        return found

    def totals(self) -> str:
        return rows.totals(self._board, list(self._reviews), self._fate)

    def details(self, key: _Key | None) -> Text:
        if key is None:
            return Text("Nothing to show here. Press m for the blocks that are not suggested.")
        review = self._reviews[key[0]]
        return rows.source(self._board.memory.notes[review.path], review, self._candidate(key))

    def is_open(self, key: _Key) -> bool:
        candidate = self._candidate(key)
        return bool(candidate.keep and candidate.match and not candidate.resolution)

    def _change(self, position: int, changed: Candidate, *, is_undo: bool = False) -> None:
        review = self._reviews[position]
        before = next(candidate for candidate in review.candidates if candidate.line == changed.line)
        if not is_undo:
            self._history.append((position, before))
        self._reviews[position] = review.with_candidate(changed)
        self._touched.add(key := (position, changed.line))
        self._board.remember(review, changed)
        self._save()
        if key in self.keys and changed.category == before.category:
            self.rows.replace_option_prompt_at_index(
                self.keys.index(key), rows.fact_row(changed, review.date)
            )
            self.rows.highlighted = self.keys.index(key)
            self.show_details()
        else:
            self.fill(key)

    def action_finish(self) -> None:
        if self._is_loaded:
            self.exit(self._reviews)

    def action_toggle_keep(self) -> None:
        if (current := self._current) and not current[1].unit.has_secret:
            self._change(
                current[0], replace(current[1], keep=not current[1].keep, chosen_reason="your choice")
            )
            self.action_move(1)

    def action_recategorise(self) -> None:
        """Move the selected fact to the next category."""
        if (current := self._current) and not current[1].unit.has_secret:
            position, candidate = current
            choices = [category for category in CATEGORIES if category != "credential"]
            following = choices[(CATEGORIES.index(candidate.category) + 1) % len(choices)]
            self._change(position, replace(candidate, keep=True, chosen_category=following))

    def action_edit(self) -> None:
        if current := self._current:
            position, candidate = current

            def take(text: str | None) -> None:
                if text and text.strip():
                    self._change(position, replace(candidate, keep=True, text=text))

            self.push_screen(_Editor(candidate.text), take)

    def action_resolve(self, resolution: str) -> None:
        if (current := self._current) and current[1].match:
            self._change(current[0], resolved(current[1], self._reviews[current[0]].date, resolution))

    def action_go_back(self) -> None:
        if self._history:
            self._change(*self._history.pop(), is_undo=True)

    def action_more(self) -> None:
        self._shows_all = not self._shows_all
        self.fill()
