"""Exclude other people's words, and text that means nothing alone, from suggestions at any score."""

import re

from memory_guardian.promotion.units import Unit
from memory_guardian.text import words

_SPEAKER = re.compile(r"(?i)\W{0,4}(?:user|assistant|system|human|tool)\W{0,2}:")
_BOOKKEEPING = re.compile(
    r"(?i)\W{0,6}(?:(?:sources?|tags?|date|time|author|status|type|category|confidence|id"
    r"|links?)\W{0,2}:\W{0,3}\S+(?: \S+){0,3}\W*$"
    r"|(?:none|n/a|tbd|nothing (?:new|to \w+)|no (?:\w+ ){1,2}(?:needed|required|today|yet))\b.{0,40}$)"
)
_PLACEHOLDER = re.compile(
    r"\W{0,6}(?:[^:\n]{1,30}:\W{0,3})?[*_]{0,2}(?:\[[^\]]{4,}\]|<[^>]+>|\{\{.*\}\}|\([^()]+\))[*_.]{0,2}$"
)
_FEWEST_WORDS, _LOOKED_AT = 3, 600


def why_excluded(unit: Unit) -> str:
    """Return why neither its score nor a reviewer may select this unit, or the empty string."""
    return _why_empty(unit) or ("other people's words" if unit.is_foreign else "")


def _why_empty(unit: Unit) -> str:
    """Return why a unit holds nothing worth keeping, or the empty string."""
    text = unit.text[:_LOOKED_AT]
    if unit.is_machine or not unit.plain:
        return "written by the host"
    if _SPEAKER.match(text):
        return "a line of chat"
    if _BOOKKEEPING.match(text) or _PLACEHOLDER.match(text):
        return "bookkeeping, or a placeholder"
    if unit.block.kind == "paragraph" and text.rstrip("*_ ").endswith((":", "：")):
        return "goes with what follows"
    return "too short to stand alone" if words.word_count(unit.plain) < _FEWEST_WORDS else ""
