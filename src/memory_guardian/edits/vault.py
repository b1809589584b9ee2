"""Move credentials' values to the git-ignored file, and leave pointers."""

import posixpath
from collections.abc import Sequence
from random import SystemRandom

from memory_guardian.edits.draft import Draft
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import PRIVATE, file_of
from memory_guardian.text import credentials_file, wording
from memory_guardian.text.secrets import mask
from memory_guardian.text.secrets.values import Secret

#: Names use a random nine-digit number, so that two machines are very unlikely to choose the same one.
_NUMBERS = range(100_000_000, 1_000_000_000)


def pointer_to(draft: Draft, secret: Secret, source: str) -> str:
    """Return the pointer for this credential, saving its value first if it is new."""
    path = draft.start.layout.credentials_file
    saved = credentials_file.values_in(draft.note(path).file.data)
    name = next((name for name, value in saved.items() if value == secret.value), None)
    if name is None:
        name = f"CREDENTIAL_{SystemRandom().choice(_NUMBERS)}"
        save(draft, name, secret.value, f"{secret.kind}, from {mask(source)}")
    return f"[{name} in {posixpath.basename(path)}]"


def save(draft: Draft, name: str, value: str, comment: str) -> None:
    """Add a value to the credentials file."""
    path = draft.start.layout.credentials_file
    # The ignore rule first, so that the values are never on the disk without it.
    draft.ignore(path, f"keeps {posixpath.basename(path)} out of git")
    data = credentials_file.with_entry(draft.note(path).file.data, name, value, comment)
    draft.put(path, file_of(data, PRIVATE), "mode 600, ignored by git")


def with_pointers(draft: Draft, text: str, note: Note) -> str:
    """Text from this note, with a pointer in place of each credential."""
    return mask(text, note.secrets, lambda secret: pointer_to(draft, secret, note.path))


def lines_with_pointers(draft: Draft, note: Note, first: int, last: int) -> str:
    """Return these lines with a pointer in place of each credential, even one that extends beyond them."""
    if not note.secrets:
        return note.text_of(first, last)
    done = sum(len(line) + 1 for line in note.lines[: first - 1])
    end, pieces = done + len(note.text_of(first, last)), []
    for secret in note.secrets:
        if secret.start < end and secret.end > done:
            pieces += [note.text[done : secret.start], pointer_to(draft, secret, note.path)]
            done = secret.end
    return "".join(pieces) + note.text[done:end]


def move_out(draft: Draft, path: str, secrets: Sequence[Secret]) -> None:
    """Save these credentials of one note and replace them with pointers. Other lines are unchanged."""
    note = draft.note(path)
    runs: list[list[Secret]] = []  # credentials grouped by shared line
    for secret in secrets:
        if runs and "\n" not in note.text[runs[-1][-1].end : secret.start]:
            runs[-1].append(secret)
        else:
            runs.append([secret])
    new: dict[int, list[str]] = {}
    for run in runs:
        first, last = (note.text.count("\n", 0, at) + 1 for at in (run[0].start, run[-1].end))
        done, pieces = note.text.rfind("\n", 0, run[0].start) + 1, []
        for secret in run:
            pieces += [note.text[done : secret.start], pointer_to(draft, secret, path)]
            done = secret.end
        new |= {number: [] for number in range(first, last + 1)}
        new[first] = ["".join(pieces) + note.text[done:].partition("\n")[0]]
    if new:
        draft.replace_lines(path, new, f"{wording.count(len(secrets), 'credential')} moved out")
