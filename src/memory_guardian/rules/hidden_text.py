"""A note holds text that the agent reads and a person cannot see.

That is how an instruction is slipped into memory from a web page or a mail. It finds Unicode tag characters,
direction overrides, and runs of zero-width characters. Joined emoji, flags and scripts that need a joiner are
allowed. No message repeats the hidden text, and `promote` never copies it.

Fix: `guardian fix` removes the hidden characters. The snapshot that it takes first still has them.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity, by_path
from memory_guardian.memory.memory import Memory
from memory_guardian.text.hidden import hidden_in, may_hide, visible
from memory_guardian.text.splice import raw_lines

FIX = "remove hidden characters"


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined_documents:
        for number, line in enumerate(note.lines, 1) if may_hide(note.text) else ():
            if means := next(hidden_in(line), ""):
                yield Finding(
                    "hidden-text",
                    Severity.ERROR,
                    note.path,
                    f"hides text with {means}",
                    "Remove it",
                    number,
                    identity="-",
                    fixable=not note.why_unreadable,
                )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for path, own in by_path(findings).items():
        lines = raw_lines(draft.note(path).file.data)
        shown = {number: [visible(lines[number - 1])] for finding in own for number in finding.lines}
        draft.replace_lines(path, shown, "hidden characters removed")
