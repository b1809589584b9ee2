"""The review screen that commands share: a list of choices in groups, above the details of one."""

from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from memory_guardian.render.terminal import safe

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")


class _Choices(OptionList):
    """The list of choices. Enter ends the review, and a click only moves the cursor."""

    BINDINGS: ClassVar[list[BindingType]] = [("enter", "app.finish")]


class ChoiceScreen(App[_Result], Generic[_Key, _Result]):
    """The base of the review screens. Subclasses supply `groups`, `totals`, `details`, `is_open` and keys."""

    CSS = """
    #totals, #keys { height: auto; text-style: reverse; }
    #facts { height: 1fr; max-height: 100%; border: none; padding: 0; }
    #facts { text-wrap: nowrap; text-overflow: ellipsis; }
    #source { height: 40%; border-top: solid gray; }
    #filter { height: 1; border: none; padding: 0; display: none; }
    """
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "#facts"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("slash", "filter"),
        ("escape", "end_filter"),
        ("exclamation_mark", "next_open"),
        ("j", "move(1)"),
        ("k", "move(-1)"),
        ("q", "quit"),
        Binding("ctrl+c", "quit", priority=True),
    ]
    HELP = ""

    def __init__(self) -> None:
        super().__init__()
        #: The choice in each row of the list. A group's title has none.
        self.keys: list[_Key | None] = []
        #: The filter's text, in lower case.
        self.wanted = ""

    def groups(self) -> dict[str, list[tuple[_Key, Text]]]:
        """Return the rows to show, under their titles."""
        raise NotImplementedError

    def totals(self) -> str:
        raise NotImplementedError

    def details(self, key: _Key | None) -> Text:
        raise NotImplementedError

    def is_open(self, key: _Key) -> bool:
        """Return whether this choice waits for an answer."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Static("Reading...", id="totals", markup=False)
        yield _Choices(id="facts")
        yield Input(placeholder="Filter. Enter keeps it, Esc clears it.", id="filter")
        yield Static(id="source")
        yield Static(self.HELP, id="keys")

    @property
    def rows(self) -> OptionList:
        return self.screen_stack[0].query_one(OptionList)

    @property
    def current(self) -> _Key | None:
        row = self.rows.highlighted
        return self.keys[row] if row is not None and row < len(self.keys) else None

    def fill(self, follow: _Key | None = None) -> None:
        """Build the list again, with the cursor on the same choice."""
        follow, options, self.keys = follow or self.current, [], []
        for title, own in sorted(self.groups().items()):
            options.append(Option(Text(f"{safe(title)} ({len(own):,})", "bold cyan"), disabled=True))
            options += [Option(text) for _, text in own]
            self.keys += [None, *(key for key, _ in own)]
        self.rows.set_options(options)
        if options:
            self.rows.highlighted = self.keys.index(follow) if follow and follow in self.keys else 1
        self.show_details()

    def show_details(self) -> None:
        self.screen_stack[0].query_one("#totals", Static).update(self.totals())
        self.screen_stack[0].query_one("#source", Static).update(self.details(self.current))

    def on_option_list_option_highlighted(self) -> None:
        if self.rows.highlighted == 1:
            # The first group's title is above the first choice, and the cursor never rests on it.
            self.rows.scroll_home(animate=False)
        self.show_details()

    def action_next_open(self) -> None:
        waiting = [row for row, key in enumerate(self.keys) if key and self.is_open(key)]
        if waiting:
            self.rows.highlighted = next(
                (row for row in waiting if row > (self.rows.highlighted or 0)), waiting[0]
            )

    def action_move(self, step: int) -> None:
        is_at_the_end = step > 0 and self.rows.highlighted == len(self.keys) - 1
        if not is_at_the_end:
            (self.rows.action_cursor_down if step > 0 else self.rows.action_cursor_up)()

    def action_filter(self) -> None:
        box = self.query_one(Input)
        box.display = True
        box.focus()

    def action_end_filter(self) -> None:
        box = self.query_one(Input)
        box.value, box.display = "", False
        self.rows.focus()

    def on_input_changed(self, event: Input.Changed) -> None:
        self.wanted = event.value.lower()
        self.fill()

    def on_input_submitted(self) -> None:
        self.rows.focus()
