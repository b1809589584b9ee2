"""A file that is a list of entries, with a line § between each two."""

import re
from collections.abc import Iterable

MARK = "§"
_SEPARATOR = f"\n{MARK}\n"


def split(text: str) -> list[str]:
    """Without empty entries, and without the space around each."""
    return [entry for part in re.split(f"(?m)^{MARK}$", text) if (entry := part.strip())]


def joined(entries: Iterable[str]) -> str:
    """The one form that the host accepts: no blank line beside a separator, and no line end
    after the last.
    """
    return _SEPARATOR.join(entries)


def size(entries: Iterable[str]) -> int:
    """As the host counts it: in code points, and each entry once."""
    return len(joined(dict.fromkeys(entries)))
