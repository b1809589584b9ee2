"""How much of a file a host loads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from memory_guardian.text.entries import EntryFormat

if TYPE_CHECKING:
    from memory_guardian.memory.note import Note


@dataclass(frozen=True)
class Load:
    """How full one cap is."""

    path: str
    used: int
    limit: int
    unit: str
    #: The first and last line that the agent will not see whole.
    cut: tuple[int, int] | None = None
    #: True when the limit is what the files before it left of a shared total.
    shared: bool = False


#: A host's way of loading a file. Given the file, its cap and what is left of any shared total, it returns
#: how full each limit is, and how much of the total the file takes.
Loader = Callable[["Note", "Cap", int | None], tuple[list[Load], int]]


@dataclass(frozen=True)
class Cap:
    """The limits of one file that the host loads, in characters and lines. 0 is no limit."""

    path: str
    load: Loader
    chars: int = 0
    lines: int = 0
    can_be_raised: bool = True
    #: Set where the file is a list of entries. The host then loads it whole, and refuses writes past the cap.
    entries: EntryFormat | None = None

    def resized(self, chars: int, lines: int = 0) -> "Cap":
        """This cap with the figures that a setting gives. 0 leaves a figure as it is."""
        chars = chars if self.can_be_raised else min(chars, self.chars)
        return replace(self, chars=chars or self.chars, lines=lines or self.lines)
