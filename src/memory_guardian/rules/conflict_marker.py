"""A merge conflict was left unresolved in a note.

The agent reads both sides as true. Markers inside a code fence are an example, and pass.

Fix: in a log both sides happened, so `guardian fix` keeps both and takes the markers out. In a long-term
note, which side is right takes a person's judgement.
"""

import re
from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity, by_path
from memory_guardian.memory.memory import Memory
from memory_guardian.text.markers import CONFLICT

FIX = "keep both sides of a conflict in a log"
_MARKER = re.compile(rf"{CONFLICT.pattern}|\|{{7}}(?: |$)")


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined:
        is_log = not note.is_long_term and not note.why_unreadable
        hint = (
            "Keep both sides"
            if is_log
            else "Which side is right takes a person's judgement. Delete the other, and the marker lines."
        )
        for first, last in note.conflicts:
            yield Finding(
                "conflict-marker",
                Severity.ERROR,
                note.path,
                "unresolved merge",
                hint,
                first,
                last,
                identity="-",
                fixable=is_log,
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for path, own in by_path(findings).items():
        lines = draft.note(path).lines
        markers = [number for finding in own for number in finding.lines if _MARKER.match(lines[number - 1])]
        draft.replace_lines(path, dict.fromkeys(markers, ()), "both sides kept")
