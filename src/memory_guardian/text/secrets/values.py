"""Tell a credential's value from a placeholder, a name, a path or an ordinary word."""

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
#: A name's words have at least the first mean length. A key switches between letters, digits and case at
#: least the second number of times.
_SHORTEST_WORDS, _FEWEST_CHANGES = 4, 3


@dataclass(frozen=True)
class Secret:
    start: int
    end: int
    kind: str
    value: str = field(repr=False)


def is_token(body: str) -> bool:
    """Return whether this may be a real token: not a sample (xxxx, ...EXAMPLE) or hyphenated words."""
    if len(set(body)) < 7 or re.search(r"(?i)xxxxx|example|your[-_]|redacted|placeholder", body):
        return False
    return not re.fullmatch(r"[a-z]{1,14}\d{0,4}(?:[-_.](?:[a-z]{1,14}\d{0,4}|\d{1,4}))+", body)


def is_random(value: str) -> bool:
    """Return whether the value looks machine-generated: its pieces are too short to be words."""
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
    """Return whether the value mixes letters with digits or symbols, and is not a version, path or such."""
    return not compiled(_FORMULA).fullmatch(value) and bool(
        re.search(r"[A-Za-z][\d!@#$%^&]|\d[A-Za-z]", value)
    )


def is_password(value: str, *, is_certain: bool) -> bool:
    """Return whether the value could be a password.

    A plain word counts only with `is_certain`, meaning that it is quoted, alone on its line or in a URL.
    """
    if len(value) < 6 or len(set(value)) < 4 or value.lower() in _STATES or not value.isascii():
        return False
    if value.count(" ") > 4 or compiled(_PLACEHOLDER).search(value):
        return False
    if compiled(_IDENTIFIER).fullmatch(value) or compiled(_ABOUT_PASSWORDS).fullmatch(value):
        return False
    if re.fullmatch(r"[A-Za-z][a-z]*(?:[-_/ ][A-Za-z][a-z]*)*", value):
        # Two or three words probably describe a password. Four or five are probably a passphrase.
        return (
            is_certain and len(value) >= 8 and "/" not in value and len(re.split("[- ]", value)) in (1, 4, 5)
        )
    return is_certain or bool(re.search(r"[\d!@#$%^&*]", value))
