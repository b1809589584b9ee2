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
    """A quick test that clears nearly every note."""
    return not text.isascii() and _SUSPECT.search(text) is not None


def hidden_in(text: str) -> Iterator[str]:
    """What each hidden stretch is made of. What it spells is never told, since an agent might obey it."""
    for found in filter(_hides, _HIDDEN.finditer(text)):
        if found["tags"]:
            yield f"{len(found['tags'])} tag characters"
        elif found["override"]:
            yield "a direction override"
        else:
            yield f"a run of {len(found['run'])} zero-width characters"


def visible(text: str) -> str:
    """The text without its hidden characters. What an override had turned round stays, the right way."""
    if not may_hide(text):
        return text
    return _HIDDEN.sub(lambda found: visible(found["overridden"] or "") if _hides(found) else found[0], text)


def _hides(found: re.Match[str]) -> bool:
    """A flag hides nothing, nor does the left-to-right override that phones put around a copied number."""
    is_number = found[0][0] == "\u202d" and not any(char.isalpha() for char in found["overridden"])
    return not found["flag"] and not is_number
