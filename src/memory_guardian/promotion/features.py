"""Extract the model's features from each unit: structure, named objects, cues, context and words."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

from memory_guardian.memory.note import Note
from memory_guardian.promotion.cues import cues_in
from memory_guardian.promotion.units import Unit, without_digits
from memory_guardian.text import words

Features = dict[str, float]

_BUCKETS = 1 << 16
LOOKED_AT = 1_200
# Durable facts and progress reports use the same verbs. The objects that they name tell them apart.
OBJECTS = {
    "path": r"[\w~.]/[\w.-]{1,60}/[\w.-]|~/",
    "file": r"\w\.(?:py|sh|js|ts|json|ya?ml|toml|env|conf|service|plist|db)\b",
    "address": r"https?://|\d\.\d{1,3}\.\d{1,3}\.\d|localhost|\w\.(?:com|io|dev|net|org|ai|app|cn)\b",
    "port": r"(?i)\bport \d|[a-z]:\d{4,5}\b",
    "schedule": r"(?i)\*/\d|\* \* \*|\b(?:every|daily|nightly|weekly|hourly)\b|每[天日周小]",
    "setting": r"\b[A-Z]{2,20}_[A-Z_]{2,40}|\w=\w| --[a-z]",
}
_SHAPES = {
    "code-span": r"`",
    "label": r"^\W{0,4}\*\*[^*]{1,40}\*\*",
    "timed": r"^\W{0,6}\d\d?:\d\d",
    "time": r"\d\d:\d\d",
    "tick": r"✅|\[[xX]\]|✓",
    "open-task": r"^\W{1,4}\[ \]",
    "amount": r"\d%|[$€¥]\d",
    "hash": r"\b[0-9a-f]{7,40}\b",
    "speaker": r"(?i)^\W{0,4}(?:user|assistant|system|human)\W{0,2}:",
    "question": r"[?？]",
    "arrow": r"→|->",
    "reason": r" — | - |——",
    "ends-open": r"[:：]\W{0,2}$",
    "numbered": r"^\d{1,3}[.)] ",
    "first-person": r"\b(?:I|my|me)\b|我",
    "second-person": r"\b[Yy]our?\b|你|您",
    "quote": r'["“「]',
}
# For speed, a pattern is tried only on text that contains one of these characters.
_NEEDS = {
    "path": "/",
    "port": "0123456789",
    "setting": "_=-",
    "code-span": "`",
    "label": "*",
    "timed": ":",
    "time": ":",
}
_NEEDS |= {
    "tick": "✅✓[",
    "open-task": "[",
    "amount": "%$€¥",
    "hash": "0123456789",
    "speaker": ":",
    "question": "?？",
}
_NEEDS |= {"arrow": "→>", "reason": "—-", "ends-open": ":：", "quote": '"“「', "file": ".", "address": ".:l"}
_PATTERNS = [
    (f"has:{name}", frozenset(_NEEDS.get(name, "")), re.compile(pattern).search)
    for name, pattern in (OBJECTS | _SHAPES).items()
]


@dataclass(frozen=True)
class Seen:
    """The features of one unit."""

    own: Features
    #: The features of its log, section and headings. The units of a section share one dict.
    around: Features
    #: The hash buckets of its words. Each has the value `word_value`.
    buckets: tuple[str, ...]

    @property
    def word_value(self) -> float:
        return _word_value(len(self.buckets))

    def as_one_row(self) -> Features:
        """Return all its features in one dict, for training."""
        row = dict(self.around)
        for bucket in self.buckets:
            row[bucket] = row.get(bucket, 0.0) + self.word_value
        return row | self.own


def features_of(note: Note, units: Sequence[Unit], recurring: Mapping[str, int]) -> list[Seen]:
    """Return the features of each unit of one log."""
    rows = [_own(note, unit, recurring) for unit in units]
    # The kind of log or section matters too: it may be a transcript, a digest, or a day of setup.
    sections: dict[tuple[str, ...], list[Features]] = {}
    for unit, row in zip(units, rows, strict=True):
        sections.setdefault(unit.headings, []).append(row)
    whole = _shares("log", rows) | {"log-size": math.log1p(len(units)) / 4}
    around = {
        headings: whole
        | _shares("section", own)
        | {"section-size": math.log1p(len(own)) / 3}
        | _heading(headings)
        for headings, own in sections.items()
    }
    return [
        Seen(row, around[u.headings], _buckets("w", u.plain[:LOOKED_AT]))
        for u, row in zip(units, rows, strict=True)
    ]


def _own(note: Note, unit: Unit, recurring: Mapping[str, int]) -> Features:
    text, plain = unit.text[:LOOKED_AT], unit.plain[:LOOKED_AT]
    size = words.word_count(plain)
    characters = set(text)
    row = {
        name: 1.0
        for name, needs, search in _PATTERNS
        if (not needs or not needs.isdisjoint(characters)) and search(text)
    }
    row |= {f"cue:{group}": 1.0 for group in cues_in(plain)}
    row |= {
        f"kind:{unit.block.kind}": 1.0,
        f"size:{min(7, size.bit_length())}": 1.0,
        "length": math.log1p(size) / 3,
    }
    row["digits"] = min(1.0, 3 * (1 - len(without_digits(plain)) / len(plain))) if plain else 0.0
    row["children"] = float(unit.block.kind == "item" and "\n" in text)
    row["recurs"] = min(3, recurring.get(without_digits(note.plain_lines[unit.block.line - 1]), 1) - 1) / 2
    if unit.lead_in:
        row |= {f"lead:{group}": 1.0 for group in cues_in(note.plain_lines[unit.lead_in.end_line - 1][:200])}
    return row


def _shares(scope: str, rows: Sequence[Features]) -> Features:
    counts = Counter(name for row in rows for name in row if name.startswith(("has:", "cue:")))
    return {f"{scope}:{name}": count / (len(rows) + 1) for name, count in counts.items()}


@lru_cache(256)
def _heading(headings: tuple[str, ...]) -> Features:
    last = "".join(headings[-1:])
    own, outer = words.plain(last[:200]), words.plain(" ".join(headings[:-1])[:400])
    row = {f"heading:{group}": 1.0 for group in cues_in(own)} | {
        f"outer:{group}": 1.0 for group in cues_in(outer)
    }
    buckets = _buckets("h", own)
    return (
        row
        | dict.fromkeys(buckets, _word_value(len(buckets)))
        | {"heading:timed": float(bool(re.search(r"\d:\d\d", last)))}
    )


def _buckets(kind: str, plain: str) -> tuple[str, ...]:
    """Return the hash buckets of a text's words. Hashing keeps anyone's text out of the shipped model."""
    text = without_digits(plain)
    return tuple(set(map(_bucket, repeat(kind), {*words.terms(text), *text.split()})))


def _word_value(count: int) -> float:
    """Return the feature value of each word, which is lower in a longer text."""
    return 2 / math.sqrt(count + 4)


@lru_cache(1 << 16)
def _bucket(kind: str, token: str) -> str:
    return f"#{zlib.crc32(f'{kind} {token}'.encode()) % _BUCKETS}"
