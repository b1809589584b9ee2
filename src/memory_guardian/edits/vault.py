"""The git-ignored file that holds credentials' values, and the pointers that stand in for them."""

import json
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from memory_guardian.edits.draft import Draft
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import PRIVATE, File, file_of
from memory_guardian.text import wording
from memory_guardian.text.decoding import decode
from memory_guardian.text.secrets import Secret, mask
from memory_guardian.text.splice import append

_HEADER = "# Credentials saved by `guardian promote`, format 1. Git ignores this file: back it up yourself."
POINTER = re.compile(r"\[CREDENTIAL_\d{1,9} in [^\]\n]{1,80}\]")
_ENTRY = re.compile(r"^CREDENTIAL_(\d{1,9})=(?:'([^']*)'|(\".*\"))$", re.MULTILINE)


def saved_values(file: File | None) -> dict[str, str]:
    """The name of each value in a credentials file."""
    text = decode(file.data)[0] if file else ""
    return {_value(match): f"CREDENTIAL_{match[1]}" for match in _ENTRY.finditer(text)}


def pointer_to(draft: Draft, secret: Secret, source: str) -> str:
    """The pointer that stands for this credential, whose value is saved unless it is there already."""
    path = draft.start.layout.credentials_file
    file = draft.file(path)
    name = saved_values(file).get(secret.value)
    if name is None:
        texts = (draft.note(path).text, *(note.text for note in draft.start.notes.values()))
        last = max((int(n) for t in texts for n in re.findall(r"CREDENTIAL_(\d{1,9})", t)), default=0)
        name = f"CREDENTIAL_{last + 1}"
        quoted = json.dumps(secret.value, ensure_ascii=False) if "'" in secret.value else f"'{secret.value}'"
        entry = ["", f"# {secret.kind}, from {' '.join(source.split())}", *f"{name}={quoted}".split("\n")]
        # The ignore rule first, so that the values are never on the disk without it.
        draft.ignore(path, f"keeps {posixpath.basename(path)} out of git")
        data = append(file.data, entry) if file else append(b"", [_HEADER, *entry])
        draft.put(path, file_of(data, PRIVATE), "mode 600, ignored by git")
    return f"[{name} in {posixpath.basename(path)}]"


def with_pointers(draft: Draft, text: str, note: Note) -> str:
    """Text from this note, with a pointer in place of each credential."""
    return mask(text, note.secrets, lambda secret: pointer_to(draft, secret, note.path))


def move_out(draft: Draft, path: str, secrets: Sequence[Secret]) -> None:
    """Save these credentials of one note, and leave pointers.

    Only the lines that hold them are written anew.
    """
    note = draft.note(path)
    runs: list[list[Secret]] = []  # those that share a line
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


def knowing_credentials(memory: Memory) -> Memory:
    """Memory in which a value that one session labels, or that is already saved, is hidden in every note."""
    known = {
        value: Secret(0, 0, "credential", value)
        for value in saved_values(memory.tree.files.get(memory.layout.credentials_file))
    }
    known |= {secret.value: secret for note in memory.sessions for secret in note.secrets}
    # A password that is a plain word is far more often that word.
    telling = tuple(secret for value, secret in known.items() if len(value) >= 8 and not value.isalpha())
    return replace(memory, known_secrets=telling, parsed={}) if telling else memory


def _value(entry: re.Match[str]) -> str:
    try:
        return entry[2] if entry[3] is None else str(json.loads(entry[3]))
    except ValueError:
        return entry[3]
