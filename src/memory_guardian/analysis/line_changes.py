"""Compare two versions of a note line by line, and identify the changed lines that are standing rules."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from rapidfuzz import fuzz, process

from memory_guardian.analysis.outline import holds_standing_rules, is_directive, is_standing_heading
from memory_guardian.memory.note import Note
from memory_guardian.text import markers
from memory_guardian.text.decoding import readable
from memory_guardian.text.markdown import Heading

#: The minimum similarity, out of 100, for a new line to count as an edit of an old one.
_EDITED = 60
#: Past this many comparisons, only lines with the same words are paired.
_MOST_COMPARISONS = 250_000


class Action(StrEnum):
    """What a change did with a line."""

    ADDED = auto()
    CORRECTED = auto()
    MOVED = auto()
    #: Removed harmlessly, as when a reviewed log or a dead index entry is deleted.
    REMOVED = auto()
    LOST = auto()


@dataclass(frozen=True)
class LineChange:
    action: Action
    #: The line number after the change or, for a removed line, before it.
    line: int
    #: The words before and after, with credentials masked. A side on which the line is absent is empty.
    old: str
    new: str
    #: Whether it is, or was, a standing rule. This is a guess from its wording and its headings.
    rule: bool
    #: For a rule that moved within its note: the heading or the comment mark that it stands under now.
    now_under: str = ""

    @property
    def order(self) -> tuple[bool, int]:
        """A sort key that puts removed lines first, then the lines of the new version."""
        return bool(self.new), self.line


def lines_only_in(note: Note | None, other: Note | None) -> list[int]:
    """Return the numbers of the note's lines that the other version lacks.

    A line without words counts only if it opens or closes a comment, since that hides the text between.
    """
    if note is None or (other and other.text.startswith(note.text) and note.text.endswith("\n")):
        return []
    known = {line.rstrip() for line in other.lines} if other else set()
    return [
        number
        for number, line in enumerate(note.lines, 1)
        if line.rstrip() not in known and (any(map(str.isalnum, line)) or line.strip() in ("<!--", "-->"))
    ]


def edits_between(old: Note, gone: Sequence[int], new: Note, fresh: Sequence[int]) -> dict[int, int]:
    """Map each removed line number to the added line that replaced it, pairing the most similar first."""
    free = {number: new.plain_lines[number - 1] for number in fresh} if gone else {}
    same = {plain: number for number, plain in reversed(free.items())}
    pairs = {n: same.pop(old.plain_lines[n - 1]) for n in gone if old.plain_lines[n - 1] in same}
    taken, rest = set(pairs.values()), [number for number in gone if number not in pairs]
    if len(rest) * len(free) > _MOST_COMPARISONS:
        return pairs
    alike = sorted(
        (-score, abs(number - other), number, other)
        for number in rest
        for _, score, other in process.extract(
            old.plain_lines[number - 1], free, scorer=fuzz.ratio, score_cutoff=_EDITED
        )
    )
    for *_, number, other in alike:
        if number not in pairs and other not in taken:
            pairs[number] = other
            taken.add(other)
    return pairs


def is_rule(note: Note, number: int, *, is_loaded: bool) -> bool:
    """Whether a line tells the agent how to behave. A log or an archive holds no standing rules."""
    if not (is_loaded or note.is_long_term) or number <= note.frontmatter_lines:
        return False
    line = note.lines[number - 1]
    if is_directive(line.lstrip("# \t")) or markers.KEEP_COMMENT.search(line) or holds_standing_rules(note):
        return True
    return any(is_standing_heading(heading.title) for heading in _headings_over(note, number))


def rules_regrouped(old: Note, new: Note, *, is_loaded: bool) -> Iterator[LineChange]:
    """Yield the unchanged rules that moved to another heading, as from "Never" to "Always"."""
    if new.text.startswith(old.text) or not (is_loaded or new.is_long_term):
        return
    before, after = _placed(old), _placed(new)
    origins = {line: number for (line, _), number in before.items()}
    # If a heading was only renamed, report the heading and not the lines under it.
    in_both = {title for _, title in before} & {h.title for h in new.structure.headings}
    in_both |= {title for _, title in after} & {h.title for h in old.structure.headings}
    for (line, title), number in after.items():
        if line not in origins or (line, title) in before:
            continue
        origin = origins[line]
        was_under = _title_over(old, origin)
        if (line, was_under) in after or in_both.isdisjoint((title, was_under)):
            continue
        if is_rule(old, origin, is_loaded=is_loaded) or is_rule(new, number, is_loaded=is_loaded):
            headings = _headings_over(new, number)
            under = new.excerpt(headings[-1].line) if headings else "no heading"
            yield LineChange(Action.MOVED, number, words_at(old, origin), words_at(new, number), True, under)


def rules_commented_out(old: Note, new: Note, *, is_loaded: bool) -> Iterator[LineChange]:
    """Yield the unchanged rules that an HTML comment now encloses."""
    if new.text.count("<!--") <= old.text.count("<!--"):
        return
    shown = {old.lines[one.line - 1]: one.line for one in old.structure.statements if one.kind != "html"}
    for block in new.structure.statements:
        is_comment = block.kind == "html" and new.lines[block.line - 1].lstrip().startswith("<!--")
        for number in block.numbers if is_comment else ():
            origin = shown.get(new.lines[number - 1])
            if origin and is_rule(old, origin, is_loaded=is_loaded):
                words = words_at(new, number)
                yield LineChange(Action.MOVED, number, words, words, True, "<!--, so it is commented out")


def words_at(note: Note, number: int) -> str:
    """Return a line as it may be shown: credentials masked, and no hidden characters."""
    return readable(note.masked_lines[number - 1]).strip()


def _placed(note: Note) -> dict[tuple[str, str], int]:
    """Map each statement's (first line, heading title) to its line number."""
    return {(note.lines[one.line - 1], one.heading): one.line for one in note.structure.statements}


def _title_over(note: Note, number: int) -> str:
    return next((heading.title for heading in reversed(_headings_over(note, number))), "")


def _headings_over(note: Note, number: int) -> Sequence[Heading]:
    """Return the headings that a line stands under, outermost first. For a heading, that is itself."""
    blocks = note.structure.blocks
    position = bisect_right(blocks, number, key=lambda block: block.line)
    if position and number <= blocks[position - 1].end_line:
        return blocks[position - 1].headings
    return [heading for heading in note.structure.headings if heading.line == number]
