"""An audit's verdicts on the review screen, each statement above its evidence."""

from collections import Counter
from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from memory_guardian.cli.screen import ChoiceScreen
from memory_guardian.memory.verdicts import Untrue
from memory_guardian.render.audit import side_by_side
from memory_guardian.render.terminal import as_text, safe

_BOXES = {True: ("[x]", "green"), False: ("[ ]", "dim"), None: ("[!]", "bold yellow")}


class AuditScreen(ChoiceScreen[Untrue, dict[Untrue, bool | None]]):
    """The screen for verdicts. It returns True (confirmed), False (dismissed) or None (open) for each."""

    CSS = ChoiceScreen.CSS + "#source { height: auto; min-height: 40%; max-height: 75%; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("space", "toggle_mark"),
        ("y", "answer(True)"),
        ("n", "answer(False)"),
    ]
    HELP = "y strike it  n still true  ! next open  / filter  Enter done  q quit"

    def __init__(self, statements: Mapping[Untrue, str]) -> None:
        super().__init__()
        self._statements = statements
        self._answers: dict[Untrue, bool | None] = {
            one: None if one.waits_because else True for one in statements
        }

    def on_mount(self) -> None:
        self.fill()

    def groups(self) -> dict[str, list[tuple[Untrue, Text]]]:
        found: dict[str, list[tuple[Untrue, Text]]] = {}
        for untrue, statement in self._statements.items():
            if self.wanted in f"{untrue.path} {statement}".lower():
                row = Text.assemble(
                    _BOXES[self._answers[untrue]], " ", safe(" ".join(statement.split())[:300])
                )
                row.highlight_words([safe(untrue.words)], "strike")
                found.setdefault(untrue.path, []).append((untrue, row))
        return found

    def totals(self) -> str:
        counts = Counter(self._answers.values())
        return f"{counts[True]} to strike | {counts[False]} dismissed | {counts[None]} to answer"

    def details(self, key: Untrue | None) -> Text:
        return Text(as_text(side_by_side(key, self._statements[key])) if key else "")

    def is_open(self, key: Untrue) -> bool:
        return self._answers[key] is None

    def action_toggle_mark(self) -> None:
        self.action_answer(not (self.current and self._answers[self.current]))

    def action_answer(self, is_untrue: bool) -> None:
        if self.current:
            self._answers[self.current] = is_untrue
            self.fill()
            self.action_move(1)

    def action_finish(self) -> None:
        self.exit(self._answers)
