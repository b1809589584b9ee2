"""Files that are a list of entries, with a separator line between each two."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class EntryFormat:
    separator: str
    #: True where one byte that is not UTF-8 makes the host load none of the entries.
    needs_utf8: bool = False

    def split(self, text: str) -> list[str]:
        """The entries of a text, without empty ones and without the space around each."""
        parts = re.split(f"(?m)^{re.escape(self.separator)}$", text)
        return [entry for part in parts if (entry := part.strip())]

    def joined(self, entries: Iterable[str]) -> str:
        """The text of these entries: no blank line beside a separator, and no line end after the last."""
        return f"\n{self.separator}\n".join(entries)

    def size(self, entries: Iterable[str]) -> int:
        """The code points that these entries take. A repeated entry counts once."""
        return len(self.joined(dict.fromkeys(entries)))
