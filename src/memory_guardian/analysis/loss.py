"""Find the text that one change removed from a note and that was not corrected, moved or kept elsewhere."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from itertools import pairwise

from memory_guardian.analysis.fates import Written, text_lines
from memory_guardian.analysis.line_table import LineTable, permanence_of
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.memory.waiver import Removal, removal_from
from memory_guardian.text import words
from memory_guardian.text.decoding import utf8
from memory_guardian.text.garbling import ungarbled
from memory_guardian.text.markdown import indent_of
from memory_guardian.text.omissions import field_of


class Damage(StrEnum):
    """What a change did to a note that lost text."""

    DELETED = auto()
    EMPTIED = auto()
    #: A line such as "(rest unchanged)" stands in place of the text.
    STUBBED = auto()
    OVERWRITTEN = auto()
    #: It is one of many notes that each lost a little.
    THINNED = auto()
    #: The text was replaced by new text on the same subjects.
    REVISED = auto()
    #: All the text of a very short note is new.
    REPLACED = auto()
    #: A field lost its value.
    BLANKED = auto()
    #: The resolution of a merge left out a few lines that one side had added.
    DROPPED = "dropped in a merge"
    CORRUPTED = auto()
    #: Any removal, in a commit that the user selected.
    REMOVED = auto()


#: These kinds are too often intentional to block a commit.
_SLIGHT = (Damage.REVISED, Damage.REPLACED, Damage.BLANKED, Damage.DROPPED)

_NOTE_NAME = re.compile(r"(?<![\w.%-])[\w.%-]{1,200}+(?<=\.md)")
_ENTRY = re.compile(r"\]\(|^[\W\d]{0,20}[\w./%-]{1,200}\.md")


@dataclass(frozen=True)
class Loss:
    #: The note before the change, and after it (None if it was deleted).
    note: Note
    left: Note | None
    #: The number of words lost from each line, by line number.
    gone: Mapping[int, int]
    #: The numbers of the old note's lines that had text.
    text: Sequence[int]
    #: The lines that the change corrected, or moved to another note.
    corrected: Collection[int] = field(default=(), repr=False)
    moved: Collection[int] = field(default=(), repr=False)
    #: None for ordinary editing.
    how: Damage | None = None
    #: True for working state and generated files, which are routinely rewritten.
    is_routine: bool = False

    @property
    def lines(self) -> list[int]:
        return list(self.gone)

    @property
    def removal(self) -> Removal:
        """The loss as a waiver records it."""
        return removal_from(self.note, self.gone)

    @property
    def is_slight(self) -> bool:
        return self.is_routine or self.how in _SLIGHT

    @property
    def topics(self) -> list[str]:
        """The headings of the lost text or, if it has none below the title, the start of its first lines."""
        blocks = [
            block for block in self.note.structure.blocks if not self.gone.keys().isdisjoint(block.numbers)
        ]
        sections = dict.fromkeys(
            b.headings[-1].line for b in blocks if b.headings and b.headings[-1].level > 1
        )
        first = body_lines(self.note, self.gone) or self.lines
        return [self.note.excerpt(line, width=40) for line in sections or first[:10]]

    def only(self, numbers: Collection[int]) -> "Loss":
        """Return this loss restricted to the given line numbers."""
        return replace(self, gone={number: size for number, size in self.gone.items() if number in numbers})


def may_have_lost(old: Note, new: Note | None) -> bool:
    """Return whether the note may have lost a line. This fast check on raw text rules out every append."""
    return new is None or not (new.text.startswith(old.text.rstrip()) or set(new.lines).issuperset(old.lines))


def lines_that_left(baseline: Baseline, after: Memory, changed: Iterable[str]) -> list[Loss]:
    """Return a `Loss` for each changed note that lost lines of text, except lines removed on purpose."""
    found, before = [], baseline.memory
    for old in filter(None, map(before.documents.get, changed)):
        new = after.documents.get(old.path)
        is_reviewed = new is None and old.role_by_path is Role.SESSION and after.is_reviewed(old)
        is_link = new is None and old.path in after.tree.files
        if not may_have_lost(old, new) or is_reviewed or is_link or old.silences("lost-content", None):
            continue
        old, new = after.forgotten.out_of(old), new and _as_meant(new)
        kept = (new.plain_set if new else frozenset()) | baseline.waiver.lines_of(old)
        text = text_lines(old)
        gone = [number for number in text if old.plain_lines[number - 1] not in kept]
        if old.role is Role.INDEX and new and new.structure.blocks:
            gone = [n for n in gone if not _is_tidied_entry(old.lines[n - 1], new, before, after)]
        if gone:
            found.append(Loss(old, new, {n: words.word_count(old.plain_lines[n - 1]) for n in gone}, text))
    return found


def less_what_was_written(losses: Sequence[Loss], versions: Iterable[tuple[Note | None, Note]]) -> list[Loss]:
    """The losses without the lines that the change corrected, or moved into one of these notes."""
    written, found = Written(versions), []
    for loss in losses:
        fates = written.fates(loss.note, loss.gone)
        dropped = {number: min(size, loss.gone[number]) for number, size in fates.dropped.items()}
        blanked = {number: loss.gone[number] for number in blanked_lines(loss)}
        found.append(
            replace(
                loss,
                gone=dict(sorted((dropped | blanked).items())),
                corrected={*loss.corrected, *fates.corrected} - blanked.keys(),
                moved={*loss.moved, *fates.moved},
            )
        )
    return found


def still_gone(loss: Loss, memory: Memory, table: LineTable) -> Loss:
    """Return the loss without the lines that memory still has in an equally or more permanent note."""
    old, least = loss.note, permanence_of(loss.note, memory.layout)
    missing = table.unsaid(memory, (old.plain_lines[number - 1] for number in loss.gone), least)
    gone = [number for number in loss.gone if old.plain_lines[number - 1] in missing]
    if old.masked_lines is not old.lines:  # restored lines have their credentials masked
        masked = {number: words.plain(old.masked_lines[number - 1]) for number in gone}
        missing = table.absent(memory, masked.values(), least)
        gone = [number for number in gone if masked[number] in missing]
    return loss.only(set(gone))


def successor(old: Note, candidates: Iterable[Note]) -> Note | None:
    """Return the note that replaced a deleted one: it has at least half its lines, or the same name."""
    own = old.plain_set - {""}
    scored = [
        (len(own & note.plain_set) / max(1, len(own)) + 0.5 * (note.name == old.name), note)
        for note in candidates
    ]
    score, best = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return best if score >= 0.5 else None


def body_lines(note: Note, numbers: Iterable[int]) -> list[int]:
    """Return the given line numbers, without those of frontmatter and headings."""
    headings = {heading.line for heading in note.structure.headings}
    return [number for number in numbers if number > note.frontmatter_lines and number not in headings]


def blanked_lines(loss: Loss) -> list[int]:
    """Return the lost lines that were "label: value" fields, where only the label now remains."""
    old, new = loss.note, loss.left
    if new is None:
        return []
    fresh, empty = set(new.lines).difference(old.lines), set()
    for line, following in pairwise([*new.lines, ""]):
        field = field_of(line) if line in fresh else None
        # A label may have become the lead-in of a list, or of the paragraph below it.
        is_lead_in = (
            following in fresh or following.startswith((" ", "\t")) or (not following and line[-1:] == ":")
        )
        if (
            field
            and not field[1]
            and (field_of(following) or not is_lead_in)
            and indent_of(following) <= indent_of(line)
        ):
            empty.add((field[0], True))
    return [number for number in loss.gone if field_of(old.lines[number - 1]) in empty] if empty else []


def _as_meant(note: Note) -> Note:
    """Return the note with any garbling repaired. Garbled text is not lost, since `fix` can repair it."""
    lines = ungarbled(note.lines)
    return note if lines is note.lines else replace(note, file=file_of(utf8("\n".join(lines))))


def versions_written(before: Memory, after: Memory, changed: Iterable[str]) -> list[tuple[Note | None, Note]]:
    """Return an (old, new) pair for each changed note that still exists."""
    written = filter(None, map(after.documents.get, changed))
    return [(before.documents.get(new.path), _as_meant(new)) for new in written]


def _is_tidied_entry(line: str, index: Note, before: Memory, after: Memory) -> bool:
    """Return whether a removed index line is harmless: each note it names is still listed, or is gone."""
    names = _NOTE_NAME.findall(line)
    is_entry = _ENTRY.search(line) or not before.view(_note_names).isdisjoint(names)
    kept = after.view(_note_names)
    return bool(names and is_entry) and all(name in index.text or name not in kept for name in names)


def _note_names(memory: Memory) -> set[str]:
    return {note.name for note in memory.notes.values()}
