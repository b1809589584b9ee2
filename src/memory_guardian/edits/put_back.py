"""Restore lost text without dropping any current text. `recover` and every guard use this module."""

import posixpath
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.loss import Damage, Loss
from memory_guardian.analysis.sections import keyed_sections
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.host_format import append_block
from memory_guardian.edits.listing import name_in_main
from memory_guardian.edits.plan import lines_of
from memory_guardian.edits.reinsert import merged, merged_entries, text_of, with_marks
from memory_guardian.edits.relink import link_to, rebased
from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.text import words
from memory_guardian.text.markdown import Block
from memory_guardian.text.markers import CONFLICT
from memory_guardian.text.omissions import field_of

#: A line of this many words is a distinct statement. A shorter one, such as "Status: done", may validly
#: recur.
_STATEMENT_WORDS = 6

#: A line longer than this that is a prefix of a lost line is treated as a truncated copy of it.
_CUT_LINE = 60

#: Text lost more than this many days ago may be out of date.
RECENT_DAYS = 30


def put_back(draft: Draft, path: str, loss: Loss, lost_on: date, given_up: Collection[str] = ()) -> None:
    """Restore lost text to the note at `path` or, if it cannot go there, to a note next to it."""
    current, trial = draft.note(path), draft.copy()
    is_old = (draft.start.today - lost_on).days > RECENT_DAYS
    before = _merge_into(trial, path, loss, given_up)
    is_whole_again = not before.structure.blocks and not is_old
    if trial.note(path).is_long_term and not is_whole_again and not draft.start.layout.entries_of(path):
        trial.write(path, with_marks(trial.note(path), before, lost_on))
    if reason := _why_not_in_place(trial, current, loss, is_old=is_old):
        beside = _put_beside(draft, path, loss.note, lines_to_restore(loss, current, given_up), lost_on)
        draft.remarks.append(f"What {path} lost on {lost_on} goes to {beside}, since {reason}.")
        draft.accepts.append(loss.removal)
    else:
        draft.adopt(trial)
        if _is_cut(trial, path):
            draft.remarks.append(f"{path} is then over the host's cap. To make room: guardian fix")
    if any(secret.value not in draft.note(path).text for secret in loss.note.secrets):
        draft.remarks.append(f"{path} once held a credential, which is not restored.")


def _merge_into(draft: Draft, path: str, loss: Loss, given_up: Collection[str]) -> Note:
    """Insert the lost lines in their places, and return the note as it was before the insertion."""
    if cut_short := _cut_short(loss, draft.note(path)):
        draft.replace_lines(path, dict.fromkeys(cut_short, ()))
    current = draft.note(path)
    if not current.text.strip():  # blank, or junk that cannot be read
        draft.give_up(lines_of(current.file))
    wanted = lines_to_restore(_moved_within_memory(loss, draft), current, given_up)
    entries = draft.start.layout.entries_of(path)
    data = (
        merged_entries(loss.note, wanted, current, entries) if entries else merged(loss.note, wanted, current)
    )
    draft.put(path, file_of(data, (draft.file(path) or loss.note.file).mode), "lost text back")
    return current


def _why_not_in_place(trial: Draft, current: Note, loss: Loss, *, is_old: bool) -> str:
    """Return why the text must be restored to a separate note, or "" if it can go back in place.

    Old text must not be mistaken for current rules, or push them out of what the host loads. A note that has
    recently lost nearly all its text gets it back even over the cap, or the agent would load almost nothing.
    """
    is_read_as_current = current.is_long_term or current.role is Role.INSTRUCTIONS
    if current.path in trial.held:
        return "it is a link, which Guardian never writes through"
    if not is_read_as_current or not current.structure.blocks or loss.how is Damage.STUBBED:
        return ""
    is_nearly_all_lost = len(trial.note(current.path).text) > 4 * len(current.text)
    if _is_cut(trial, current.path) and not is_nearly_all_lost:
        return "it would exceed the host's cap"
    return "it was lost long ago" if is_old else ""


def _is_cut(draft: Draft, path: str) -> bool:
    return any(load.cut for load in loads(draft.memory) if load.path == path)


def _put_beside(draft: Draft, path: str, old: Note, wanted: set[int], lost_on: date) -> str:
    """Write the lines to a note of restored text, link to that, and return its path."""
    layout = draft.start.layout
    beside = posixpath.join(layout.folder_for_parts(path), f"{draft.note(path).stem.lower()}-restored.md")
    numbers = sorted(number for number in wanted if number > old.frontmatter_lines)
    lines = rebased(text_of(old, numbers), old.path, beside, draft.start.tree.exists)
    caveat = f"Where [{old.name}]({link_to(path, beside)}) says otherwise now, that holds."
    draft.protect_like(path, beside)
    opening = [f"# Removed from {old.name} on {lost_on}", "", caveat, ""]
    draft.append(beside, [*opening, *lines], "lost text back", gap=True)
    pointer = f"[Earlier text of this note]({link_to(beside, path)}) — restored; it may be out of date"
    if path in draft.held or pointer in draft.note(path).lines:
        return beside
    if path == layout.main and not layout.entries_of(path):
        name_in_main(draft, beside, pointer)
    else:
        append_block(draft, path, [pointer], "names the restored text")
    return beside


def lines_to_restore(loss: Loss, current: Note, given_up: Collection[str]) -> set[int]:
    """Return the line numbers to restore, including the headings and code fences that they need.

    Lines are restored even if other notes have copies. Lines that the same change corrected, or moved away
    with the rest of their section, are not.
    """
    old, present = loss.note, current.plain_set
    # In an overwritten log, a line that resembles an old one is a new entry, not a correction.
    is_replaced_log = not old.is_long_term and len(loss.gone) * 2 > len(loss.text) - len(loss.corrected)
    corrected = () if is_replaced_log else loss.corrected
    twins = {section.key for section in keyed_sections(current)}
    blocks = {number: block for block in old.structure.blocks for number in block.numbers}
    wanted = {number for number in loss.gone if number <= old.frontmatter_lines}
    outnumbered = Counter(old.plain_lines) - Counter(current.plain_lines)

    def may_recur(plain: str) -> bool:
        return plain in outnumbered or words.word_count(plain) < _STATEMENT_WORDS

    for section in keyed_sections(old):
        own = [number for number in section.body if _may_come_back(loss, number, present, given_up)]
        absent = [n for n in own if n not in corrected and not _is_present(old, n, present)]
        has_twin = section.key in twins
        if sum(number in loss.moved for number in absent) * 2 > len(absent):
            back = [number for number in absent if number in loss.gone]
        elif not has_twin and (
            len(absent) * 2 >= len(own) or (is_replaced_log and section.heading in loss.gone)
        ):
            back = own
        else:
            # A line that many records share belongs to each, so it comes back with its heading or its item.
            items = {blocks[n] for n in absent if n in blocks and blocks[n].line == n}
            framed = own if absent and not has_twin else (n for n in own if blocks.get(n) in items)
            back = [*absent, *(n for n in framed if n not in corrected and may_recur(old.plain_lines[n - 1]))]
        wanted.update(back)
        for block in {blocks[number] for number in back if number in blocks}:
            wanted.update(_frame(old, block, wanted, present if has_twin else ()))
            wanted.update(heading.line for heading in block.headings)
        if section.heading in loss.gone:
            wanted.add(section.heading)
    return {number for number in wanted if not CONFLICT.match(old.lines[number - 1]) or not old.conflicts}


def _moved_within_memory(loss: Loss, draft: Draft) -> Loss:
    """Return the loss, counting a log's lines as moved only if a note has them.

    A copy in a file outside memory, such as a report, does not count.
    """
    if loss.note.is_long_term or not loss.moved:
        return loss
    notes = draft.start.notes.values()
    moved = [n for n in loss.moved if any(loss.note.plain_lines[n - 1] in note.plain_set for note in notes)]
    return replace(loss, moved=moved)


def _cut_short(loss: Loss, current: Note) -> list[int]:
    """Return the current lines that are truncated copies of lost ones, such as a field without its value."""
    written = set(loss.left.lines).difference(loss.note.lines) if loss.left else set()
    gone = [loss.note.masked_lines[number - 1] for number in loss.gone]
    return [
        number
        for number, line in enumerate(current.lines, 1)
        if line in written and (len(line) > _CUT_LINE or (loss.how is Damage.BLANKED and field_of(line)))
        if any(whole.startswith(line.rstrip()) for whole in gone)
    ]


def _may_come_back(loss: Loss, number: int, present: Collection[str], given_up: Collection[str]) -> bool:
    """Return whether a line may be restored: not if the host manages it, or it was removed on purpose."""
    plain = loss.note.plain_lines[number - 1]
    was_removed_later = loss.left is not None and plain in loss.left.plain_set and plain not in present
    is_meant = (was_removed_later or plain in given_up) and words.word_count(plain) >= _STATEMENT_WORDS
    return bool(plain) and number not in loss.note.managed_lines and (number in loss.gone or not is_meant)


def _is_present(old: Note, number: int, present: Collection[str]) -> bool:
    if old.plain_lines[number - 1] in present:
        return True
    return old.masked_lines is not old.lines and words.plain(old.masked_lines[number - 1]) in present


def _frame(old: Note, block: Block, wanted: Collection[int], present: Collection[str]) -> Sequence[int]:
    """Return the context that restored lines need: a whole code block, an item's start or a table header."""
    staying = [
        n
        for n in block.numbers
        if n not in wanted and old.plain_lines[n - 1] and old.plain_lines[n - 1] in present
    ]
    if block.kind == "code":
        return () if len(staying) * 2 > len(block.numbers) else block.numbers
    if staying or block.kind not in ("item", "table"):
        return ()
    return block.numbers[: 2 if block.kind == "table" else 1]
