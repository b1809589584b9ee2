"""Read and write the git-ignored credentials file (format 1), and the pointers to it that notes contain."""

import json
import re
from collections.abc import Sequence

from memory_guardian.text.decoding import decode
from memory_guardian.text.splice import append

_HEADER = "# Credentials saved by Guardian, format 1. Git ignores this file: back it up yourself."
POINTER = re.compile(r"\[CREDENTIAL_\d{1,9} in [^\]\n]{1,80}\]")
_ENTRY = re.compile(r"^(CREDENTIAL_\d{1,9})=(?:'([^']*)'|(\".*\"))$", re.MULTILINE)


def values_in(data: bytes) -> dict[str, str]:
    """Return the values in a credentials file, by name."""
    return {entry[1]: _value(entry) for entry in _ENTRY.finditer(decode(data)[0])}


def names_in(data: bytes) -> set[str]:
    """Return the names that have a value, including entries that were edited into another syntax."""
    return set(re.findall(r"(?m)^(?:export )?(CREDENTIAL_\d+)=.", decode(data)[0]))


def name_in(pointer: str) -> str:
    return pointer[1:].partition(" ")[0]


def with_entry(data: bytes, name: str, value: str, comment: str) -> bytes:
    """Return the file with a new entry: single-quoted, or a JSON string if the value has a single quote."""
    quoted = json.dumps(value, ensure_ascii=False) if "'" in value else f"'{value}'"
    entry: Sequence[str] = ["", f"# {' '.join(comment.split())}", *f"{name}={quoted}".split("\n")]
    return append(data, entry if data else [_HEADER, *entry])


def _value(entry: re.Match[str]) -> str:
    try:
        return entry[2] if entry[3] is None else str(json.loads(entry[3]))
    except ValueError:
        return entry[3]
