"""Normalise text into comparable words, ignoring case, punctuation, markup and spacing."""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from typing import Generic, TypeVar

_Key = TypeVar("_Key")
_MOST_REMEMBERED = 250_000

# Scripts written without spaces. Each character is a word, and each pair of neighbours a term.
UNSPACED_CHAR = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_NUMBER_OR_BOX = re.compile(r"\n[ \t>]{0,16}(?:\d{1,3}[.)] (?:\[[ xX]\])?|[-*+] \[[ xX]\])")
_PUNCTUATION = bytes(c if c > 127 or c == 10 or chr(c).isalnum() else 32 for c in range(256))

NEGATIONS = frozenset(
    """no not never dont doesnt didnt cant cannot isnt arent wasnt wont shouldnt mustnt avoid
    nicht nie niemals kein keine nunca não jamais не нет никогда 不 没 勿 禁""".split()  # noqa: SIM905
)
_FILLER = NEGATIONS | frozenset(
    """a about after all also always an and any are as at be because been before being but by can could did do
    does each every for from had has have he her his i if in into is it its just may me must my of on or our
    over shall she should so than that the their them then there these they this those to too us very via was
    we were what when where which while who will with would you your
    das der die ein eine ist und de del el en la las los y da os um uma le les и в на с""".split()  # noqa: SIM905
)


class _LookupTable(dict[_Key, str], Generic[_Key]):
    """A dict that computes missing values, so that `translate` and `map` stay in C on cache hits."""

    def __init__(self, compute: Callable[[_Key], str]) -> None:
        self.compute = compute

    def __missing__(self, key: _Key) -> str:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[key] = value = self.compute(key)
        return value


def _fold(code: int) -> str:
    char = chr(code)
    if char in "’‘ʼ":
        return ""
    if unicodedata.category(char)[0] not in "LNM" or "\ufe00" <= char <= "\ufe0f" or char == "\u20e3":
        return " "
    folded = unicodedata.normalize("NFKC", char).casefold()
    return f" {folded} " if UNSPACED_CHAR.match(folded) else folded


def _stem(word: str) -> str:
    if word in _FILLER:
        return ""
    if not word.isalpha() or len(word) < 3:
        return word
    if not word.isascii():
        return word[:6]
    for ending in ("ments", "ment", "ing", "ies", "ied", "ed", "es", "ly", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 2 and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


_FOLDED = _LookupTable(_fold)
stem = _LookupTable(_stem).__getitem__


def plain_lines(text: str) -> list[str]:
    """Each line as lower-case words with one space between. List numbers and task boxes are dropped."""
    text = _NUMBER_OR_BOX.sub("\n", "\n" + text).lower()
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: run[0].translate(_FOLDED), unicodedata.normalize("NFC", text))
    bare = text.encode().translate(_PUNCTUATION, b"'").decode()
    return list(map(" ".join, map(str.split, bare[1:].split("\n"))))


def plain(text: str) -> str:
    return " ".join(filter(None, plain_lines(text)))


def unspaced_pairs(parts: list[str]) -> list[str]:
    return [a + b for a, b in pairwise(parts) if UNSPACED_CHAR.match(a) and UNSPACED_CHAR.match(b)]


def _mixed_terms(words: str) -> list[str]:
    parts = words.split()
    if not UNSPACED_CHAR.search(words):
        return list(filter(None, map(stem, parts)))
    found = [stem(part) for part in parts if not UNSPACED_CHAR.match(part)]
    return [*filter(None, found), *(unspaced_pairs(parts) or filter(UNSPACED_CHAR.match, parts))]


def terms(words: str) -> frozenset[str]:
    """Return the terms of text normalised by `plain`: its word stems, without stop words."""
    if words.isascii():
        return frozenset(filter(None, map(stem, words.split())))
    return frozenset(_mixed_terms(words))


def word_count(words: str) -> int:
    """Count the words in text normalised by `plain`. Two CJK or Thai characters count as one word."""
    total = words.count(" ") + 1 if words else 0
    return total if words.isascii() else total - len(UNSPACED_CHAR.findall(words)) // 2


def estimate_tokens(text: str) -> int:
    """Estimate the token count: one per four ASCII characters, and one per CJK character."""
    if text.isascii():
        return -(-len(text) // 4)
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return round(len(text) / 4 + extra_bytes * 0.375)
