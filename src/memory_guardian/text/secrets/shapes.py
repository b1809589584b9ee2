"""Find credentials by their format alone: providers' tokens, private keys and passwords in URLs.

A pattern in providers.tsv is tried only on text that contains one of its anchors. If two match at the same
position, the earlier row wins. A pattern's last part has no upper bound, so that the end of a long value is
masked too. The tests fill in the samples at random.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import filterfalse
from pkgutil import get_data
from typing import NamedTuple

from memory_guardian.text.secrets.values import Secret, compiled, is_password, is_token

#: Lookaheads that patterns use after a short or word-like prefix, so that identifiers in code do not match.
_LOOKAHEADS = {
    "<mixed>": r"(?=[\w-]{0,60}[a-z0-9][A-Z])",
    "<no words>": (
        r"(?!(?:[A-Z]?[a-z]{3,20}+|[-_][A-Z]{2,5}+(?=[-_])|[0-9_-]|The|For|And|Is|[IO]n|To"
        r"|Of){1,60}+(?![\w-]))"
    ),
}
#: An ANSI colour code, or a JSON or URL escape. It ends in a letter or digit, but a token may start after it.
_ESCAPE = r"(?:\[[\d;]{0,20}m|\\[nrt]|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|%[\dA-Fa-f]{2})$"
#: Turns each character that a token may hold into an x, and any other into a space.
_RUNS = bytes(ord("x" if chr(code).isalnum() or chr(code) in "_-./+=:~" else " ") for code in range(256))
_LONG_RUN = b"x" * 20
#: Most long words are paths: short words and numbers separated by punctuation.
_PLAIN_PATH = re.compile(
    r"(?:[-_./:]*+(?:[A-Za-z][a-z]{0,13}+|[A-Z]{2,9}+|\d{1,4}+)(?![A-Za-z\d]))++[-_./:]*+"
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|>){0,40}+"
    r"(?:[\w-]{1,20}: .{1,80}+\s{1,40}+){0,3}"
    r"[A-Za-z0-9+/=]{16,}+(?:(?:\s|\\n|>){1,40}+[A-Za-z0-9+/=]{16,}+)*+"
    r"(?:(?:\s|\\n|>|[A-Za-z0-9+/=]){0,100}-----END [A-Z ]{0,30}-----)?"
)
_URL_PASSWORD = r"://[^\s/:@]{0,80}:([^\s/@]{3,200})@[\w\[]"


class _Provider(NamedTuple):
    kind: str
    pattern: str


def by_shape(text: str, narrow: str) -> Iterator[Secret]:
    """Yield tokens, private keys and URL passwords. `narrow` is the text in ASCII, with the same offsets."""
    yield from tokens_in(narrow)
    if "\\" in narrow and ("\\_" in narrow or "\\-" in narrow):
        yield from _behind_markdown_escapes(narrow)
    for match in compiled(_PRIVATE_KEY).finditer(text) if "PRIVATE KEY" in narrow else ():
        yield Secret(*match.span(), "private key", match[0])
    for match in compiled(_URL_PASSWORD).finditer(text) if "://" in narrow and "@" in narrow else ():
        if is_password(match[1], is_certain=True) and match[1].lower() not in match[0][: -len(match[1]) - 2]:
            yield Secret(*match.span(1), "password in a URL", match[1])


def tokens_in(narrow: str) -> Iterator[Secret]:
    """Yield providers' tokens. For speed, search the whole text only if one of its long words matches."""
    runs, long_words = narrow.encode().translate(_RUNS), []
    start = runs.find(_LONG_RUN)
    while start >= 0:
        end = runs.find(b" ", start) % (len(runs) + 1)
        long_words.append(narrow[start:end])
        start = runs.find(_LONG_RUN, end)
    glimpse = " ".join(filterfalse(_PLAIN_PATH.fullmatch, long_words))
    return _tokens(narrow) if any(_tokens(glimpse, is_glimpse=True)) else iter(())


def provider_table() -> str:
    return (get_data(__package__, "providers.tsv") or b"").decode()


@cache
def _providers() -> list[tuple[str, _Provider]]:
    """Each anchor, with its provider."""
    table = provider_table()
    for name, lookahead in _LOOKAHEADS.items():
        table = table.replace(name, lookahead)
    rows = (row.split("\t") for row in table.splitlines()[1:])
    return [
        (anchor, _Provider(kind, pattern))
        for kind, anchors, pattern, *_ in rows
        for anchor in anchors.split()
    ]


def _tokens(text: str, *, is_glimpse: bool = False) -> Iterator[Secret]:
    """Yield providers' tokens. With `is_glimpse`, the text is an extract, so skip the word-start check."""
    possible = [provider for anchor, provider in _providers() if anchor in text] if text else []
    for kind, pattern in dict.fromkeys(possible):
        for match in compiled(pattern).finditer(text):
            lead = text[max(0, match.start() - 24) : match.start()]
            starts_a_word = is_glimpse or not lead[-1:].isalnum() or compiled(_ESCAPE).search(lead)
            if starts_a_word and is_token(match[0][4:]):
                yield Secret(*match.span(), kind, match[0])


def _behind_markdown_escapes(text: str) -> Iterator[Secret]:
    """Yield tokens in which a Markdown editor has escaped underscores or hyphens with backslashes."""
    for word in re.finditer(r"(?<!\S)\S{20,}", text):
        if "\\" in word[0]:
            kept = [word.start() + match.start(1) for match in re.finditer(r"(?:\\(?=[-_]))?(.)", word[0])]
            for token in _tokens("".join(text[index] for index in kept)):
                start, end = kept[token.start], kept[token.end - 1] + 1
                yield Secret(start, end, token.kind, text[start:end])
