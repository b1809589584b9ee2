"""Build a brief (a prompt of instructions and numbered statements), and parse the answer to it."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from memory_guardian.text.decoding import readable
from memory_guardian.text.secrets import mask

_OBJECT = re.compile(r'\{(?=\s*"(?!id"))')
#: Stop searching for the answer after this many JSON objects that are not it.
_MOST_FAILURES = 100
Answer = Mapping[str, Any]


class Brief(Protocol):
    @property
    def key(self) -> str:
        """The name of the list that an answer must have."""

    @property
    def token(self) -> str:
        """The id that ties an answer to this brief."""

    @property
    def text(self) -> str: ...


def token_of(contents: object) -> str:
    """Return a short hash that identifies a brief with these contents."""
    return hashlib.sha256(repr(contents).encode(errors="replace")).hexdigest()[:12]


def numbered(number: int, text: str) -> str:
    """Format a numbered statement. Later lines are indented, so that none can pose as a new statement."""
    return f"[{number}] " + "\n    ".join(filter(str.strip, text.splitlines()))


def brief_text(instructions: str, token: str, lines: Iterable[str]) -> str:
    """Return the text to send, with credentials masked and TOKEN in the instructions replaced."""
    return readable(mask("\n".join([instructions.replace("TOKEN", token).rstrip(), *lines]))) + "\n"


def id_in(value: object, most: int) -> int | None:
    """Return the value as a statement number from 1 to `most`, or None if it is not one."""
    return (
        int(str(value)) if re.fullmatch(r"[0-9]{1,9}", str(value)) and 1 <= int(str(value)) <= most else None
    )


def answer_in(text: str, key: str, brief: str = "") -> Answer | None:
    """Return the last JSON object that has a list under this key, ignoring any quoted from the brief."""
    decoder, found, at, failures = json.JSONDecoder(), None, 0, 0
    while failures < _MOST_FAILURES and (start := _OBJECT.search(text, at)):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            at, failures = start.end(), failures + 1
            continue
        is_quoted = text[start.start() : end] in brief
        if isinstance(value.get(key), list) or is_quoted:
            found, at = found if is_quoted else value, end
        else:  # the answer may be inside it
            at, failures = start.end(), failures + 1
    return found


def why_no_answer(text: str, key: str) -> str:
    """Say why `answer_in` finds no answer in a text, as the predicate of a sentence."""
    try:
        if start := _OBJECT.search(text):
            json.JSONDecoder().raw_decode(text, start.start())
    except (ValueError, RecursionError) as error:
        return f"is not valid JSON ({error})"
    return f'holds no JSON with a "{key}" list'
