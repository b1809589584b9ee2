"""Track known credential values, so that they are also recognised where nothing labels them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from memory_guardian.text.secrets import find_secrets
from memory_guardian.text.secrets.values import Secret

#: A rough test for a password or key: a letter next to a digit or a symbol, or a change of case.
_SCRAMBLED = re.compile(r"[A-Za-z][\d!@#$%^&+~_-]|\d[A-Za-z]|[a-z][A-Z]")
_WORD = re.compile(r"[\w!@#$%^&+~.-]{8,}", re.ASCII)
_SHORTEST = 8
_MOST_SOUGHT = 30


class Source(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def own_secrets(self) -> list[Secret]: ...


@dataclass(frozen=True, eq=False)
class KnownSecrets:
    """The credential values known in a workspace. Notes are read only on first use."""

    #: The values in the credentials file, and the notes that may label others.
    saved: Callable[[], Iterable[str]] = tuple
    notes: Callable[[], Iterable[Source]] = tuple

    @cached_property
    def all(self) -> tuple[Secret, ...]:
        """Every known credential. Computing this searches every note."""
        return self._of(self.notes())

    def among(self, text: str) -> tuple[Secret, ...]:
        """Return the known credentials in a short text. Search only notes that share a key-like word."""
        # Trim each word's ends, since a flag or a full stop may be attached to a value.
        sought = {word[2:-1] for word in _WORD.findall(text) if _SCRAMBLED.search(word)}
        if "all" in self.__dict__ or len(sought) > _MOST_SOUGHT:
            known = self.all
        else:
            notes = self.notes() if sought else ()
            known = self._of(note for note in notes if any(word in note.text for word in sought))
        return tuple(secret for secret in known if secret.value in text)

    def _of(self, notes: Iterable[Source]) -> tuple[Secret, ...]:
        found = {value: Secret(0, 0, "a saved credential", value) for value in self.saved()}
        found |= {secret.value: secret for note in notes for secret in note.own_secrets}
        return tuple(secret for secret in found.values() if _is_worth_looking_for(secret.value))


NONE_KNOWN = KnownSecrets()


def _is_worth_looking_for(value: str) -> bool:
    """Return whether to search other text for this value.

    Skip short values and plain words, which would mostly match ordinary text, and provider tokens, which are
    detected anyway.
    """
    is_plain = value.isdigit() or (value.isalpha() and (value[1:].islower() or value.isupper()))
    return len(value) >= _SHORTEST and not is_plain and not find_secrets(value)
