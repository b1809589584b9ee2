"""The review in a terminal: one list for the whole backlog, by destination, above each fact's log."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static, TextArea
from textual.widgets.option_list import Option
from textual.worker import get_current_worker

from memory_guardian.errors import GuardianError
from memory_guardian.promotion.board import Board
from memory_guardian.promotion.policy import CATEGORIES, Fate
from memory_guardian.promotion.review import Candidate, Review, resolved
from memory_guardian.render import review_screen as rows

_KEYS = "Space keep  c category  e edit  / filter  m more  u back  Enter done  q quit"
_REDRAW_SECONDS = 1.0
#: A session's position in the backlog, and the first line of one of its blocks.
_Key = tuple[int, int]


def review_on_screen(board: Board, fate: Fate | None, save: Callable[[], None]) -> list[Review]:
    """The reviews as the user leaves them. Quitting raises, and `save` has then kept every choice."""
    reviews = ReviewScreen(board, fate, save).run()
    if reviews is None:
        raise GuardianError(
            "Stopped, and nothing was written.", "Your choices are kept: run this again to go on."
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


class _Facts(OptionList):
    """Enter ends the review. A click only moves the cursor."""

    BINDINGS: ClassVar[list[BindingType]] = [("enter", "app.finish")]


class ReviewScreen(App[list[Review]]):
    CSS = """
    #totals, #keys { height: 1; text-style: reverse; }
    #facts { height: 1fr; max-height: 100%; border: none; padding: 0; }
    #facts { text-wrap: nowrap; text-overflow: ellipsis; }
    #source { height: 40%; border-top: solid gray; }
    #filter { height: 1; border: none; padding: 0; display: none; }
    """
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "#facts"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("space", "toggle_keep"),
        ("c", "recategorise"),
        ("e", "edit"),
        ("slash", "filter"),
        ("escape", "end_filter"),
        ("m", "more"),
        ("u", "go_back"),
        ("n", "resolve('supersede')"),
        ("o", "resolve('older')"),
        ("b", "resolve('both')"),
        ("j", "move(1)"),
        ("k", "move(-1)"),
        ("q", "quit"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, board: Board, fate: Fate | None, save: Callable[[], None]) -> None:
        super().__init__()
        self._board, self._fate, self._save = board, fate, save
        self._reviews: list[Review] = []
        #: The block in each row of the list. A destination's row has none.
        self._keys: list[_Key | None] = []
        #: Blocks that were toggled stay in the list, so that nothing moves under the cursor.
        self._touched: set[_Key] = set()
        self._history: list[tuple[int, Candidate]] = []
        self._shows_all, self._is_loaded, self._wanted = False, False, ""

    def compose(self) -> ComposeResult:
        yield Static("Reading the sessions...", id="totals", markup=False)
        yield _Facts(id="facts")
        yield Input(placeholder="Filter. Enter keeps it, Esc clears it.", id="filter")
        yield Static(id="source")
        yield Static(_KEYS, id="keys")

    def on_mount(self) -> None:
        self._load()

    @work(thread=True)
    def _load(self) -> None:
        """The list fills as sessions are scored, so the first facts are there at once."""
        shown = 0.0
        for review in self._board.all_suggested(self._board.sessions):
            if get_current_worker().is_cancelled:
                return
            self._reviews.append(review)
            if time.monotonic() - shown > _REDRAW_SECONDS:
                self.call_from_thread(self._fill)
                shown = time.monotonic()
        self._is_loaded = True
        self.call_from_thread(self._fill)

    @property
    def _list(self) -> OptionList:
        return self.screen_stack[0].query_one(OptionList)

    @property
    def _current(self) -> tuple[int, Candidate] | None:
        row = self._list.highlighted
        key = self._keys[row] if row is not None and row < len(self._keys) else None
        return key and (key[0], next(c for c in self._reviews[key[0]].candidates if c.line == key[1]))

    def _is_listed(self, position: int, candidate: Candidate) -> bool:
        is_offered = candidate.keep or (position, candidate.line) in self._touched
        is_offered = is_offered or (self._shows_all and not candidate.unit.is_machine)
        where = f"{candidate.text} {candidate.heading} {self._reviews[position].path}"
        return is_offered and self._wanted in where.lower()

    def _fill(self, follow: _Key | None = None) -> None:
        """Build the list again, with the cursor on the same block."""
        if follow is None and (current := self._current):
            follow = (current[0], current[1].line)
        groups: dict[str, list[tuple[int, Candidate]]] = {}
        for position, review in enumerate(list(self._reviews)):
            for candidate in review.candidates:
                if self._is_listed(position, candidate):
                    groups.setdefault(candidate.destination(self._board.memory), []).append(
                        (position, candidate)
                    )
        options, self._keys = [], []
        for destination, own in sorted(groups.items()):
            options.append(Option(rows.destination_row(destination, len(own)), disabled=True))
            options += [
                Option(rows.fact_row(candidate, self._reviews[position].date)) for position, candidate in own
            ]
            self._keys += [None, *((position, candidate.line) for position, candidate in own)]
        self._list.set_options(options)
        if options:
            self._list.highlighted = self._keys.index(follow) if follow and follow in self._keys else 1
        self._show_details()

    def _show_details(self) -> None:
        main, current = self.screen_stack[0], self._current
        main.query_one("#totals", Static).update(rows.totals(self._board, list(self._reviews), self._fate))
        source = main.query_one("#source", Static)
        if current is None:
            source.update("Nothing to show here. Press m for the blocks that are not suggested.")
            return
        review = self._reviews[current[0]]
        source.update(rows.source(self._board.memory.notes[review.path], review, current[1]))

    def _change(self, position: int, changed: Candidate, *, is_undo: bool = False) -> None:
        review = self._reviews[position]
        before = next(candidate for candidate in review.candidates if candidate.line == changed.line)
        if not is_undo:
            self._history.append((position, before))
        self._reviews[position] = review.with_candidate(changed)
        self._touched.add(key := (position, changed.line))
        self._board.remember(review, changed)
        self._save()
        if key in self._keys and changed.category == before.category:
            self._list.replace_option_prompt_at_index(
                self._keys.index(key), rows.fact_row(changed, review.date)
            )
            self._list.highlighted = self._keys.index(key)
            self._show_details()
        else:
            self._fill(key)

    def on_option_list_option_highlighted(self) -> None:
        if self._list.highlighted == 1:
            # The first destination's name is above the first fact, and the cursor never rests on it.
            self._list.scroll_home(animate=False)
        self._show_details()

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
        """Each press takes the next category."""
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
        self._fill()

    def action_move(self, step: int) -> None:
        is_at_the_end = step > 0 and self._list.highlighted == len(self._keys) - 1
        if not is_at_the_end:
            (self._list.action_cursor_down if step > 0 else self._list.action_cursor_up)()

    def action_filter(self) -> None:
        box = self.query_one(Input)
        box.display = True
        box.focus()

    def action_end_filter(self) -> None:
        box = self.query_one(Input)
        box.value, box.display = "", False
        self._list.focus()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._wanted = event.value.lower()
        self._fill()

    def on_input_submitted(self) -> None:
        self._list.focus()
