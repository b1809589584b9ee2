"""Characters that a model reads and a person cannot see."""

import re
from collections.abc import Iterator

_TAGS = "\U000e0000-\U000e007f"
#: Emoji, Persian and Indic scripts join with one or two such characters, never with a run.
_ZERO_WIDTH = "\u200b-\u200d\u2060-\u2064\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef"
_HIDDEN = re.compile(
    "(?P<flag>\U0001f3f4[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7}\U000e007f)"
    f"|(?P<tags>[{_TAGS}]+)"
    "|(?P<override>[\u202d\u202e](?P<overridden>[^\n\u202c-\u202e]*)\u202c?)"
    f"|(?P<run>[{_ZERO_WIDTH}]{{4,}})"
)
_SUSPECT = re.compile(f"[{_TAGS}\u202d\u202e{_ZERO_WIDTH}](?:[{_ZERO_WIDTH}]|(?<![{_ZERO_WIDTH}]))")


def may_hide(text: str) -> bool:
    """Return whether the text might contain hidden characters. This fast check rules out most notes."""
    return not text.isascii() and _SUSPECT.search(text) is not None


def hidden_in(text: str) -> Iterator[str]:
    """Describe each run of hidden characters, but never its content, which an agent might obey."""
    for found in filter(_hides, _HIDDEN.finditer(text)):
        if found["tags"]:
            yield f"{len(found['tags'])} tag characters"
        elif found["override"]:
            yield "a direction override"
        else:
            yield f"a run of {len(found['run'])} zero-width characters"


def visible(text: str) -> str:
    """Remove hidden characters. Text inside a direction override is kept, in its stored order."""
    if not may_hide(text):
        return text
    return _HIDDEN.sub(lambda found: visible(found["overridden"] or "") if _hides(found) else found[0], text)


def _hides(found: re.Match[str]) -> bool:
    """Return whether a match hides text.

    A flag emoji does not, nor does the left-to-right override that phones put around a copied number.
    """
    is_number = found[0][0] == "\u202d" and not any(char.isalpha() for char in found["overridden"])
    return not found["flag"] and not is_number
