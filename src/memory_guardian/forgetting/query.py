"""The words to forget, and how to match them in text and remove them."""

import posixpath
import re
import unicodedata
from dataclasses import dataclass

from memory_guardian.errors import GuardianError
from memory_guardian.text import words


@dataclass(frozen=True)
class Query:
    #: Each typed word as plain text, which may have several parts, as "e-mail" does. All must match.
    phrases: tuple[str, ...]

    @property
    def plain(self) -> str:
        return " ".join(self.phrases)

    def matches(self, text: str) -> bool:
        """Whether the text holds every word, in any letter case, also as a plural or a possessive."""
        plain = f" {words.plain(text)} "
        return all(f" {phrase} " in plain or f" {phrase}s " in plain for phrase in self.phrases)

    def out_of_path(self, path: str) -> str:
        """Return the path without the query's words, if it holds them all."""
        stem, ending = posixpath.splitext(path)
        return (
            "/".join(self.out_of(name) or "note" for name in stem.split("/")) + ending
            if self.matches(stem)
            else path
        )

    def out_of(self, text: str) -> str:
        """Return a name or a sentence without the query's words."""
        spelled = "|".join(r"[\W_]*".join(map(re.escape, phrase.split())) for phrase in self.phrases)
        pattern = rf"(?i)[-_ ]?(?<![a-z\d])(?:{spelled})(?:'?s)?(?![a-z\d])"
        rest, times = re.subn(pattern, "", unicodedata.normalize("NFC", text))
        return rest.strip("-_ ") if times else text


def query_of(typed: str) -> Query:
    """Return the query for what someone typed. Words such as "the" count only if there are no others."""
    phrases = [phrase for word in typed.split() if (phrase := words.plain(word))]
    if not phrases:
        raise GuardianError("There are no words to look for.", 'Give some: guardian forget "old address"')
    telling = [phrase for phrase in phrases if words.terms(phrase) or phrase in words.NEGATIONS]
    return Query(tuple(dict.fromkeys(telling or phrases)))
