"""Files that consist of a list of entries, divided by separator lines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class EntryFormat:
    separator: str
    #: True if a single byte that is not UTF-8 stops the host from loading any of the entries.
    needs_utf8: bool = False

    def split(self, text: str) -> list[str]:
        """The entries of a text, without empty ones and without the space around each."""
        parts = re.split(f"(?m)^{re.escape(self.separator)}$", text)
        return [entry for part in parts if (entry := part.strip())]

    def joined(self, entries: Iterable[str]) -> str:
        """The text of these entries: no blank line beside a separator, and no line end after the last."""
        return f"\n{self.separator}\n".join(entries)

    def size(self, entries: Iterable[str]) -> int:
        """Return the length of the joined entries in code points. A repeated entry counts once."""
        return len(self.joined(dict.fromkeys(entries)))
