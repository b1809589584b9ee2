"""Find credentials in text, and mask them."""

import re
from collections.abc import Callable, Iterable, Sequence

from memory_guardian.text.credentials_file import POINTER
from memory_guardian.text.secrets.labels import by_label
from memory_guardian.text.secrets.shapes import by_shape, tokens_in
from memory_guardian.text.secrets.values import Secret

__all__ = ["MASK", "Secret", "find_secrets", "mask", "with_repeats", "without_tokens"]

MASK = "[secret]"


def find_secrets(text: str) -> list[Secret]:
    """Return the credentials that can be detected from the text alone, in order of position."""
    narrow = _narrow(text)
    pointers = [pointer.span() for pointer in POINTER.finditer(text)] if "[CREDENTIAL_" in text else []
    # A pointer follows the label of the value it replaced, so it would be mistaken for a credential.
    labelled = (
        secret
        for secret in by_label(text, narrow)
        if not any(start < secret.end and secret.start < end for start, end in pointers)
    )
    return _without_overlaps((*by_shape(text, narrow), *labelled), text)


def with_repeats(text: str, found: list[Secret], known: Iterable[Secret]) -> list[Secret]:
    """Return the `found` credentials plus every occurrence of a `known` value, labelled or not."""
    repeats = [
        Secret(*match.span(), secret.kind, secret.value)
        for secret in known
        if secret.value in text
        for match in re.finditer(_standing_alone(secret.value), text)
    ]
    return _without_overlaps((*found, *repeats), text) if repeats else found


def mask(text: str, known: Sequence[Secret] = (), stand_in: Callable[[Secret], str] = lambda _: MASK) -> str:
    """Replace every credential in `text`, and every occurrence of a `known` one, labelled or not."""
    found = find_secrets(text)
    pieces, done = [], 0
    for secret in with_repeats(text, found, {one.value: one for one in (*known, *found)}.values()):
        pieces += [text[done : secret.start], stand_in(secret)]
        done = secret.end
    return "".join(pieces) + text[done:]


def without_tokens(text: str) -> str:
    """Return the text with providers' tokens masked.

    No token contains a quote, so this is safe on serialised JSON.
    """
    for token in {token.value for token in tokens_in(_narrow(text))}:
        text = text.replace(token, MASK)
    return text


def _narrow(text: str) -> str:
    """Return an ASCII copy with the same offsets. One emoji makes searches several times slower."""
    return text if text.isascii() else text.encode("ascii", "replace").decode()


def _standing_alone(value: str) -> str:
    """Return a regex for the value. A short one must be a whole word, or directly follow the -p option."""
    if len(value) > 11:
        return re.escape(value)
    return rf"(?:(?<![A-Za-z0-9])|(?<=-p)){re.escape(value)}(?![A-Za-z0-9])"


def _without_overlaps(secrets: Iterable[Secret], text: str) -> list[Secret]:
    """Merge overlapping credentials. The result has the kind of the first, or the more specific on a tie."""
    found: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > found[-1].end:
            start = found[-1].start
            found[-1] = Secret(start, secret.end, found[-1].kind, text[start : secret.end])
    return found
