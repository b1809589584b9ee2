"""Choose as few notes as possible for moved text: dated records by month, and the rest by subject."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count, groupby
from posixpath import commonprefix

from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.analysis.moves import why_unprotected
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.parts import can_take
from memory_guardian.edits.pieces import Piece, pieces_of, title_at
from memory_guardian.edits.subjects import names_a_subject
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.names import slug, subject_of
from memory_guardian.text.paths import why_unportable

#: Shrinking a file may create one new note, plus one more each time this many characters have moved.
CHARS_A_NOTE = 6_000
#: Room in a new note for its link back and its headings.
_SPARE_LINES = 10
_LONGEST_STEM = 26
#: A note is named after a subject that makes up at least this share of it.
_MAIN_SUBJECT = 0.75
#: On a disk that ignores letter case, these would be taken for the files that hosts load.
_RESERVED_NAMES = ("memory", "agents", "claude", "gemini", "skill", "readme", "user", "soul")


def chars_of(note: Note, numbers: Iterable[int]) -> int:
    """Count the characters in these lines, including line endings."""
    return sum(len(note.lines[number - 1]) + 1 for number in numbers)


def file_away(draft: Draft, note: Note, pieces: Sequence[Piece], most_new: int) -> dict[str, list[Piece]]:
    """Assign the pieces to destination paths, preferring existing notes to new ones."""
    parts: dict[str, list[Piece]] = {}
    homes, homeless = _Homes(draft, note), dict[tuple[str, str], list[Piece]]()
    for piece in pieces:
        month = f"{piece.day:%Y-%m}" if piece.day else ""
        homeless.setdefault((month, "" if month else _subject(note, piece)), []).append(piece)
    for key in list(homeless):
        if home := homes.take(*key, _lines(homeless[key])):
            parts.setdefault(home, []).extend(homeless.pop(key))
    months = [homeless[key] for key in sorted(homeless) if key[0]]
    rest = [piece for key, own in homeless.items() if not key[0] for piece in own]
    if rest and (home := homes.take_any(_lines(rest))):
        parts.setdefault(home, []).extend(rest)
        rest = []
    groups = [*months, *_in_even_parts(note, rest, draft.start.config.limits.file_lines)]
    moved = chars_of(note, (number for piece in pieces for number in piece.lines))
    for group in _joined_down_to(groups, max(1, min(most_new, 1 + moved // CHARS_A_NOTE))):
        parts[free_part_path(draft, note, _names(draft, note, group), parts)] = group
    return parts


def split_up(draft: Draft, note: Note, pieces: Sequence[Piece]) -> dict[str, list[Piece]]:
    """Divide the pieces, in order, among a few new notes of similar length. Return them by path."""
    parts: dict[str, list[Piece]] = {}
    for group in parts_of(note, pieces, draft.start.config.limits.file_lines):
        parts[free_part_path(draft, note, _names(draft, note, group), parts)] = group
    return parts


def parts_of(note: Note, pieces: Sequence[Piece], limit: int) -> list[list[Piece]]:
    """Group the pieces into runs of at most `limit` lines, or longer if that would make too many notes."""
    return _joined_down_to(_in_even_parts(note, pieces, limit), 1 + len(note.text) // CHARS_A_NOTE)


def folders_for(memory: Memory, source: str) -> list[str]:
    """Return the folders that text from this file may move to, the best first."""
    layout = memory.layout
    folders = dict.fromkeys((layout.folder_for_parts(source), layout.filing_folder, layout.folder))
    return [one for one in folders if not why_unprotected(memory, source, posixpath.join(one, "part.md"))]


def free_part_path(draft: Draft, source: Note, names: Sequence[str], taken: Collection[str]) -> str:
    """Return a path for a new part of `source`, using the first name that is free and counts as long-term."""
    layout = draft.start.layout
    folders = folders_for(draft.start, source.path) or [layout.folder_for_parts(source.path)]
    numbered = chain((f"{names[0]}-{number}" for number in range(2, 100)), (f"part-{n}" for n in count(2)))
    for name in chain(names, numbered):
        for path in (posixpath.join(folder, f"{name}.md") for folder in folders):
            if (
                name in _RESERVED_NAMES
                or why_unportable(f"{name}.md")
                or path in taken
                or not draft.is_free(path)
            ):
                break
            is_lasting = layout.role_of(path) in (Role.PERMANENT, Role.TOPIC) and layout.holds(path)
            if (is_lasting and not layout.is_working_state(path)) or name.startswith("part-"):
                return path
    raise AssertionError("the numbered names never run out")


def stem_of(note: Note) -> str:
    """Return the prefix for the file names of a note's parts."""
    return slug(subject_of(note.stem) or "notes", _LONGEST_STEM)


class _Homes:
    """The existing notes that could take text from one source, and the room that each has left."""

    def __init__(self, draft: Draft, source: Note) -> None:
        memory, self._source = draft.memory, source
        skipped = {source.path, *draft.held, *(note.path for note in memory.view(loaded_files))}
        self._memory, self._added = memory, Counter[str]()
        self._notes = [
            note for note in memory.long_term if note.path not in skipped and note.role is not Role.INDEX
        ]
        self._parts = [note for note in self._notes if note.family == source.path]

    def take(self, month: str, subject: str, lines: int) -> str:
        """Return the note for this month, or else one on this subject with room for `lines`, or ""."""
        if month:
            return self._first((note for note in self._parts if _covers(note, month)), 0)
        terms = words.terms(subject)
        named = (note for note in self._notes if terms and words.terms(subject_of(note.stem)) == terms)
        headed = (n for n in self._parts if any(subject_of(h.title) == subject for h in n.structure.headings))
        return self._first(chain(named, headed), lines)

    def take_any(self, lines: int) -> str:
        """Return the source's part for mixed subjects if it has room for `lines`, or else ""."""
        return self._first(
            (n for n in self._parts if n.stem.startswith(f"{stem_of(self._source)}-more")), lines
        )

    def _first(self, notes: Iterable[Note], lines: int) -> str:
        memory, limit = self._memory, self._memory.config.limits.file_lines
        for note in notes:
            has_room = not lines or note.line_count + self._added[note.path] + lines <= limit
            is_safe = not why_unprotected(memory, self._source.path, note.path)
            is_private_too = (
                self._source.path not in memory.tree.ignored() or note.path in memory.tree.ignored()
            )
            is_lasting = not memory.layout.is_working_state(note.path)
            if has_room and is_safe and is_private_too and is_lasting and can_take(note, self._source):
                self._added[note.path] += lines
                return note.path
        return ""


def _covers(note: Note, month: str) -> bool:
    """Whether the note's name gives this month, or a range of months that holds it."""
    months: list[str] = re.findall(r"\d{4}-\d\d", note.stem)
    return bool(months) and months[0] <= month <= months[-1]


def _subject(note: Note, piece: Piece) -> str:
    return subject_of(title_at(note, piece.headings[0])) if piece.headings else ""


def _lines(pieces: Sequence[Piece]) -> int:
    """About how many lines the pieces take in a note, with their headings."""
    frames = {frame for piece in pieces for frame in piece.frames}
    return sum(len(piece.lines) for piece in pieces) + sum(len(frame) + 2 for frame in frames)


def _in_even_parts(note: Note, pieces: Sequence[Piece], limit: int) -> list[list[Piece]]:
    """Group the pieces into runs of similar length, split at headings unless one section is too long."""
    room = max(1, limit - _SPARE_LINES)

    def length(run: Sequence[Piece]) -> int:
        gaps = sum(not "".join(note.lines[piece.lines[-1] : piece.lines[-1] + 1]).strip() for piece in run)
        return _lines(run) + gaps - 1

    def fitting(run: list[Piece], depth: int) -> list[list[Piece]]:
        if length(run) <= room or len(run) == 1:
            return [run]
        if all(len(piece.headings) < depth for piece in run):
            return [[piece] for piece in run]
        inner = groupby(run, key=lambda piece: piece.headings[:depth])
        return [one for _, group in inner for one in fitting(list(group), depth + 1)]

    total = length(pieces)
    even, groups = total / max(1, math.ceil(total / (room * 0.9))), list[list[Piece]]()
    for run in fitting(list(pieces), 1) if pieces else ():
        if groups and length(groups[-1]) < even and length([*groups[-1], *run]) <= room:
            groups[-1] += run
        else:
            groups.append(run)
    return groups


def _joined_down_to(groups: list[list[Piece]], most: int) -> list[list[Piece]]:
    """Join the smallest adjacent groups until at most `most` remain. Mix dated and undated text last."""

    def cost(index: int) -> tuple[bool, int]:
        one, other = groups[index : index + 2]
        return bool(one[0].day) != bool(other[0].day), len(one) + len(other)

    while len(groups) > most:
        index = min(range(len(groups) - 1), key=cost)
        groups[index : index + 2] = [groups[index] + groups[index + 1]]
    return groups


def _names(draft: Draft, note: Note, pieces: Sequence[Piece]) -> list[str]:
    """File names for a note of these pieces, the best first."""
    stem, days = stem_of(note), sorted(piece.day for piece in pieces if piece.day)
    if len(days) > len(pieces) * _MAIN_SUBJECT:
        months = "-to-".join(dict.fromkeys(f"{day:%Y-%m}" for day in (days[0], days[-1])))
        return [f"{stem}-{months}", f"{stem}-from-{days[0]}"]
    # Skip headings that cover the whole source, since they do not distinguish its parts.
    common = commonprefix([piece.headings for piece in pieces_of(note, draft.start.today) if piece.headings])
    sizes = Counter[str]()
    for piece in pieces:
        own = piece.headings[len(common) :] or piece.headings
        sizes[slug(subject_of(title_at(note, own[0])), _LONGEST_STEM) if own else ""] += len(piece.lines)
    [(subject, size)] = sizes.most_common(1)
    is_loaded = note.path in draft.start.layout.single_files
    if not subject or (is_loaded and size < sizes.total() * _MAIN_SUBJECT):
        return [f"{stem}-more"]
    is_clear = is_loaded and names_a_subject(subject.replace("-", " "))
    return [subject, f"{stem}-{subject}"] if is_clear else [f"{stem}-{subject}"]
