"""Move pieces of a note verbatim to other notes, along with the context needed to read them."""

from collections.abc import Iterable, Mapping, Sequence
from posixpath import commonprefix

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.pieces import (
    Frame,
    Piece,
    html_elements,
    title_heading,
    warning_lines,
)
from memory_guardian.edits.relink import follow_anchors, link_to, rebased
from memory_guardian.memory.cutting import with_spare_blanks
from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.text import frontmatter
from memory_guardian.text.markdown import closed, continues_list, definitions, definitions_used
from memory_guardian.text.names import anchor_of, bare
from memory_guardian.text.splice import Edit, raw_lines, splice

#: These frontmatter fields identify one note, so they are not copied to its parts. All others are.
_OWN_FIELDS = ("name", "title", "description", "summary", "permalink", "slug", "id", "alias", "aliases")


def move_pieces(
    draft: Draft, path: str, parts: Mapping[str, Sequence[Piece]], every: Sequence[Piece]
) -> None:
    """Move pieces of the note at `path` to the targets in `parts`. `every` is all of that note's pieces."""
    note, moved = draft.note(path), {piece for pieces in parts.values() for piece in pieces}
    homes: dict[str, str] = {}
    for target, pieces in parts.items():
        _add_to(draft, note, target, sorted(pieces, key=lambda piece: piece.lines))
        homes = {anchor_of(h.title): target for piece in pieces for h in piece.headings} | homes
    still_needed = {frame for piece in every if piece not in moved for frame in piece.frames}
    frames, elements = (
        {frame for piece in moved for frame in piece.frames} - still_needed,
        html_elements(note),
    )
    gone = {
        n
        for lines in (*(piece.lines for piece in moved), *frames)
        for n in (*lines, *elements.get(lines, ()))
    }
    # Declare the headings as removed, since one is not copied if the target already ends under it.
    raw = raw_lines(note.file.data)
    draft.give_up(raw[number - 1] for frame in frames for number in frame)
    draft.edit(path, (Edit(n - 1, n, ()) for n in with_spare_blanks(note, gone)), "text moved out")
    staying = {anchor_of(heading.title) for heading in note.structure.headings if heading.line not in gone}
    follow_anchors(draft, path, homes | dict.fromkeys(staying, path), list(parts))


def can_take(target: Note, source: Note) -> bool:
    """Whether text from the source would mean the same at the end of this note."""
    labels = definitions(source.lines).items()
    theirs = {label: target.lines[lines[0] - 1] for label, lines in definitions(target.lines).items()}
    has_clash = any(
        theirs.get(label, line) != line for label, at in labels for line in [source.lines[at[0] - 1]]
    )
    is_sound = (
        not (target.flaw or target.conflicts or target.managed_lines) and closed(target.lines) == target.lines
    )
    is_alike = target.family == source.family or not (_caveats(target) or _caveats(source))
    return is_sound and is_alike and not has_clash


def _caveats(note: Note) -> bool:
    return bool(warning_lines(note) or note.frontmatter.first("status"))


def _add_to(draft: Draft, note: Note, target: str, pieces: Sequence[Piece]) -> None:
    raw, existing = raw_lines(note.file.data), draft.note(target)
    body = _text_of(note, raw, pieces, existing)
    if needed := [line for line in definitions_used(raw, "\n".join(body)) if line not in existing.lines]:
        body += ["", *needed]
    warnings = [raw[number - 1] for number in warning_lines(note)]
    body = [*warnings, "", *body] if warnings and not existing.text else body
    lines = rebased(body, note.path, target, draft.start.tree.exists)
    draft.give_up(old for old, new in zip(body, lines, strict=True) if old != new)
    draft.protect_like(note.path, target)
    if existing.text:
        goes_on = continues_list(existing.lines[-1], lines[0])
        draft.append(target, lines, f"from {note.name}", gap=not goes_on)
        return
    name = bare(note.masked(note.title)) if note.role is Role.TOPIC else note.name
    opening = [*_frontmatter_for_parts(note), f"Part of [{name}]({link_to(note.family, target)}).", ""]
    data = splice(note.file.data, [Edit(0, len(raw), ()), Edit(len(raw), len(raw), [*opening, *lines])])
    draft.put(target, file_of(data, note.file.mode), f"from {note.name}")


def _frontmatter_for_parts(note: Note) -> list[str]:
    fields = frontmatter.fields_of(note.lines[1 : max(1, note.frontmatter_lines - 1)])
    shared = [
        line for field in fields if field[0].partition(":")[0].lower() not in _OWN_FIELDS for line in field
    ]
    return ["---", *shared, "---"] if frontmatter.extent(["---", *shared, "---"]) and shared else []


def _text_of(note: Note, raw: Sequence[str], pieces: Sequence[Piece], target: Note) -> list[str]:
    """Return the pieces' lines, each preceded by any of its frames that are not already open."""
    elements, lines, previous = html_elements(note), list[str](), 0

    def add(numbers: Iterable[int]) -> None:
        nonlocal previous
        for number in numbers:
            goes_on = number == previous + 1 or (
                previous and continues_list(raw[previous - 1], raw[number - 1])
            )
            lines.extend(
                [raw[number - 1]] if goes_on or not lines or not lines[-1] else ["", raw[number - 1]]
            )
            previous = number

    open_frames = _frames_at_the_end(target, note, pieces[0])
    is_under_a_heading = any(h != title_heading(target) for h in target.structure.headings)
    for piece in pieces:
        shared = len(commonprefix([open_frames, piece.frames]))
        add(n for frame in reversed(open_frames[shared:]) for n in elements.get(frame, ()))
        if is_under_a_heading and not piece.headings:  # keep it out of the previous section
            lines += [*([""] if lines else []), f"# From {note.name}", ""]
        add(number for frame in piece.frames[shared:] for number in frame)
        add(piece.lines)
        open_frames, is_under_a_heading = piece.frames, bool(piece.headings)
    add(number for frame in reversed(open_frames) for number in elements.get(frame, ()))
    return lines


def _frames_at_the_end(target: Note, source: Note, piece: Piece) -> tuple[Frame, ...]:
    """Return the frames of the piece's headings if the target's last section has the same ones, else ()."""
    last = [heading for block in target.structure.blocks[-1:] for heading in block.headings]
    titles = [(h.level, h.title) for h in last if h != title_heading(target)]
    is_same = titles == [(h.level, h.title) for h in piece.headings]
    return tuple(source.lines_of(heading) for heading in piece.headings) if is_same else ()
