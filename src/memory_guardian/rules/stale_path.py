"""A long-term note names a project file or folder that git has since renamed or deleted.

The agent will look for the file, or describe it to you. A line is reported only if git shows that it was
written while the file existed. So a line that records the removal is not reported, nor is a path that never
existed. Notes with a date in their name and text under a dated heading describe the past, and are ignored
too. Without history the rule is silent. It looks back 5,000 commits. For memory that a host keeps outside the
project, it asks the project's repository.

Fix: `guardian fix` updates a path that was renamed in git. A line about a deleted file needs a manual fix.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from memory_guardian.analysis.departed import PATH, departed_paths, what_happened
from memory_guardian.analysis.outline import is_dated_record, is_in_an_aside
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Location, Severity, by_path
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import Departure
from memory_guardian.text.dates import find_date
from memory_guardian.text.splice import raw_lines

FIX = "update paths that were renamed in git"
_SAYS_IT_WENT = re.compile(
    r"(?i)\b(?:delet|remov|renam|moved|retired|replaced|obsolete|deprecat|formerly|no longer"
    r"|legacy|(?:promoted|migrated|extracted|ported|split) from)|~~|删除|移除"
)
#: A name in a drawing of a folder tree is relative to the line above it, so it is not a path.
_TREE_BRANCH = re.compile("[├└]─")


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.long_term:
        if "/" not in note.text or is_dated_record(note):
            continue
        reported = set()
        named = ((n, *pair) for n, line in enumerate(note.lines, 1) for pair in departed_paths(memory, line))
        for number, path, gone in named:
            # Missing notes are reported by `dead-link` and `lost-content` instead.
            if memory.layout.holds(path):
                continue
            if (gone.now_at or path not in reported) and _was_current(memory, note, number, path, gone):
                reported.add(path)
                yield _finding(note, number, path, gone)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for path, own in by_path(findings).items():
        lines, changed = raw_lines(draft.note(path).file.data), {}
        for finding in own:
            number, old, new = finding.lines[0], finding.identity, finding.related[0].path
            lines[number - 1] = PATH.sub(partial(_renamed, old, new), lines[number - 1])
            changed[number] = [lines[number - 1]]
        draft.replace_lines(path, changed, "paths updated")


def _renamed(old: str, new: str, written: re.Match[str]) -> str:
    return written[0].replace(old, new) if written[1] == old else written[0]


def _was_current(memory: Memory, note: Note, number: int, path: str, gone: Departure) -> bool:
    """Return whether this line describes the present, and was written while the file still existed."""
    line = note.lines[number - 1]
    if _TREE_BRANCH.search(line):
        return False
    block = next((block for block in note.structure.blocks if number in block.numbers), None)
    if _SAYS_IT_WENT.search(line) or (block and find_date(block.heading)) or number in note.managed_lines:
        return False
    earlier = (
        memory.tree.history.before(own, gone.commit) for own in dict.fromkeys((note.path, note.family))
    )
    # Another path on the line may have been updated since.
    olds = (old for file in earlier if file for old in Note(note.path, file).lines if path in old)
    return any(PATH.sub("", old) == PATH.sub("", line) for old in olds)


def _finding(note: Note, number: int, path: str, gone: Departure) -> Finding:
    return Finding(
        "stale-path",
        Severity.NOTE if is_in_an_aside(note, number) and not gone.now_at else Severity.WARNING,
        note.path,
        f"{what_happened(path, gone)} ({gone.commit[:12]})",
        "Update the path" if gone.now_at else "If the line is out of date, correct or remove it.",
        number,
        number,
        (Location(gone.now_at),) if gone.now_at else (),
        identity=path,
        fixable=bool(gone.now_at) and not note.why_unreadable,
    )
