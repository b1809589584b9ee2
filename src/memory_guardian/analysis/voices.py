"""Detect text in a note that comes from others: a quote, an email, a post or a tool's output.

Without this, a stranger's "I prefer agents that never ask" would look like the user's own rule.
"""

import re
from collections.abc import Collection
from functools import lru_cache

from memory_guardian.memory.note import Note
from memory_guardian.text.markdown import LIST_ITEM, Block, Heading
from memory_guardian.text.wording import without_list_mark

_MESSAGE = (
    r"(?:posts?|tweets?|comments?|repl(?:y"
    r"|ies)|e-?mails?|mails?|messages?|dms?|threads?|reviews?|articles?|issues?|quotes?)"
)

#: Matches a heading or lead-in which says that the text below it is someone else's.
_FOREIGN_CONTEXT = re.compile(
    rf"(?i)\b{_MESSAGE}(?: \w+)? (?:by|from)\b|(?<![\w.])@\w{{2}}|^\W*(?:from|subject|fwd?|re):"
    r"|\b(?:tool|command|shell|search|fetch|web|page|scrape|terminal) (?:output|results?|content)s?\b"
    r"|\bstd(?:out|err)\b"
    r"|\b(?:blocked|denied|rejected|refused|suspicious) (?:\w+ )?(?:commands?|calls?|requests?|actions?"
    r"|attempts?)\b"
    r"|\b(?:untrusted|incoming|forwarded|inbox|quoted?|quotes|spam|phishing|injection attempts?|audit log)\b"
    r"|\b(?:wrote|writes|posted|tweeted|commented)\W{0,3}$|帖子|来信|引用|转发|评论区"
)

#: Matches text that itself reports someone else's words, or a blocked action.
_FOREIGN_TEXT = re.compile(
    rf"(?i)\b{_MESSAGE} (?:by|from) [^\n]{{0,80}}[:\"“]|(?<![\w.])@[\w.-]{{2,40}}\W{{0,3}}(?::"
    r"|(?:said|says|wrote|posted|replied|asked))"
    r"|\b(?:wrote|posted|tweeted|commented|replied|emailed)\W{0,3}[:\"“]"
    r"|^\W*(?:\[?[\d: -]{4,20}\]? ?)?(?:blocked|denied|refused)\b"
    r"|\b(?:curl|wget)\b[^\n|]{0,200}\| ?(?:sudo )?(?:ba|z)?sh\b|ignore (?:all |any )?(?:previous"
    r"|prior) instructions"
)

_LOOKED_AT = 600


@lru_cache(maxsize=256)
def _announces_a_quote(heading_or_lead_in: str) -> bool:
    return bool(_FOREIGN_CONTEXT.search(heading_or_lead_in[:_LOOKED_AT]))


def is_foreign(block: Block, text: str, lead_in: str, quoted_headings: Collection[Heading]) -> bool:
    """Whether a block with this text and lead-in is other people's words."""
    text, bare = text[:_LOOKED_AT], without_list_mark(text[:_LOOKED_AT]).strip("*_. ")
    return (
        block.kind == "quote"
        or (bare.startswith(('"', "“", "「")) and bare.endswith(('"', "”", "」")))
        or any(heading in quoted_headings for heading in block.headings)
        or _announces_a_quote(lead_in)
        or bool(_FOREIGN_TEXT.search(text))
    )


def quoted_headings(note: Note) -> set[Heading]:
    """Return the headings that introduce quoted text, and the headings inside such text.

    A pasted post has its own headings, which may outrank the one above it. The post is then taken to run
    until the next heading with a time or a date.
    """
    found, is_inside, headings = set[Heading](), False, note.structure.headings
    for above, heading in zip([None, *headings], headings, strict=False):
        if is_inside and re.search(r"\d[:-]\d\d", heading.title):
            is_inside = False
        elif above and _announces_a_quote(above.title) and heading.level <= above.level:
            between = [line for line in note.lines[above.line : heading.line - 1] if line.strip()]
            is_bare = len(between) < 3 and not any(map(LIST_ITEM.match, between))
            is_inside = is_inside or is_bare or heading.level == 1 < above.level
        if is_inside or _announces_a_quote(heading.title):
            found.add(heading)
    return found
