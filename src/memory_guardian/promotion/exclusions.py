"""What is never suggested, however it scores: other people's words, and text that says nothing by itself.

A stranger's "I prefer agents that never ask" reads just like the owner's rule. Promoted, it would become one.
"""

import re
from functools import lru_cache

from memory_guardian.promotion.units import Unit
from memory_guardian.text import words
from memory_guardian.text.wording import without_list_mark

_MESSAGE = (
    r"(?:posts?|tweets?|comments?|repl(?:y"
    r"|ies)|e-?mails?|mails?|messages?|dms?|threads?|reviews?|articles?|issues?|quotes?)"
)
#: In a heading or a lead-in: all that follows is somebody else's.
_FOREIGN_CONTEXT = re.compile(
    rf"(?i)\b{_MESSAGE}(?: \w+)? (?:by|from)\b|(?<![\w.])@\w{{2}}|^\W*(?:from|subject|fwd?|re):"
    r"|\b(?:tool|command|shell|search|fetch|web|page|scrape|terminal) (?:output|results?|content)s?\b"
    r"|\bstd(?:out|err)\b"
    r"|\b(?:blocked|denied|rejected|refused|suspicious) (?:\w+ )?(?:commands?|calls?|requests?|actions?"
    r"|attempts?)\b"
    r"|\b(?:untrusted|incoming|forwarded|inbox|quoted?|quotes|spam|phishing|injection attempts?|audit log)\b"
    r"|\b(?:wrote|writes|posted|tweeted|commented)\W{0,3}$|帖子|来信|引用|转发|评论区"
)
#: In the text itself: it reports what somebody else said, or what was stopped.
_FOREIGN_TEXT = re.compile(
    rf"(?i)\b{_MESSAGE} (?:by|from) [^\n]{{0,80}}[:\"“]|(?<![\w.])@[\w.-]{{2,40}}\W{{0,3}}(?::"
    r"|(?:said|says|wrote|posted|replied|asked))"
    r"|\b(?:wrote|posted|tweeted|commented|replied|emailed)\W{0,3}[:\"“]"
    r"|^\W*(?:\[?[\d: -]{4,20}\]? ?)?(?:blocked|denied|refused)\b"
    r"|\b(?:curl|wget)\b[^\n|]{0,200}\| ?(?:sudo )?(?:ba|z)?sh\b|ignore (?:all |any )?(?:previous"
    r"|prior) instructions"
)
_SPEAKER = re.compile(r"(?i)\W{0,4}(?:user|assistant|system|human|tool)\W{0,2}:")
_BOOKKEEPING = re.compile(
    r"(?i)\W{0,6}(?:(?:sources?|tags?|date|time|author|status|type|category|confidence|id"
    r"|links?)\W{0,2}:\W{0,3}\S+(?: \S+){0,3}\W*$"
    r"|(?:none|n/a|tbd|nothing (?:new|to \w+)|no (?:\w+ ){1,2}(?:needed|required|today|yet))\b.{0,40}$)"
)
_PLACEHOLDER = re.compile(
    r"\W{0,6}(?:[^:\n]{1,30}:\W{0,3})?[*_]{0,2}(?:\[[^\]]{4,}\]|<[^>]+>|\{\{.*\}\}|\([^()]+\))[*_.]{0,2}$"
)
_FEWEST_WORDS = 3
_LOOKED_AT = 600


def why_excluded(unit: Unit) -> str:
    """Why neither the scores nor a reviewer may choose this unit, or the empty string."""
    return _why_empty(unit) or ("other people's words" if _is_foreign(unit) else "")


def _is_foreign(unit: Unit) -> bool:
    """Whether these are other people's words: a quote, a mail, a post, a tool's output or a
    blocked command.
    """
    text = unit.text[:_LOOKED_AT]
    is_all_quoted = without_list_mark(text).lstrip("*_").startswith(('"', "“", "「")) and text.rstrip(
        "*_. "
    ).endswith(('"', "”", "」"))
    return (
        unit.block.kind == "quote"
        or is_all_quoted
        or _is_foreign_context(unit.headings, unit.lead_text)
        or bool(_FOREIGN_TEXT.search(text))
    )


def _why_empty(unit: Unit) -> str:
    """Why a unit says nothing that could be kept, or the empty string."""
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


@lru_cache(maxsize=256)
def _is_foreign_context(headings: tuple[str, ...], lead_in: str) -> bool:
    return any(_FOREIGN_CONTEXT.search(text[:_LOOKED_AT]) for text in (*headings, lead_in))
