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
    #: The first and last line of the part that the host truncates.
    cut: tuple[int, int] | None = None
    #: True if `limit` is the remainder of a total that is shared with files loaded earlier.
    shared: bool = False


#: Models how a host loads a file. Takes the file, its cap and the remainder of any shared total. Returns the
#: usage of each limit, and how much of the total the file uses.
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
        """Return this cap with limits from the settings. 0 leaves a limit unchanged."""
        chars = chars if self.can_be_raised else min(chars, self.chars)
        return replace(self, chars=chars or self.chars, lines=lines or self.lines)
