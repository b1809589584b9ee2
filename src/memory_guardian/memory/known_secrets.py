"""A value that is known for a credential in one place is one everywhere, even where nothing labels it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from memory_guardian.text.secrets import find_secrets
from memory_guardian.text.secrets.values import Secret

#: What a password or a key looks like from afar: a letter next to a digit or a symbol, or a change of case.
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
    """Nothing is read until it is asked."""

    #: The values in the credentials file, and the notes that may label others.
    saved: Callable[[], Iterable[str]] = tuple
    notes: Callable[[], Iterable[Source]] = tuple

    @cached_property
    def all(self) -> tuple[Secret, ...]:
        """For this, every note is searched."""
        return self._of(self.notes())

    def among(self, text: str) -> tuple[Secret, ...]:
        """Those that a short text holds. Only the notes that share an odd word with it are searched."""
        # Without its ends, since a flag or a full stop may cling to a value.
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
    """A password that is a plain word is far more often that word, and a provider's token is found anyway."""
    is_plain = value.isdigit() or (value.isalpha() and (value[1:].islower() or value.isupper()))
    return len(value) >= _SHORTEST and not is_plain and not find_secrets(value)
