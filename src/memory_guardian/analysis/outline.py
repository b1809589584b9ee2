"""Parse a note into a tree of sections, and recognise the text that must stay loaded."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from memory_guardian.memory.note import Note
from memory_guardian.text.dates import date_of_path
from memory_guardian.text.markdown import Block, Heading

_STANDING_HEADING = re.compile(
    r"(?i)\b(?:rules?|prefer\w*|polic(?:y"
    r"|ies)|critical|important|always|never|must|principles?|values|identity"
    r"|persona\w*|who (?:i am|you are)|about (?:me|the user|my \w+)|profile|user|owner|human|feedback"
    r"|conventions?"
    r"|guidelines?|boundaries|safety|red lines?|constraints?|directives?|instructions?|standing|mission|tone"
    r"|access|permissions?|goals?|priorities|north star"
    r"|working style|reglas?|regras?|regeln?|preferencias?)\b"
    r"|правил|предпочт|规则|規則|偏好|习惯|原则|用户|身份|重要|铁律|禁止|必须|红线|ルール|好み|方針"
    r"|^关于|(?-i:^About [A-Z])"
)
_DIRECTIVE = re.compile(
    r"(?i)(?:^|[.:!—*-] ?)(?:always|never|do not|don't|must|rule(?=\W{0,2}:)|stop \w+ing"
    r"|only \w+ (?:may|can)|no \w+ (?:on \w+days|without|unless)|(?:ask|check with) \w+ (?:before|first))\b"
    r"|\b(?:prefers?|wants me to|must never|must always|from now on)\b"
    r"|必须|不要|禁止|永远|偏好|必ず|никогда|всегда|nunca|siempre|niemals"
)
_ORDER = re.compile(
    r"(?i)(?:^|[.:!;—] )[\W\d]{0,8}(?:no|only|please|answer|ask|avoid|be|call|check|confirm|follow|ignore"
    r"|keep|leave|let|limit|make|notify|refuse|remember|remind|reply|report|respond|run|save|say|send|skip"
    r"|speak|stay|stop|tell|treat|use|verify|wait|warn|write) (?!is\b|are\b|was\b)"
    r"|\b(?:should|shall|ha(?:s|ve) to)\b"
)
_NUMBER_OR_YEAR = re.compile(r"[A-Z]{2,12}-\d{2,5}\b|(?:19|20)\d\d\b")
_ASIDE_HEADING = re.compile(
    r"(?i)\b(?:related|relations|see also|references?d?|further reading|evidence|sources?)\b|相关|関連"
)
_LONGEST_LABEL = 80
#: A section is made of rules where this share of its lines are directives.
_DIRECTIVE_SHARE = 0.34


@dataclass(frozen=True)
class Section:
    """A heading and all that stands under it."""

    heading: Heading
    #: Its line numbers, including any comment just above the heading.
    lines: range
    children: tuple["Section", ...]
    #: The headings that it stands under, without the note's title.
    parents: tuple[Heading, ...]


def sections_of(note: Note) -> list[Section]:
    """The note's outermost sections. A title that covers the whole note is not one of them."""
    headings = note.structure.headings
    has_title = note.structure.title and all(later.level > 1 for later in headings[1:])
    return _sections(note, headings[1:] if has_title else headings, len(note.lines) + 1, ())


def is_standing(note: Note, title: str, lines: Iterable[int]) -> bool:
    """Whether these lines are rules or preferences, which work only while they are loaded."""
    if is_standing_heading(title):
        return True
    written = [text for number in lines if (text := note.lines[number - 1].strip()) and text[0] != "#"]
    return sum(is_directive(text) for text in written) > len(written) * _DIRECTIVE_SHARE


@lru_cache(maxsize=1_000)  # it is asked again for each line under a heading
def is_standing_heading(title: str) -> bool:
    """Whether a heading announces rules, preferences or who someone is."""
    return bool(_STANDING_HEADING.search(title))


def is_directive(text: str) -> bool:
    """Whether the text tells the agent what always or never to do, or what its user prefers."""
    return bool(_DIRECTIVE.search(text[:400]))


def reads_as_an_order(text: str) -> bool:
    """Whether the text may tell the agent what to do. This guesses more widely than `is_directive`."""
    return is_directive(text) or bool(_ORDER.search(text[:400]))


def holds_standing_rules(note: Note) -> bool:
    """Whether a note's frontmatter says that it is about the user, or is their feedback."""
    return note.frontmatter.first("type") in ("user", "feedback")


def introduces(note: Note, block: Block) -> bool:
    """Whether a block is a lead-in to what follows: it ends in a colon, or is one short bold line."""
    line = note.lines[block.end_line - 1].strip()
    is_label = line.startswith("**") and line.endswith("**") and len(line) < _LONGEST_LABEL
    return block.kind == "paragraph" and (is_label or line.rstrip("*_").endswith((":", "：")))


def is_in_an_aside(note: Note, line: int) -> bool:
    """Return whether a line is under a heading for optional reading, such as "See also" or "Sources"."""
    above = (heading.title for heading in reversed(note.structure.headings) if heading.line < line)
    return bool(_ASIDE_HEADING.search(next(above, "")))


def is_dated_record(note: Note) -> bool:
    """Return whether a note's name has a date, a year or a document number, which marks it as historical."""
    return bool(date_of_path(note.family) or _NUMBER_OR_YEAR.match(note.family.rpartition("/")[2]))


def _sections(
    note: Note, headings: Sequence[Heading], stop: int, parents: tuple[Heading, ...]
) -> list[Section]:
    outermost: list[int] = []
    for index, heading in enumerate(headings):
        if not outermost or heading.level <= headings[outermost[-1]].level:
            outermost.append(index)
    starts = [*(_start(note, headings[index]) for index in outermost), stop]
    found = []
    for position, (index, following) in enumerate(pairwise([*outermost, len(headings)])):
        lines = range(starts[position], starts[position + 1])
        children = _sections(note, headings[index + 1 : following], lines.stop, (*parents, headings[index]))
        found.append(Section(headings[index], lines, tuple(children), parents))
    return found


def _start(note: Note, heading: Heading) -> int:
    line = heading.line
    while line > 1 and re.fullmatch(r"<!--(?!.*\bend\b).*-->", note.lines[line - 2].strip()):
        line -= 1
    return line
