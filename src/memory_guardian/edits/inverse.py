"""Undo a change without dropping what was written since."""

import stat
from dataclasses import replace

from memory_guardian.edits.plan import Change
from memory_guardian.errors import GuardianError
from memory_guardian.memory.tree import File, file_of

_KEEPS = "keeps what was appended since"


def inverse(change: Change, current: File | None) -> Change | None:
    """Return the change that undoes `change` but keeps later appends, or None if it is already undone."""
    before, after = change.before, change.after
    if is_same(current, before) and (not current or not before or current.mode == before.mode):
        return None
    if is_same(current, after):
        if before and current and after and current.mode != after.mode and not before.is_link:
            before = replace(before, mode=current.mode)  # keep the user's later chmod
        return Change(change.path, current, before)
    if (
        current
        and not before
        and after
        and after.data
        and not current.is_link
        and current.data.startswith(after.data)
    ):
        return Change(change.path, current, file_of(current.data[len(after.data) :], current.mode), _KEEPS)
    if current and before and after and not current.is_link:
        if current.data.startswith(after.data) and after.data:
            since = current.data[len(after.data) :]
            gap = b"\n" if after.data.endswith(b"\n") and before.data[-1:] not in b"\n\0" else b""
            kept = File(lambda: before.data + gap + since, before.mode)
            return Change(change.path, current, kept, _KEEPS)
        if is_append(change) and after.data.startswith(current.data) and current.data.startswith(before.data):
            return Change(change.path, current, before)  # the append was interrupted partway
    raise GuardianError(f"{change.path} has changed since then, and undoing would lose that change.")


def is_same(one: File | None, other: File | None) -> bool:
    """Return whether two files have the same bytes, or both are missing. Raise if one is unreadable."""
    return one is other if one is None or other is None else one.data == other.data


def is_append(change: Change) -> bool:
    """Whether the change only adds bytes at the end of a regular file."""
    before, after = change.before, change.after
    if before is None or after is None or before.mode != after.mode or not stat.S_ISREG(before.mode):
        return False
    return after.data.startswith(before.data)
