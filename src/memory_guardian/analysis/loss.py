"""Which lines of an earlier state survive nowhere in a later one.

Lines are compared, not blocks, so that half of a long paragraph or table cannot go unnoticed. The cheap
tests come first, and the rest of memory is read only for a note that would otherwise be reported.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, repeat
from operator import attrgetter

from memory_guardian.analysis.line_table import LineTable
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.settings import Config
from memory_guardian.text import words

# How much of a line's distinctive wording must be found again.
_EDITED_IN_PLACE = 0.5
_REWORDED = 0.6
_NEARLY_ALL = 0.8
_MOST_HOLDERS = 40
# A paragraph on one line is worth as much as if it had been wrapped.
_WORDS_A_LINE = 16

_NOTE_NAME = re.compile(r"(?<![\w.%-])[\w.%-]{1,200}+(?<=\.md)")
_ENTRY = re.compile(r"\]\(|^[\W\d]{0,20}[\w./%-]{1,200}\.md")
_NOT_CONTENT = ("<!--", "```", "~~~", "<<<<<<<", ">>>>>>>")

# A lost line is weighed, and then looked for, in several places.
_terms = lru_cache(maxsize=10_000)(words.terms)


@dataclass(frozen=True)
class Loss:
    #: The note as it was, and the numbers of its lines that are gone.
    note: Note
    lines: tuple[int, ...]
    total: int
    #: "deleted", "emptied" or "overwritten".
    how: str

    @property
    def topics(self) -> list[str]:
        """The headings of what went or, where one heading covers it all, its first words."""
        gone = set(self.lines)
        blocks = [block for block in self.note.structure.blocks if not gone.isdisjoint(block.numbers)]
        sections = dict.fromkeys(
            b.headings[-1].line for b in blocks if b.headings and b.headings[-1].level > 1
        )
        return [self.note.excerpt(line, width=40) for line in sections or self.lines[:10]]


def content_lines(note: Note) -> list[int]:
    """The lines that hold the author's own text: no frontmatter, headings, markup or credentials."""
    skipped = note.managed_lines | {heading.line for heading in note.structure.headings}
    lines, masked = note.lines, note.masked_lines
    return [
        number
        for number, plain in enumerate(note.plain_lines[note.frontmatter_lines :], note.frontmatter_lines + 1)
        if plain
        and number not in skipped
        and lines[number - 1] == masked[number - 1]
        and not lines[number - 1].lstrip().startswith(_NOT_CONTENT)
    ]


def may_have_lost(old: Note, new: Note | None, config: Config) -> bool:
    """A quick test on raw lines that clears nearly every real edit."""
    if new is None:
        return True
    if new.text.startswith(old.text.rstrip()):
        return False
    kept = set(new.lines)
    written = [line for line in old.lines[old.frontmatter_lines :] if line.strip() and line[0] != "#"]
    gone = sum(line not in kept for line in written)
    # `written` still holds markup and a host's own text, so the share is taken with a wide margin.
    return gone >= config.loss.lines or gone * 4 > len(written) * config.loss.share


def find_losses(
    before: Memory,
    after: Memory,
    given_up: Mapping[str, Collection[str]],
    changed: Sequence[str] | None = None,
    line_table: LineTable | None = None,
) -> list[Loss]:
    changed = after.differs_from(before) if changed is None else changed
    suspects = [
        before.notes[path]
        for path in changed
        if path in before.notes and may_have_lost(before.notes[path], after.notes.get(path), after.config)
    ]
    if not suspects:
        return []
    touched = [after.documents[path] for path in changed if path in after.documents]
    verbatim = frozenset().union(*(note.plain_set for note in touched))
    line_table = line_table or LineTable()
    written: _Written | None = None
    losses = []
    for old in suspects:
        new = after.notes.get(old.path)
        if new is None and old.role_by_path is Role.SESSION and after.is_reviewed(old):
            continue
        content, excused = content_lines(old), given_up.get(old.path, ())
        how = "deleted" if new is None else "overwritten" if content_lines(new) else "emptied"
        gone = [
            n for n in content if (plain := old.plain_lines[n - 1]) not in verbatim and plain not in excused
        ]
        if old.role is Role.INDEX and new and how == "overwritten":
            gone = [
                number for number in gone if not _is_tidied_entry(old.lines[number - 1], new, before, after)
            ]
        if _is_serious(old, gone, content, how, after.config):
            written = written or _Written(touched, before)
            gone = written.not_rewritten(old, gone, content)
        if _is_serious(old, gone, content, how, after.config):
            gone = missing_from(after, old, gone, line_table)
        if _is_serious(old, gone, content, how, after.config):
            losses.append(Loss(old, tuple(gone), len(content), how))
    return losses


def missing_from(memory: Memory, old: Note, numbers: Iterable[int], line_table: LineTable) -> list[int]:
    """The lines that no note holds word for word, and only a session could hold in nearly those words."""
    wanted = {number: old.plain_lines[number - 1] for number in numbers}
    absent = line_table.absent(memory, wanted.values())
    holders = line_table.holders(memory) if absent else {}
    weights = _weights(old, content_lines(old)) if holders else {}
    absent = {plain for plain in absent if not _is_held(plain, _terms(plain), weights, holders)}
    return [number for number, plain in wanted.items() if plain in absent]


def successor(old: Note, candidates: Iterable[Note]) -> Note | None:
    """The note that a vanished one became: the one that holds most of its lines, or else has its name."""
    own = old.plain_set - {""}
    scored = [
        (len(own & note.plain_set) / max(1, len(own)) + 0.5 * (note.name == old.name), note)
        for note in candidates
    ]
    score, best = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return best if score >= 0.5 else None


def _is_serious(old: Note, gone: Sequence[int], content: Sequence[int], how: str, config: Config) -> bool:
    if len(gone) >= config.loss.lines:
        return True
    wrapped = sum(max(1, words.word_count(old.plain_lines[number - 1]) // _WORDS_A_LINE) for number in gone)
    most_of_it = len(gone) > len(content) * config.loss.share
    return most_of_it and (how != "overwritten" or wrapped >= config.loss.min_lines)


def _is_tidied_entry(line: str, index: Note, before: Memory, after: Memory) -> bool:
    """An index line may be shortened or regrouped while its notes stay listed, and dropped once they go."""
    names = _NOTE_NAME.findall(line)
    is_entry = _ENTRY.search(line) or not before.view(_note_names).isdisjoint(names)
    kept = after.view(_note_names)
    return bool(names and is_entry) and all(name in index.text or name not in kept for name in names)


def _note_names(memory: Memory) -> set[str]:
    return {note.name for note in memory.notes.values()}


def _weights(note: Note, content: Sequence[int]) -> dict[str, float]:
    """A word on every line of the note says little about which line this is."""
    counts = Counter(chain.from_iterable(_terms(note.plain_lines[number - 1]) for number in content))
    return {term: math.log((len(content) + 1) / number) for term, number in counts.items()}


def _share(terms: frozenset[str], weights: Mapping[str, float], found: Collection[str]) -> float:
    total = sum(map(weights.get, terms, repeat(1.0)))
    return sum(map(weights.get, filter(found.__contains__, terms), repeat(1.0))) / total if total else 0.0


def _rarest(terms: Iterable[str], holders: Mapping[str, Sized]) -> list[str]:
    return sorted((term for term in terms if term in holders), key=lambda term: (len(holders[term]), term))


def _is_held(
    plain: str, terms: frozenset[str], weights: Mapping[str, float], holders: Mapping[str, set[Note]]
) -> bool:
    if len(terms) < 4 or _share(terms, weights, holders) < _NEARLY_ALL:
        return False
    numbers = {term for term in terms if not term.isalpha()}
    for rare in _rarest(terms, holders)[:2]:
        for note in sorted(holders[rare], key=attrgetter("path"))[:5]:
            if _share(terms, weights, note.terms) < _NEARLY_ALL:
                continue
            for index in note.lines_by_term.get(rare, [])[:5]:
                other = _terms(note.plain_lines[index])
                if numbers <= other and _share(terms, weights, other) >= _NEARLY_ALL:
                    return True
                if plain in " ".join(note.plain_lines[max(0, index - 6) : index + 7]):  # wrapped anew
                    return True
    return False


class _Written:
    """The lines that a change added, wherever it added them, filed by term."""

    def __init__(self, touched: Iterable[Note], before: Memory) -> None:
        self.lines: list[tuple[frozenset[str], tuple[str, str]]] = []
        self.holders: dict[str, list[int]] = {}
        for note in touched:
            earlier = before.documents[note.path].plain_set if note.path in before.documents else frozenset()
            for plain, section in zip(note.plain_lines, _sections(note), strict=True):
                if plain and plain not in earlier:
                    terms = _terms(plain)
                    for term in terms:
                        self.holders.setdefault(term, []).append(len(self.lines))
                    self.lines.append((terms, section))

    def not_rewritten(self, old: Note, numbers: Iterable[int], content: Sequence[int]) -> list[int]:
        weights, sections = _weights(old, content), list(_sections(old))
        common = math.log(3) if len(content) >= 6 else 0.0
        found = []
        for number in numbers:
            terms = _terms(old.plain_lines[number - 1])
            # One of a run of look-alike lines resembles its replacement without being it.
            is_formula = sum(weights[term] < common for term in terms) * 2 > len(terms)
            if not self._holds(terms, weights, sections[number - 1], is_formula):
                found.append(number)
        return found

    def _holds(
        self, terms: frozenset[str], weights: Mapping[str, float], section: tuple[str, str], strict: bool
    ) -> bool:
        if _share(terms, weights, self.holders) < _EDITED_IN_PLACE:
            return False
        rare = _rarest(terms, self.holders)[:4]
        shared = Counter(chain.from_iterable(self.holders[term][:_MOST_HOLDERS] for term in rare))
        for index, _ in shared.most_common(5):
            other, other_section = self.lines[index]
            elsewhere = _NEARLY_ALL if strict or len(terms) < 4 else _REWORDED
            if _share(terms, weights, other) >= (_EDITED_IN_PLACE if section == other_section else elsewhere):
                return True
            # Wrapped anew, or split into several items.
            reach = 1 + len(terms) // 5
            nearby = self.lines[max(0, index - reach) : index + reach + 1]
            around = frozenset().union(*(terms & line for line, _ in nearby))
            if _share(terms, weights, around) >= _NEARLY_ALL + 0.1 * strict:
                return True
        return False


def _sections(note: Note) -> Iterator[tuple[str, str]]:
    """For each plain line, the note and the heading that it stands under."""
    headings = {heading.line for heading in note.structure.headings}
    section = (note.path, "")
    for number, plain in enumerate(note.plain_lines, 1):
        if number in headings:
            section = (note.path, plain)
        yield section
