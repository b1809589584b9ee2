"""File names, link labels and anchors that are made from a heading."""

import re
from functools import lru_cache

from memory_guardian.text import words
from memory_guardian.text.dates import MONTHS
from memory_guardian.text.decoding import readable

_MONTH = rf"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)}|sept)\.?"
_WHEN = re.compile(
    r"(?i)(?:\bweek of )?(?<!\d)(?:\d{4}[-/.年]\d\d?(?:[-/.月]\d\d?日?)?|\d\d?\.\d\d?\.\d{4}"
    rf"|\b{_MONTH} \d{{1,4}}\b(?:,? \d{{4}})?|\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)(?!\d)"
)
_ASIDE = re.compile(r"\([^()]{0,200}\)|（[^（）]{0,200}）")
_MARKUP = re.compile(
    r"!?\[([^\[\]]{0,200})\]\([^()]{0,400}\)|\[\[([^\[\]]{1,200})\]\]|[*`|\[\]<>@]|\.md\b|mem:"
)
_LONGEST_NAME = 40
_JOINING_WORDS = frozenset({"a", "an", "and", "the", "of", "for", "in", "on", "to", "with", "is", "vs"})


def bare(text: str) -> str:
    """Return the text on one line and without markup, so that it is safe to embed and adds no links."""
    return " ".join(readable(_MARKUP.sub(lambda match: match[1] or match[2] or "", text)).split())


def without_asides(heading: str) -> str:
    """Return the heading without parenthesised text, and without punctuation at either end."""
    return " ".join(_ASIDE.sub(" ", heading).split()).strip(" -—–:：.,")


def undated(heading: str) -> str:
    """Return the heading without markup, dates, times, parenthesised text, list number or decoration."""
    text = without_asides(_WHEN.sub(" ", _ASIDE.sub(" ", bare(heading))))
    return re.sub(r"^[\W_]*(?:\d{1,2}[.)] )?(?:[A-Z]{2,4}[TC] \W+)?|[^\w)\"'?]+$", "", text)


def first_words(text: str, width: int) -> str:
    """The text if it is short enough, or else its first whole words."""
    if len(text) <= width:
        return text
    start = text[: width + 1].rpartition(" ")[0] or text[:width]
    return start.rstrip(" -—–:,;(") + "…"


@lru_cache(maxsize=4096)
def subject_of(heading: str) -> str:
    """Return a heading's normalised words, without dates, times, parenthesised text or list numbers."""
    return words.plain(_WHEN.sub(" ", without_asides(bare(heading))))


def slug(plain: str, longest: int = _LONGEST_NAME) -> str:
    """Build a short file name, without an extension, from normalised words."""
    name = ""
    for word in plain.split():
        is_unspaced = words.UNSPACED_CHAR.match(word) and words.UNSPACED_CHAR.match(name[-1:])
        longer = name + word if is_unspaced or not name else f"{name}-{word}"
        if len(longer.encode()) > longest and name:
            break
        name = longer[:longest]
    start, _, last = name.rpartition("-")
    return start if start and last in _JOINING_WORDS else name


def anchor_of(heading: str) -> str:
    """Return the URL fragment that links to this heading."""
    return re.sub(r"[^\w -]", "", bare(heading).lower()).replace(" ", "-")
