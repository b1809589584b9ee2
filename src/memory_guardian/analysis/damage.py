"""Find the notes that a change has damaged. `rules/lost_content.py` explains the principles.

Cheap checks come first. The rest of memory, the files outside it and a note's history are read only for a
note that would otherwise be reported.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from memory_guardian.analysis.fates import WORDS_A_LINE, text_lines
from memory_guardian.analysis.line_table import LineTable
from memory_guardian.analysis.loss import (
    Damage,
    Loss,
    blanked_lines,
    body_lines,
    less_what_was_written,
    lines_that_left,
    still_gone,
    versions_written,
)
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.decoding import LOST_CHARACTER
from memory_guardian.text.omissions import is_stub
from memory_guardian.text.paths import matches

#: Small losses are damage when together they reach this multiple of `loss.lines`.
_WHOLE_CHANGE = 5
#: A dated log is damaged once it loses this many words (and `loss.min_lines` lines).
_LOG_WORDS = 12
#: History suggests working state if at least half of a note's changes, and at least this many, replaced more
#: than this share of its lines.
_REWRITE_SHARE, _FEWEST_REWRITES = 0.3, 2
#: A revision reuses at least the first share of the dropped terms, and adds the second share in new terms.
_SAME_SUBJECTS, _NEW_WORDING = 0.3, 0.1
#: A revised note keeps at least half its length. A revised log or main file keeps nearly all its length, and
#: loses at most `_LOG_PART` or `_MAIN_PART` of its words.
_HALF_AS_LONG, _AS_LONG = 0.5, 0.9
_LOG_PART, _MAIN_PART = 0.15, 0.5
#: A note that has at least this many headings, and keeps them all, is treated as a form filled in again.
_FEWEST_HEADINGS = 3

#: A loss is a wipe if it is one of these kinds, or leaves less than this share of the note's size.
_WIPES, _WIPED_SHARE = (Damage.DELETED, Damage.EMPTIED, Damage.STUBBED), 0.1


def find_losses(
    baseline: Baseline,
    after: Memory,
    changed: Sequence[str] | None = None,
    table: LineTable | None = None,
    whole: Callable[[], Memory] | None = None,
) -> list[Loss]:
    """Return the damage done between a baseline and a later state, in the `changed` paths (default: all).

    If `after` contains only the changed notes, `whole` must return the complete memory.
    """
    changed = after.differs_from(baseline.memory) if changed is None else changed
    left = lines_that_left(baseline, after, changed)
    table, whole = table or LineTable(), cache(whole or (lambda: after))
    stages: tuple[Callable[[Sequence[Loss]], list[Loss]], ...] = (
        lambda losses: less_what_was_written(losses, versions_written(baseline.memory, after, changed)),
        lambda losses: [still_gone(loss, whole(), table) for loss in losses],
        lambda losses: _less_what_went_outside(losses, baseline.memory, whole()),
    )
    for stage in stages:
        if not any(_judged(left, baseline, after)):
            return []
        left = stage(left)
    losses = [
        replace(loss, is_routine=_is_routine(loss, baseline.memory))
        for loss in _judged(left, baseline, after)
    ]
    thinned = [loss for loss in losses if loss.how is Damage.THINNED and not loss.is_routine]
    if sum(_weight(loss.gone) for loss in thinned) < _WHOLE_CHANGE * after.config.loss.lines:
        return [loss for loss in losses if loss.how is not Damage.THINNED]
    return losses


def _less_what_went_outside(losses: Sequence[Loss], before: Memory, after: Memory) -> list[Loss]:
    """Remove from the losses any text that the same change moved outside memory.

    It may have moved text to the project's docs, or all of memory to another folder.
    """
    versions = [
        (Note(path, old) if old else None, Note(path, new, after.layout.role_outside(path)))
        for path, (old, new) in after.tree.changed_outside(before.tree.commit).items()
    ]
    return less_what_was_written(losses, versions) if versions else list(losses)


def _judged(left: Sequence[Loss], baseline: Baseline, after: Memory) -> Iterator[Loss]:
    """Yield the losses that are damage, with `how` set. Small losses are THINNED if their total is large."""
    judged = [replace(loss, how=_how(loss, baseline, after)) for loss in left if loss.gone]
    yield from (loss for loss in judged if loss.how)
    small = [loss for loss in judged if not loss.how and _weight(loss.gone) >= after.config.loss.min_lines]
    small = [loss for loss in small if loss.left and loss.note.role is not Role.INSTRUCTIONS]
    if sum(_weight(loss.gone) for loss in small) >= _WHOLE_CHANGE * after.config.loss.lines:
        yield from (replace(loss, how=Damage.THINNED) for loss in small)


def _how(loss: Loss, baseline: Baseline, after: Memory) -> Damage | None:
    """The kind of damage that a loss is, or None for ordinary editing."""
    old, new, limits = loss.note, loss.left, after.config.loss
    if new and any(is_stub(line) for line in set(new.lines).difference(old.lines)):
        return Damage.STUBBED
    body = body_lines(old, loss.text)
    is_all_gone = bool(body) and loss.gone.keys() >= set(body)
    has_most_gone = _is_most(loss, loss.text, limits.share)
    if old.role is Role.INSTRUCTIONS and old.path in after.layout.passing_instructions:
        return None
    if new is None:
        is_forgotten = len(old.structure.statements) <= limits.min_lines and _was_unlisted(
            old, baseline.memory, after
        )
        is_large = _weight(loss.gone) >= limits.lines
        return (
            Damage.DELETED
            if is_large or ((has_most_gone or _is_strict(loss, after)) and not is_forgotten)
            else None
        )
    if has_most_gone and _is_emptied(loss, new):
        return Damage.EMPTIED
    if old.role is not Role.INSTRUCTIONS:
        parted = baseline.parted and baseline.parted.documents.get(old.path)
        added = [n for n in loss.text if old.plain_lines[n - 1] not in parted.plain_set] if parted else []
        is_many = _weight(loss.gone) >= limits.lines or _is_strict(loss, after)
        if _is_most_of_some(loss, added, after):
            return Damage.OVERWRITTEN
        if is_many or _is_most_of_some(loss, loss.text, after):
            return Damage.REVISED if _is_revised(loss, new, after.layout.main) else Damage.OVERWRITTEN
        if is_all_gone:
            return Damage.REPLACED
        if not loss.gone.keys().isdisjoint(body_lines(old, added)):
            return Damage.DROPPED
    return Damage.BLANKED if not loss.gone.keys().isdisjoint(blanked_lines(loss)) else None


def _is_strict(loss: Loss, after: Memory) -> bool:
    """Return whether a dated log lost enough to be damaged. Logs only grow, so a few lines are enough."""
    is_log = loss.note.role is Role.SESSION and not after.layout.is_working_state(loss.note.path)
    return (
        is_log and sum(loss.gone.values()) >= _LOG_WORDS and _weight(loss.gone) >= after.config.loss.min_lines
    )


def _is_revised(loss: Loss, new: Note, main: str) -> bool:
    """Return whether the lost text was replaced by text on the same subjects, unlike in an overwrite."""
    old = loss.note
    subjects = words.terms(" ".join(old.plain_lines[number - 1] for number in loss.gone))
    fresh = words.terms(" ".join(new.plain_set - old.plain_set))
    if len(fresh - old.terms) < len(subjects) * _NEW_WORDING:
        return False  # only shortened, not reworded
    if LOST_CHARACTER.search(new.text) and not LOST_CHARACTER.search(old.text):
        return False
    size = _size(new) / _size(old)
    if not old.is_long_term or old.path == main:
        is_a_part = not _is_most(loss, loss.text, _MAIN_PART if old.is_long_term else _LOG_PART)
        return is_a_part and size >= _AS_LONG and len(subjects & new.terms) >= len(subjects) * _SAME_SUBJECTS
    outline = {old.plain_lines[heading.line - 1] for heading in old.structure.headings if heading.level > 1}
    has_outline = len(outline) >= _FEWEST_HEADINGS
    if has_outline and outline.isdisjoint(new.plain_set) and old.title != new.title:
        return False  # replaced by a different document
    is_refilled = has_outline and outline <= new.plain_set
    needed = _SAME_SUBJECTS / 2 if is_refilled else _SAME_SUBJECTS
    return size >= _HALF_AS_LONG and len(subjects & fresh) >= len(subjects) * needed


def _size(note: Note) -> int:
    return words.word_count(" ".join(filter(None, note.plain_lines)))


def _is_most(loss: Loss, numbers: Sequence[int], share: float) -> bool:
    """Whether more than this share of the words on these lines is gone."""
    total = sum(words.word_count(loss.note.plain_lines[number - 1]) for number in numbers)
    return sum(loss.gone.get(number, 0) for number in numbers) > total * share


def _is_most_of_some(loss: Loss, numbers: Sequence[int], after: Memory) -> bool:
    """Return whether most of the words on these lines are gone, amounting to at least `loss.min_lines`."""
    limits, gone = after.config.loss, loss.only(set(body_lines(loss.note, numbers) or numbers)).gone
    return _weight(gone) >= limits.min_lines and _is_most(loss, numbers, limits.share)


def _is_emptied(loss: Loss, new: Note) -> bool:
    """Return whether only a title is left or, in an instruction file, only a few placeholder words."""
    if loss.note.role is Role.INSTRUCTIONS:
        left = words.word_count(words.plain(new.text))
        return left < min(WORDS_A_LINE, sum(loss.gone.values()) / 4)
    return not body_lines(new, text_lines(new)) and len(text_lines(new)) < len(loss.text)


def _weight(gone: Mapping[int, int]) -> int:
    """Count the lost lines, with a long line counted as the number of lines it would wrap to."""
    return sum(max(1, size // WORDS_A_LINE) for size in gone.values())


def _was_unlisted(note: Note, before: Memory, after: Memory) -> bool:
    """Whether the change took the note's entry out of the index, which shows that it was meant to go."""
    old, new = (memory.documents.get(memory.layout.main) for memory in (before, after))
    return bool(old and new and note.name in old.text and note.name not in new.text)


def _is_routine(loss: Loss, memory: Memory) -> bool:
    """Return whether the note is routinely rewritten, so that this loss is expected.

    The host or the settings can declare that. The note's name, first lines and history only suggest it, so
    they never excuse a wipe.
    """
    note, layout = loss.note, memory.layout
    if note.role_by_path is Role.GENERATED or matches(note.path, layout.working_state):
        return True
    if loss.how in _WIPES or not loss.left or _size(loss.left) < _size(note) * _WIPED_SHARE:
        return False
    if note.role is Role.GENERATED or layout.is_working_state(note.path):
        return True
    if note.role not in (Role.TOPIC, Role.PERMANENT) or note.path == layout.main:
        return False
    versions = [set(Note(note.path, file).lines) - {""} for file in memory.tree.history.versions(note.path)]
    rewrites = sum(
        len(older - newer) > len(older) * _REWRITE_SHARE and len(newer) > len(older) * _WIPED_SHARE
        for newer, older in pairwise(versions)
    )
    return rewrites >= _FEWEST_REWRITES and rewrites * 2 >= len(versions)
