"""Which notes a change has damaged. The principles are in the page of the rule, `rules/lost_content.py`.

The cheap tests come first. The rest of memory, the files outside it and a note's history are read only for a
note that would otherwise be reported.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from memory_guardian.analysis.fates import WORDS_A_LINE, text_lines
from memory_guardian.analysis.line_table import LineTable
from memory_guardian.analysis.loss import (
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
from memory_guardian.text.markdown import Heading
from memory_guardian.text.omissions import is_stub

#: A change may lose this many times `loss.lines` in all.
_WHOLE_CHANGE = 5
#: A dated log may lose fewer words than this, and its entries may be updated up to this share of it.
_LOG_WORDS, _LOG_SHARE = 20, 0.25
#: Working state has lost this share of its lines at most of its changes, and at so many at least.
_REWRITE_SHARE, _FEWEST_REWRITES = 0.3, 2
#: A revision drops at most this share of a note's words, and uses at least this share of their terms again.
_MOST_REVISED, _SAME_SUBJECTS = 0.8, 0.25
#: It may leave the note shorter by this share of the words that it drops.
_MOST_SHRUNK = 0.25


def find_losses(
    baseline: Baseline,
    after: Memory,
    changed: Sequence[str] | None = None,
    table: LineTable | None = None,
    whole: Callable[[], Memory] | None = None,
) -> list[Loss]:
    """The damage that was done between a baseline and a later state, in the `changed` paths or in any.

    `after` may hold only the notes that changed. `whole` then gives all of it.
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
    thinned = [loss for loss in losses if loss.how == "thinned" and not loss.is_routine]
    if sum(_weight(loss.gone) for loss in thinned) < _WHOLE_CHANGE * after.config.loss.lines:
        return [loss for loss in losses if loss.how != "thinned"]
    return losses


def _less_what_went_outside(losses: Sequence[Loss], before: Memory, after: Memory) -> list[Loss]:
    """The same change may have moved text to the project's docs, or all of memory to another folder."""
    versions = [
        (Note(path, old) if old else None, Note(path, new, after.layout.role_outside(path)))
        for path, (old, new) in after.tree.changed_outside(before.tree.commit).items()
    ]
    return less_what_was_written(losses, versions) if versions else list(losses)


def _judged(left: Sequence[Loss], baseline: Baseline, after: Memory) -> Iterator[Loss]:
    """The losses that are damage, each with its kind. Small ones are "thinned" if together they may be."""
    judged = [replace(loss, how=_how(loss, baseline, after)) for loss in left if loss.gone]
    yield from (loss for loss in judged if loss.how)
    small = [loss for loss in judged if not loss.how and _weight(loss.gone) >= after.config.loss.min_lines]
    small = [loss for loss in small if loss.left and loss.note.role is not Role.INSTRUCTIONS]
    if sum(_weight(loss.gone) for loss in small) >= _WHOLE_CHANGE * after.config.loss.lines:
        yield from (replace(loss, how="thinned") for loss in small)


def _how(loss: Loss, baseline: Baseline, after: Memory) -> str:
    """The kind of damage that a loss is, or the empty string for ordinary editing."""
    old, new, limits = loss.note, loss.left, after.config.loss
    if new and any(is_stub(line) for line in set(new.lines).difference(old.lines)):
        return "stubbed"
    body = body_lines(old, loss.text)
    is_all_gone = bool(body) and loss.gone.keys() >= set(body)
    has_most_gone = _is_most(loss, loss.text, limits.share)
    if old.role is Role.INSTRUCTIONS and old.path in after.layout.passing_instructions:
        return ""
    if new is None:
        is_forgotten = len(old.structure.statements) <= limits.min_lines and _was_unlisted(
            old, baseline.memory, after
        )
        is_large = _weight(loss.gone) >= limits.lines
        return (
            "deleted" if is_large or ((has_most_gone or _is_strict(loss, after)) and not is_forgotten) else ""
        )
    if has_most_gone and _is_emptied(loss, new):
        return "emptied"
    if old.role is not Role.INSTRUCTIONS:
        parted = baseline.parted and baseline.parted.documents.get(old.path)
        added = [n for n in loss.text if old.plain_lines[n - 1] not in parted.plain_set] if parted else []
        is_many = _weight(loss.gone) >= limits.lines or _is_strict(loss, after)
        if _is_most_of_some(loss, added, after):
            return "overwritten"
        if is_many or _is_most_of_some(loss, loss.text, after):
            return "revised" if _is_revised(loss, new) else "overwritten"
        if is_all_gone:
            return "replaced"
    return "blanked" if not loss.gone.keys().isdisjoint(blanked_lines(loss)) else ""


def _is_strict(loss: Loss, after: Memory) -> bool:
    """A dated log only grows, so a few lines are already damage, unless an entry was brought up to date."""
    if loss.note.role is not Role.SESSION or after.layout.is_working_state(loss.note.path):
        return False
    gone = (
        loss.gone if _is_most(loss, loss.text, _LOG_SHARE) else loss.only({*loss.gone} - _updated(loss)).gone
    )
    return sum(gone.values()) >= _LOG_WORDS and _weight(gone) >= after.config.loss.min_lines


def _updated(loss: Loss) -> set[int]:
    """The old lines of each section that is still there, and that the change has written in."""
    old, new = loss.note, loss.left

    def is_renamed(heading: Heading) -> bool:
        """A like heading with another time of day is another entry's."""
        times = re.findall(r"\d:\d\d", heading.title)
        return heading.line in loss.corrected and new is not None and all(time in new.text for time in times)

    written_in = {
        new.plain_lines[block.headings[-1].line - 1]
        for block in (new.structure.blocks if new else ())
        if new
        and block.headings
        and not old.plain_set.issuperset(new.plain_lines[block.line - 1 : block.end_line])
    }
    return {
        number
        for block in old.structure.blocks
        for heading in block.headings[-1:]
        if heading.level > 1 and (is_renamed(heading) or old.plain_lines[heading.line - 1] in written_in)
        for number in block.numbers
    }


def _is_revised(loss: Loss, new: Note) -> bool:
    """Whether part of a long-term note, under the same title, gave way to about as much new
    text on the same subjects.
    """
    old = loss.note
    if not old.is_long_term or old.title != new.title or _is_most(loss, loss.text, _MOST_REVISED):
        return False
    fresh = " ".join(new.plain_set - old.plain_set)
    subjects = words.terms(" ".join(old.plain_lines[number - 1] for number in loss.gone))
    is_on_them = len(subjects & words.terms(fresh)) >= len(subjects) * _SAME_SUBJECTS
    size_before, size_after = (
        words.word_count(" ".join(filter(None, note.plain_lines))) for note in (old, new)
    )
    return is_on_them and size_before - size_after <= sum(loss.gone.values()) * _MOST_SHRUNK


def _is_most(loss: Loss, numbers: Sequence[int], share: float) -> bool:
    """Whether more than this share of the words on these lines is gone."""
    total = sum(words.word_count(loss.note.plain_lines[number - 1]) for number in numbers)
    return sum(loss.gone.get(number, 0) for number in numbers) > total * share


def _is_most_of_some(loss: Loss, numbers: Sequence[int], after: Memory) -> bool:
    """Whether most of these lines' words are gone, and those were more than a line or two."""
    limits, gone = after.config.loss, loss.only(set(body_lines(loss.note, numbers) or numbers)).gone
    return _weight(gone) >= limits.min_lines and _is_most(loss, numbers, limits.share)


def _is_emptied(loss: Loss, new: Note) -> bool:
    """Whether nothing is left but a title or, of an instruction file, a few words that stand in for it."""
    if loss.note.role is Role.INSTRUCTIONS:
        left = words.word_count(words.plain(new.text))
        return left < min(WORDS_A_LINE, sum(loss.gone.values()) / 4)
    return not body_lines(new, text_lines(new)) and len(text_lines(new)) < len(loss.text)


def _weight(gone: Mapping[int, int]) -> int:
    """So many lines, counting a long one as the lines that it would be wrapped into."""
    return sum(max(1, size // WORDS_A_LINE) for size in gone.values())


def _was_unlisted(note: Note, before: Memory, after: Memory) -> bool:
    """Whether the change took the note's entry out of the index, which shows that it was meant to go."""
    old, new = (memory.documents.get(memory.layout.main) for memory in (before, after))
    return bool(old and new and note.name in old.text and note.name not in new.text)


def _is_routine(loss: Loss, memory: Memory) -> bool:
    """Whether the note is rewritten as routine: by its name, by what writes it, or by its history so far."""
    note = loss.note
    if note.role is Role.GENERATED or memory.layout.is_working_state(note.path):
        return True
    if note.role not in (Role.TOPIC, Role.PERMANENT) or note.path == memory.layout.main or not loss.left:
        return False
    versions = [set(Note(note.path, file).lines) - {""} for file in memory.tree.history.versions(note.path)]
    rewrites = sum(len(older - newer) > len(older) * _REWRITE_SHARE for newer, older in pairwise(versions))
    return rewrites >= _FEWEST_REWRITES and rewrites * 2 >= len(versions)
