"""The git-ignored file that holds credentials' values, and the pointers that stand in for them."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from memory_guardian.model.encoding import append, decode
from memory_guardian.model.memory import Memory
from memory_guardian.model.plan import Change, ignoring
from memory_guardian.model.secrets import Secret
from memory_guardian.model.tree import PRIVATE, file_of

_HEADER = (
    b"# Credentials saved by `guardian promote`, format 1. Git ignores this file: back it up yourself.\n"
)
POINTER = re.compile(r"\[CREDENTIAL_\d{1,9} in [^\]\n]{1,80}\]")
_ENTRY = re.compile(r"^CREDENTIAL_(\d{1,9})=(?:'([^']*)'|(\".*\"))$", re.MULTILINE)


class Vault:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._path = memory.layout.credentials_file
        self._file = memory.tree.files.get(self._path)
        self._text = decode(self._file.data)[0] if self._file else ""
        #: The name of each saved value.
        self.names = {_value(match): f"CREDENTIAL_{match[1]}" for match in _ENTRY.finditer(self._text)}
        self._lines: list[str] = []
        self.added = 0

    @cached_property
    def _last(self) -> int:
        """A clone has the pointers without the file, and their numbers must not be given out again."""
        texts = (self._text, *(note.text for note in self._memory.notes.values()))
        return max((int(n) for t in texts for n in re.findall(r"CREDENTIAL_(\d{1,9})", t)), default=0)

    def pointer(self, secret: Secret, source: str) -> str:
        """Store the value unless it is there. Names are numbered: a weak password's hash gives it away."""
        if secret.value not in self.names:
            self.added += 1
            name = self.names[secret.value] = f"CREDENTIAL_{self._last + self.added}"
            quoted = (
                json.dumps(secret.value, ensure_ascii=False) if "'" in secret.value else f"'{secret.value}'"
            )
            self._lines += [
                "",
                f"# {secret.kind}, from {' '.join(source.split())}",
                *f"{name}={quoted}".split("\n"),
            ]
        return f"[{self.names[secret.value]} in {posixpath.basename(self._path)}]"

    def changes(self) -> Iterator[Change]:
        """The ignore rule first, so that the values are never on the disk without it."""
        if not self._lines:
            return
        folder, name = posixpath.split(self._path)
        yield from ignoring(self._memory.tree, folder, [name], f"keeps {name} out of git")
        data = append(self._file.data if self._file else _HEADER, self._lines)
        yield Change(
            self._path, self._file, file_of(data, PRIVATE), f"{self.added} saved; mode 600, ignored by git"
        )


def knowing_credentials(memory: Memory) -> Memory:
    """Memory in which a value that one session labels, or that is already saved, is hidden in every note."""
    known = {value: Secret(0, 0, "credential", value) for value in Vault(memory).names}
    known |= {secret.value: secret for note in memory.sessions for secret in note.secrets}
    # A password that is a plain word is far more often that word.
    telling = tuple(secret for value, secret in known.items() if len(value) >= 8 and not value.isalpha())
    return replace(memory, known_secrets=telling, parsed={}) if telling else memory


def _value(entry: re.Match[str]) -> str:
    try:
        return entry[2] if entry[3] is None else str(json.loads(entry[3]))
    except ValueError:
        return entry[3]
