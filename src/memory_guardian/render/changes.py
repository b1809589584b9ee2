"""Helpers for every format of `guardian log`: how changed lines are sorted, grouped and described."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from memory_guardian.analysis.line_changes import Action, LineChange
from memory_guardian.analysis.outline import is_directive
from memory_guardian.changes.past import UNCOMMITTED
from memory_guardian.recovery.log import NoteChange
from memory_guardian.text import wording

_FIGURES = {
    "added": Action.ADDED,
    "changed": Action.CORRECTED,
    "moved": Action.MOVED,
    "removed": Action.REMOVED,
    "lost": Action.LOST,
}
_SHORT_REV = 7
_COSMETIC = str.maketrans("", "", "*.# ")


class Entry(NamedTuple):
    """A changed line, and the change that it is part of."""

    change: NoteChange
    line: LineChange


def by_weight(changes: Iterable[NoteChange]) -> list[Entry]:
    """Return the changed lines, those that matter most to a reviewer first. Ties keep their order."""
    entries = (Entry(change, line) for change in changes for line in change.lines)
    return sorted(entries, key=lambda entry: weight(entry.line, is_loaded=entry.change.loaded))


def weight(line: LineChange, *, is_loaded: bool) -> tuple[bool, ...]:
    """Return a sort key that puts the most important changed lines first.

    In order of priority: rules, changes that are more than cosmetic, loaded files, rules worded as orders,
    and replaced text.
    """
    is_cosmetic = not line.now_under and line.old.translate(_COSMETIC) == line.new.translate(_COSMETIC)
    commands = line.rule and (is_directive(line.old) or is_directive(line.new))
    return not line.rule, is_cosmetic, not is_loaded, not commands, not (line.old and line.new), not line.old


def by_change(entries: Sequence[Entry]) -> list[tuple[NoteChange, list[LineChange]]]:
    """Gather the lines of each change. The changes keep the order in which they first appear."""
    first = {id(entry.change): position for position, entry in reversed(list(enumerate(entries)))}
    ordered = sorted(entries, key=lambda entry: (first[id(entry.change)], entry.line.order))
    groups = (list(group) for _, group in groupby(ordered, key=lambda entry: id(entry.change)))
    return [(group[0].change, [entry.line for entry in group]) for group in groups]


def by_note(changes: Sequence[NoteChange]) -> list[list[NoteChange]]:
    """Gather each note's changes, oldest first. Notes that lost the most lead, then those that grew most."""
    notes: dict[str, list[NoteChange]] = {}
    for change in reversed(changes):
        notes.setdefault(change.path, []).append(change)
    return sorted(
        notes.values(), key=lambda own: (-sum(c.lost for c in own), -sum(c.added + c.changed for c in own))
    )


def totals(changes: Sequence[NoteChange]) -> dict[Action, int]:
    """Count the lines of each action that occurs."""
    counts = {action: sum(getattr(change, name) for change in changes) for name, action in _FIGURES.items()}
    return {action: number for action, number in counts.items() if number}


def figures(counts: dict[Action, int]) -> str:
    """Return counts of lines as in "4 added, 1 lost"."""
    return ", ".join(f"{number:,} {action}" for action, number in counts.items())


def short_rev(rev: str) -> str:
    """Return the abbreviated id of a commit or a snapshot, or "not committed"."""
    return "not committed" if rev == UNCOMMITTED else rev[:_SHORT_REV]


def remark(line: LineChange) -> str:
    """Return a remark on what the old and new text do not show, such as a move. It may be empty."""
    if line.now_under:
        return f"now under: {line.now_under}"
    if line.old == line.new:
        return "only spacing, hidden text or a credential changed"
    if line.action is Action.MOVED:
        return "moved here" if line.new else "now in another note"
    return "reworded" if line.action is Action.CORRECTED and not line.new else ""


def shortened(line: LineChange, width: int) -> tuple[str, str]:
    """Return the old and the new words within a width, cut so that their first difference shows."""
    old, new = (" ".join(text.split()) for text in (line.old, line.new))
    shared = Prefix.similarity(old, new) if old != new else 0
    excess = max(len(old), len(new)) - width
    if excess > 0 and shared > width // 2:
        start = min(shared - width // 4, excess + len("..."))
        start = old.find(" ", start, shared) + 1 or start
        old, new = f"...{old[start:]}", f"...{new[start:]}"
    return wording.shorten(old, width), wording.shorten(new, width)
