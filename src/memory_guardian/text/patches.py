"""Parse the `*** Begin Patch` format that agents use to edit files, and compute the patched text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_HEADER = re.compile(r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)\n?")
_MOVE = re.compile(r"(?m)^[ \t]*\*\*\* Move to: (.+)")
#: Hosts match a hunk's lines exactly at first, and then ignoring surrounding whitespace.
_LOOSER_AND_LOOSER: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)


class MismatchError(ValueError):
    """An edit refers to text that is not in the file."""


@dataclass(frozen=True)
class FilePatch:
    #: Add, Update or Delete.
    action: str
    path: str
    body: str

    @property
    def target(self) -> str:
        """The file's path after the patch, which may move it."""
        return move[1].strip() if (move := _MOVE.search(self.body)) else self.path

    def applied_to(self, old: str) -> str | None:
        """Return the file's new text, or None if it is deleted."""
        if self.action == "Delete":
            return None
        lines, position = old.removesuffix("\n").split("\n") if old and self.action == "Update" else [], 0
        for hunk in re.split(r"(?m)^(?=@@)", self.body):
            rows = hunk.rstrip("\n").split("\n")
            if heading := rows[0].startswith("@@") and rows[0].strip("@ "):
                position = _find(lines, [heading], range(position, len(lines))) + 1
            before, after = _side(rows, "-"), _side(rows, "+")
            starts = range(position, len(lines) - len(before) + 1)
            is_at_the_end = not before or "*** End of File" in rows
            start = _find(lines, before, starts[::-1] if is_at_the_end else starts)
            lines[start : start + len(before)] = after
            position = start + len(after) if before else position
        return "".join(f"{line}\n" for line in lines)


def parse_patch(patch: str) -> list[FilePatch]:
    """Split a patch into one `FilePatch` per file, in order."""
    _, *parts = _HEADER.split(patch.replace("\r\n", "\n"))
    triples = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [FilePatch(action, path.strip(), body) for action, path, body in triples]


def _side(rows: Sequence[str], sign: str) -> list[str]:
    """Return a hunk's old or new lines. An empty row is an empty line that both sides have."""
    return [row[1:] for row in rows if row[:1] in (sign, " ", "")] if any(rows) else []


def _find(lines: Sequence[str], wanted: Sequence[str], starts: range) -> int:
    for loosen in _LOOSER_AND_LOOSER:
        have, sought = [*map(loosen, lines)], [*map(loosen, wanted)]
        for start in starts:
            if have[start : start + len(sought)] == sought:
                return start
    raise MismatchError
