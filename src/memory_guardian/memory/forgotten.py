"""The record of what `guardian forget` took out. It holds only hashes, and travels with memory.

Format 1 has three kinds of line:

    line DIGEST              a line that was forgotten
    like NEEDED.. / TERMS..  a forgotten statement's words, by which a rewording is known
    keep DIGEST              a line that resembles a forgotten statement, and was kept on purpose

A word's hash has 12 bits, so it fits one word in 4,096 and does not give the word away.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from memory_guardian.memory.cutting import cut_out, has_statements
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import File, file_of
from memory_guardian.text import words
from memory_guardian.text.decoding import decode, utf8
from memory_guardian.text.paths import is_markdown

HEADER = "# What `guardian forget` took out, as hashes. Format 1. Commit it along with your notes."
#: With fewer terms, another statement could resemble a forgotten one by chance.
_FEWEST_TERMS = 2
#: For the same reason, two terms are looked for only in a statement of at most this many.
_SHORT_TERMS = 8
_NEGATED = "not"


class Sketch(NamedTuple):
    """The hashes of a statement's terms. A rewording has all the `needed` ones, and most of the rest."""

    needed: frozenset[str]
    terms: frozenset[str]

    def fits(self, hashes: frozenset[str]) -> bool:
        may_lack = (len(self.terms) - 2) // 3
        if len(self.terms - {_NEGATED}) == _FEWEST_TERMS and len(hashes) > _SHORT_TERMS:
            return False
        is_as_negated = (_NEGATED in hashes) == (_NEGATED in self.needed)
        return self.needed <= hashes and is_as_negated and len(self.terms - hashes) <= may_lack


@dataclass(frozen=True, eq=False)
class Forgotten:
    digests: frozenset[str] = frozenset()
    sketches: tuple[Sketch, ...] = ()
    kept: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.digests)

    def holds(self, path: str, plain: str) -> bool:
        """Return whether this normalised line was forgotten, either everywhere or in the note at `path`."""
        return bool(plain) and not self.digests.isdisjoint((digest_of(plain), digest_of(plain, path)))

    def lines_in(self, note: Note) -> list[int]:
        """Return the numbers of the note's forgotten lines."""
        if not self or note.why_unreadable:
            return []
        return [number for number, plain in enumerate(note.plain_lines, 1) if self.holds(note.path, plain)]

    def out_of(self, note: Note) -> Note:
        """Return the note without its forgotten lines. It keeps its fingerprint."""
        numbers = self.lines_in(note)
        return (
            replace(note, file=file_of(cut_out(note, numbers), note.file.mode), original=note)
            if numbers
            else note
        )

    def out_of_file(self, path: str, file: File | None) -> File | None:
        """Return the file without its forgotten lines, or None if no statement would remain."""
        if file is None or file.is_link or not is_markdown(path):
            return file
        note = self.out_of(Note(path, file))
        return note.file if note.original is None or has_statements(note) else None

    def resembled_by(self, plain: str) -> Sketch | None:
        """Return the forgotten statement that this normalised text rewords, unless it was kept on purpose."""
        hashes = hashes_of(plain)
        found = next(
            (one for mark in hashes for one in self._by_needed.get(mark, ()) if one.fits(hashes)), None
        )
        return found if found and digest_of(plain) not in self.kept else None

    @cached_property
    def _by_needed(self) -> dict[str, list[Sketch]]:
        found: dict[str, list[Sketch]] = {}
        for sketch in self.sketches:
            found.setdefault(min(sketch.needed or sketch.terms), []).append(sketch)
        return found


def read_forgotten(record: File | None) -> Forgotten:
    """Parse the record of forgotten lines. Unrecognised lines, such as conflict markers, are skipped."""
    return forgotten_in(decode(record.data)[0].split("\n") if record and record.is_readable else ())


def forgotten_in(lines: Iterable[str]) -> Forgotten:
    rows = [row for line in lines if len(row := line.split()) > 1]
    digests, kept = (frozenset(row[1] for row in rows if row[0] == kind) for kind in ("line", "keep"))
    parts = (" ".join(row[1:]).partition("/") for row in rows if row[0] == "like")
    sketches = (
        Sketch(frozenset(needed.split()), frozenset(f"{needed} {rest}".split())) for needed, _, rest in parts
    )
    return Forgotten(digests, tuple(sketch for sketch in sketches if sketch.terms), kept)


def sketch_line(plain: str, query: str) -> str:
    """Return the record's `like` line for a statement, or "" if it is too short to detect rewordings.

    A rewording must have the same query words, numbers and negation, so that a corrected statement does not
    match.
    """
    terms = words.terms(plain)
    needed = {term_hash(term) for term in terms if term in words.terms(query) or any(map(str.isdigit, term))}
    needed |= hashes_of(plain) & {_NEGATED}
    rest = hashes_of(plain) - needed
    return " ".join(["like", *sorted(needed), "/", *sorted(rest)]) if len(terms) >= _FEWEST_TERMS else ""


@lru_cache(maxsize=200_000)
def digest_of(plain: str, path: str = "") -> str:
    return hashlib.sha256(utf8(f"{path}\n{plain}")).hexdigest()[:20]


def hashes_of(plain: str) -> frozenset[str]:
    negation = () if words.NEGATIONS.isdisjoint(plain.split()) else (_NEGATED,)
    return frozenset((*map(term_hash, words.terms(plain)), *negation))


@lru_cache(maxsize=200_000)
def term_hash(term: str) -> str:
    return digest_of(term)[:3]
