"""Rank the pieces of a loaded file by how safely they can be moved out. Essential text stays."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from enum import IntEnum, auto
from itertools import groupby

from memory_guardian.analysis import references
from memory_guardian.analysis.links import Links
from memory_guardian.analysis.outline import holds_standing_rules, is_directive, is_standing
from memory_guardian.analysis.references import Kind
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.pieces import Piece, title_at
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import markers
from memory_guardian.text.dates import find_date, find_day
from memory_guardian.text.markdown import Heading, without_code
from memory_guardian.text.splice import Edit

_CORRECTS = re.compile(
    r"(?i)\b(?:no longer|correct(?:ion|ed)|supersede[sd]|outdated|obsolete|not any ?more)\b|~~|更正|不再"
)
_SAYS_IT_CHANGED = re.compile(
    r"(?i)\b(?:deleted|removed|replaced|renamed|deprecated|retired|disabled|dropped|cancell?ed|reverted|gone"
    r"|switched|moved (?:to|from)|instead of|is now|are now)\b|已删除|改为"
)
_NAME = re.compile(r"`([^`\n]{3,80})`|(?<=[a-z,] )([A-Z][\w.-]{2,40})|\b([A-Za-z]+[A-Z_][\w.-]{2,40})")
#: Matches a heading whose date says when its facts were last current, not when an event happened.
_SAYS_AS_OF = re.compile(r"(?i)\b(?:updated|confirmed|configured|as of|since|set|current)\b")
#: A record less than this many days old counts as new.
_NEW_DAYS = 3


class Rank(IntEnum):
    """The order in which text leaves a loaded file."""

    RECORD = auto()
    #: Tables, code and lists of links.
    REFERENCE = auto()
    OTHER = auto()
    #: A reviewer says that the agent needs it.
    NEEDED = auto()
    #: Standing rules, corrections and the newest text. They move only on request, and only from a file that
    #: the host truncates.
    ESSENTIAL = auto()
    #: Marked with guardian-keep, written by the host, or an `@import`, which works only in a loaded file.
    FIXED = auto()


def section_of(note: Note, piece: Piece) -> str:
    """Return the title to show for a piece's section: its outermost dated heading, or else its outermost."""
    dated = [heading for heading in piece.headings if find_day(heading.title, date.max)]
    return title_at(note, (dated or piece.headings)[0]) if piece.headings else "(under no heading)"


def ranks_of(
    memory: Memory, note: Note, pieces: Sequence[Piece], needed: Collection[tuple[str, str]] = ()
) -> dict[Piece, Rank]:
    """The rank of each piece of the note."""
    fixed, kept = fixed_lines(note), _kept_headings(note)
    edges = memory.view(Links).edges(note) if note.role is Role.INDEX else []
    linked = {r.line: memory.notes.get(next(iter(paths))) for r, paths in edges if len(paths) == 1}
    newest = max((piece.day for piece in pieces if piece.day), default=None)
    undated_text = "\n".join(note.text_of(p.lines[0], p.lines[-1]) for p in pieces if not p.day)
    ranks = {}
    for headings, group in groupby(pieces, key=lambda piece: piece.headings):
        section = list(group)
        lines = [number for piece in section for number in piece.lines]
        is_rules = any(is_standing(note, h.title, lines) for h in headings)
        is_reference = 3 * sum(_is_reference(note, number) for number in lines) > len(lines)
        for piece in section:
            text, target = note.text_of(piece.lines[0], piece.lines[-1]), linked.get(piece.lines[0])
            is_new = piece.day and (piece.day == newest or (memory.today - piece.day).days < _NEW_DAYS)
            is_new = is_new or (piece.day and (find_date(text) or date.min) > memory.today)  # a deadline
            lead_ins = (note.lines[n - 1] for frame in piece.frames for n in frame)
            is_rule = is_rules or (target and holds_standing_rules(target))
            is_rule = is_rule or any(is_directive(one) for one in (text, *lead_ins) if one[:1] != "#")
            if not fixed.isdisjoint(piece.lines) or not kept.isdisjoint(headings):
                ranks[piece] = Rank.FIXED
            elif is_rule or is_new or _is_correction(text, undated_text if piece.day else ""):
                ranks[piece] = Rank.ESSENTIAL
            elif needed and (note.path, section_of(note, piece)) in needed:
                ranks[piece] = Rank.NEEDED
            else:
                is_record = piece.day and not any(_SAYS_AS_OF.search(heading.title) for heading in headings)
                ranks[piece] = Rank.RECORD if is_record else Rank.REFERENCE if is_reference else Rank.OTHER
    return ranks


def fixed_lines(note: Note) -> set[int]:
    """The lines that never move: the host's own, `@imports`, and those that end in guardian-keep."""
    imports = (r.line for r in references.paths(note) if r.kind is Kind.IMPORT and r.in_prose)
    return {*note.managed_lines, *imports, *_keep_marks(note)}


def mark_to_keep(draft: Draft, path: str, title: str) -> None:
    """Put guardian-keep under each heading of this title, so that its section stays loaded from now on."""
    note = draft.note(path)
    ends = (note.lines_of(h)[-1] for h in note.structure.headings if title_at(note, h) == title)
    draft.edit(path, (Edit(end, end, [markers.KEEP]) for end in ends), "marked to stay")


def _keep_marks(note: Note) -> set[int]:
    prose = without_code(note.lines) if markers.KEEP_COMMENT.search(note.text) else []
    return {number for number, line in enumerate(prose, 1) if markers.KEEP_COMMENT.search(line)}


def _kept_headings(note: Note) -> set[Heading]:
    """Return the headings with guardian-keep on the same line, or alone on the first line under them."""
    marks, kept = _keep_marks(note), set()
    for heading in note.structure.headings if marks else ():
        below = range(note.lines_of(heading)[-1] + 1, note.line_count + 1)
        first = next((number for number in below if note.lines[number - 1].strip()), 0)
        if heading.line in marks or (first in marks and note.lines[first - 1].lstrip().startswith("<!--")):
            kept.add(heading)
    return kept


def _is_reference(note: Note, number: int) -> bool:
    line = note.lines[number - 1]
    return number in note.code_lines or line.startswith(("|", "- [")) or "://" in line


def _is_correction(text: str, undated_text: str) -> bool:
    """Return whether the text says it is a correction, or reports a change to a name in `undated_text`."""
    names = (name for found in _NAME.findall(text) for name in found if name)
    return bool(
        _CORRECTS.search(text) or (_SAYS_IT_CHANGED.search(text) and any(n in undated_text for n in names))
    )
