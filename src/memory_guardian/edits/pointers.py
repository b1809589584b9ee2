"""Write pointers: lines left in place of moved text, which link to it and list its dates or subjects."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import unquote

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.filing import chars_of, free_part_path, stem_of
from memory_guardian.edits.pieces import (
    Piece,
    introduction,
    pieces_of,
    title_at,
    title_heading,
)
from memory_guardian.edits.relink import link_to, rebased
from memory_guardian.edits.subjects import names_a_subject
from memory_guardian.memory.note import Note
from memory_guardian.text import markers
from memory_guardian.text.names import bare, first_words, subject_of, undated
from memory_guardian.text.splice import Edit
from memory_guardian.text.wording import without_list_mark

_LABEL = re.compile(r"\W{0,8}?(?:\*\*([^*]{3,80})\*\*|(?:More in )?\[([^\]]{3,80})\]\()")
_WIDEST, _SUBJECT_WIDTH, _FEW_HEADINGS = 400, 48, 3
#: The approximate length in characters of a pointer with its link and one subject.
NARROWEST = 120


@dataclass(frozen=True)
class Size:
    """An amount of text. When used as a limit, 0 means unlimited."""

    lines: int = 0
    chars: int = 0

    def __bool__(self) -> bool:
        return self.lines > 0 or self.chars > 0


def pointers_in(note: Note) -> dict[int, str]:
    """By line number, the path that each pointer of this note leads to."""
    found = ((n, markers.POINTER.match(line)) for n, line in enumerate(note.lines, 1) if "More in" in line)
    folder = posixpath.dirname(note.path)
    return {
        number: posixpath.normpath(posixpath.join(folder, unquote(link[1])))
        for number, link in found
        if link and number not in note.code_lines
    }


def point_to(draft: Draft, path: str, targets: Sequence[str], room: Size) -> None:
    """Add a pointer to each target. If the pointers exceed `room`, move the oldest to a separate note."""
    _write(draft, path, targets, room.chars)
    note = draft.note(path)
    if not _exceeds(note, list(own := pointers_in(note)), room) or len(own) < 2:
        return
    earlier = (target for target in own.values() if posixpath.basename(target).startswith(_list_name(note)))
    listing = next(filter(draft.file, earlier), "") or free_part_path(draft, note, [_list_name(note)], ())
    staying, going = [number for number in own if own[number] != listing], list[int]()
    while staying and (not going or _exceeds(note, staying, room, spare=Size(1, 2 * NARROWEST))):
        going.append(staying.pop(0))
    lines = rebased([note.lines[number - 1] for number in going], path, listing, draft.memory.tree.exists)
    opening = [] if draft.file(listing) else [f"Part of [{note.name}]({link_to(path, listing)}).", ""]
    draft.protect_like(path, listing)
    draft.append(listing, [*opening, *lines], f"from {note.name}")
    draft.replace_lines(path, dict.fromkeys(going, ()))
    _write(draft, path, [listing], room.chars)


def _list_name(note: Note) -> str:
    return f"{stem_of(note)}-earlier-notes"


def _exceeds(note: Note, numbers: Sequence[int], room: Size, spare: Size | None = None) -> bool:
    lines, chars = (
        len(numbers) + (spare.lines if spare else 0),
        chars_of(note, numbers) + (spare.chars if spare else 0),
    )
    return 0 < room.lines < lines or 0 < room.chars < chars


def _write(draft: Draft, path: str, targets: Sequence[str], most_chars: int) -> None:
    """Write or rewrite the pointers to these targets. Other pointers are unchanged."""
    note = draft.note(path)
    own = pointers_in(note)
    others = chars_of(note, (number for number, target in own.items() if target not in targets))
    width = min(_WIDEST, (most_chars - others) // len(targets) - 1) if most_chars else _WIDEST
    lines = {target: _pointer(note, draft.note(target), draft.start.today, width) for target in targets}
    draft.replace_lines(path, {number: [lines[target]] for number, target in own.items() if target in lines})
    if new := [line for target, line in lines.items() if target not in own.values()]:
        title = title_heading(note)
        is_on_top = title and not any(block.line < title.line for block in note.structure.blocks)
        above = (*(note.lines_of(title) if title and is_on_top else ()), *introduction(note))
        at = max(own or above, default=note.frontmatter_lines)
        gap_below = not own and "".join(note.lines[at : at + 1]).strip()
        draft.edit(
            path, [Edit(at, at, [*([""] if at and not own else []), *new, *([""] if gap_below else [])])]
        )


def _pointer(source: Note, target: Note, today: date, width: int) -> str:
    pieces = pieces_of(target, today)
    listed = (target.lines[number - 1].partition("): ")[2] for number in pointers_in(target))
    days = {str(piece.day) for piece in pieces if piece.day}
    days.update(day for text in listed for day in re.findall(r"\d{4}-\d\d-\d\d", text[:24]))
    is_dated = sum(bool(piece.day) for piece in pieces) * 2 >= len(pieces)
    span = " to ".join(dict.fromkeys((min(days), max(days)))) if days and is_dated else ""
    line = f"- More in [{bare(target.stem)}]({link_to(target.path, source.path)}): {span}"
    for index, subject in enumerate(_subjects(target, pieces, has_dates=bool(span))):
        longer = line + (", " if index else "; " if span else "") + subject
        if len(longer) + len(", …") > width and (index or span):
            return line + (", …" if index else "")
        line = longer
    return line


def _subjects(note: Note, pieces: Sequence[Piece], *, has_dates: bool) -> list[str]:
    """Return a pointer's subjects: headings (outermost first), then line labels.

    A pointer with no dates also lists vague headings such as "Build" or, with nothing else, first words.
    """
    headings = sorted({h for piece in pieces for h in piece.headings}, key=lambda h: (h.level, h.line))
    titles = [undated(title_at(note, heading)) for heading in headings]
    starts = [note.masked_lines[number - 1] for number in (*pointers_in(note), *(p.lines[0] for p in pieces))]
    labels = [undated(found[1] or found[2]) for line in starts if (found := _LABEL.match(line))]
    telling = list(filter(names_a_subject, titles))
    telling += list(filter(names_a_subject, labels)) if len(telling) < _FEW_HEADINGS else []
    openings = (bare(without_list_mark(line[:200])) for line in starts[:5])
    subjects = (
        telling if has_dates else list(filter(None, (*telling, *titles))) or list(filter(None, openings))
    )
    return list({subject_of(text): first_words(text, _SUBJECT_WIDTH) for text in subjects}.values())
