"""What a credential's value looks like, as against a sample, a name, a path or a word."""

import re
from dataclasses import dataclass, field
from functools import cache

#: Patterns are compiled on first use, since most runs meet few of them.
compiled = cache(re.compile)

_PLACEHOLDER = (
    r"(?i)xxxx|\*\*\*|\.\.\.|…|example|your[-_ ]|[-_]here\b|redacted|placeholder|changeme|dummy|^[<{\[(%~/]"
    r"|^\$(?-i:[A-Z_\d]+|[a-z_]+|[A-Za-z_:.]+)$|\$[{(]"
    r"|(?:process|os|import\.meta)\.env|getenv|secrets\.|^op://|^https?://|^(?:my|some"
    r"|the)?[-_]?pass(?:word)?$"
)
_IDENTIFIER = (
    r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[\w.]+[(\[].*|[\w./-]+\.[a-z]{2,4}"
)
_STATES = frozenset(
    """required optional unknown missing changed rotated removed updated expired invalid correct incorrect
    protected encrypted hashed stored configured provided enabled disabled string secret hidden masked
    unchanged pending needed default generated working failed passed undefined""".split()  # noqa: SIM905
)
_ABOUT_PASSWORDS = (
    r"(?i)1password|bitwarden|keepass\w*|lastpass|keychain|bcrypt|argon2\w*|sha-?\d+|base64|ed25519|oauth2?"
    r"|\d+\+?-?(?:char|bit|digit|byte)\w*|\d{4}-\d\d-\d\d\S*"
)
#: A count, a version, a time, a hash, a path, a call, an address, or a name with a number such as "gpt-4o".
_FORMULA = (
    r"[A-Za-z]{0,2}[\W\d]+[A-Za-z]{0,3}|[a-f\d]+|.*[/(*].*|[\w.+-]+@[\w-]+\.[\w.]+|\w+@[\d.]+"
    r"|[A-Za-z]{2,12}\d?(?:[-_.](?:[A-Za-z]{1,12}\d{0,2}|\d{1,4}[A-Za-z]?))+"
)
_SHORTEST_KEY = 16
#: The mean length of the words in a name, at least, and how often a key changes between kinds of character.
_SHORTEST_WORDS, _FEWEST_CHANGES = 4, 3


@dataclass(frozen=True)
class Secret:
    start: int
    end: int
    kind: str
    value: str = field(repr=False)


def is_token(body: str) -> bool:
    """Not a documentation sample such as xxxx or ...EXAMPLE, and not hyphenated words."""
    if len(set(body)) < 7 or re.search(r"(?i)xxxxx|example|your[-_]|redacted|placeholder", body):
        return False
    return not re.fullmatch(r"[a-z]{1,14}\d{0,4}(?:[-_.](?:[a-z]{1,14}\d{0,4}|\d{1,4}))+", body)


def is_random(value: str) -> bool:
    """Whether a machine made it up: it falls into pieces that are too short for the words of a name."""
    if len(value) < _SHORTEST_KEY or not is_token(value) or compiled(_PLACEHOLDER).search(value):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    changes = len(re.findall(r"(?=[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z])", value))
    has_digits_within = (
        value.isalnum() and len(re.findall(r"(?=[A-Za-z]\d|\d[A-Za-z])", value)) >= _FEWEST_CHANGES
    )
    is_scrambled = sum(map(len, pieces)) < len(pieces) * _SHORTEST_WORDS
    return has_digits_within or (is_scrambled and changes >= max(_FEWEST_CHANGES, len(value) // 10))


def is_mixed(value: str) -> bool:
    """Letters with digits or symbols among them, as no word and no formula has."""
    return not compiled(_FORMULA).fullmatch(value) and bool(
        re.search(r"[A-Za-z][\d!@#$%^&]|\d[A-Za-z]", value)
    )


def is_password(value: str, *, is_certain: bool) -> bool:
    """A plain word passes only where its place makes that certain: quoted, alone on its line or in a URL."""
    if len(value) < 6 or len(set(value)) < 4 or value.lower() in _STATES or not value.isascii():
        return False
    if value.count(" ") > 4 or compiled(_PLACEHOLDER).search(value):
        return False
    if compiled(_IDENTIFIER).fullmatch(value) or compiled(_ABOUT_PASSWORDS).fullmatch(value):
        return False
    if re.fullmatch(r"[A-Za-z][a-z]*(?:[-_/ ][A-Za-z][a-z]*)*", value):
        # Two or three words describe a password. Four or five are one.
        return (
            is_certain and len(value) >= 8 and "/" not in value and len(re.split("[- ]", value)) in (1, 4, 5)
        )
    return is_certain or bool(re.search(r"[\d!@#$%^&*]", value))
