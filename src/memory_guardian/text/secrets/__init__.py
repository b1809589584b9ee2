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
    """The credentials that the text itself gives away, in order of position."""
    narrow = _narrow(text)
    pointers = [pointer.span() for pointer in POINTER.finditer(text)] if "[CREDENTIAL_" in text else []
    # A pointer stands where a value stood, so the label before it would make it one.
    labelled = (
        secret
        for secret in by_label(text, narrow)
        if not any(start < secret.end and secret.start < end for start, end in pointers)
    )
    return _without_overlaps((*by_shape(text, narrow), *labelled), text)


def with_repeats(text: str, found: list[Secret], known: Iterable[Secret]) -> list[Secret]:
    """Those that were `found`, and each place where a `known` value stands, whatever stands around it."""
    repeats = [
        Secret(*match.span(), secret.kind, secret.value)
        for secret in known
        if secret.value in text
        for match in re.finditer(_standing_alone(secret.value), text)
    ]
    return _without_overlaps((*found, *repeats), text) if repeats else found


def mask(text: str, known: Sequence[Secret] = (), stand_in: Callable[[Secret], str] = lambda _: MASK) -> str:
    """Replace every credential in `text`, and every repeat of a `known` one, whatever stands around it."""
    found = find_secrets(text)
    pieces, done = [], 0
    for secret in with_repeats(text, found, {one.value: one for one in (*known, *found)}.values()):
        pieces += [text[done : secret.start], stand_in(secret)]
        done = secret.end
    return "".join(pieces) + text[done:]


def without_tokens(text: str) -> str:
    """The text with providers' tokens masked.

    None holds a quote, so this is safe for JSON that is already written.
    """
    for token in {token.value for token in tokens_in(_narrow(text))}:
        text = text.replace(token, MASK)
    return text


def _narrow(text: str) -> str:
    """One emoji makes every search of a string several times slower. This copy has the same offsets."""
    return text if text.isascii() else text.encode("ascii", "replace").decode()


def _standing_alone(value: str) -> str:
    """A short value may be part of a longer word by chance.

    Only the option -p is written right against one.
    """
    if len(value) > 11:
        return re.escape(value)
    return rf"(?:(?<![A-Za-z0-9])|(?<=-p)){re.escape(value)}(?![A-Za-z0-9])"


def _without_overlaps(secrets: Iterable[Secret], text: str) -> list[Secret]:
    """Where two overlap they become one, of the kind of the earlier and more specific."""
    found: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > found[-1].end:
            start = found[-1].start
            found[-1] = Secret(start, secret.end, found[-1].kind, text[start : secret.end])
    return found
