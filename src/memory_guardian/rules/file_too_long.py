"""A note is longer than `limits.file_lines` (300).

The agent must load all of it to use any of it. For a session this is only a note, and the archive and
generated files are exempt.

Fix: `guardian fix` splits it at its headings, into notes named for their subjects. The old path stays as a
contents page, and links to its headings follow. From the file that the host loads, only enough moves, as for
`not-loaded`. A note without headings, a working-state file and the fixed files of a memory bank take a
person's judgement.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.analysis.outline import sections_of
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.shrink import TARGET_SHARE, Excess, choose, shrink
from memory_guardian.edits.split import pieces_of, split
from memory_guardian.memory.findings import Finding, Severity, as_argument, guardian
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import wording

FIX = "split at headings, and leave a contents page"


def find(memory: Memory) -> Iterator[Finding]:
    limit = memory.config.limits.file_lines
    too_long = [
        n for n in memory.examined if n.line_count > limit and n.role not in (Role.ARCHIVE, Role.GENERATED)
    ]
    for note in sorted(too_long, key=lambda note: -note.line_count):
        message = f"{note.line_count:,} lines, limit {limit:,}"
        if note.role is Role.SESSION:
            remedy = None if memory.is_reviewed(note) else guardian("promote", as_argument(note.path))
            hint = (
                "Keep what lasts" if remedy else "It has been reviewed, and can be archived once it is stale."
            )
            yield Finding("file-too-long", Severity.NOTE, note.path, message, hint, remedy=remedy)
            continue
        fixable = _can_split(memory, note)
        if titles := [f'"{note.excerpt(s.heading.line, width=30)}"' for s in sections_of(note)]:
            message += f"; its sections are {wording.listed(titles)}"
        hint = "Split it" if fixable else "What to cut, or where to split it, takes a person's judgement."
        yield Finding("file-too-long", Severity.WARNING, note.path, message, hint, fixable=fixable)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for finding in findings:
        if finding.path == draft.start.layout.main:
            shrink(draft, finding.path, _excess_of_main)
        else:
            split(draft, finding.path, draft.start.config.limits.file_lines)


def _can_split(memory: Memory, note: Note) -> bool:
    layout = memory.layout
    if (
        layout.reads_fixed_files
        or layout.is_working_state(note.path)
        or note.why_unreadable
        or note.conflicts
    ):
        return False
    if note.path == layout.main:
        return bool(choose(memory, note.path, _excess_of_main(memory)))
    return not note.managed_lines and bool(pieces_of(note, memory.config.limits.file_lines))


def _excess_of_main(memory: Memory) -> Excess:
    return Excess(
        lines=memory.notes[memory.layout.main].line_count
        - int(memory.config.limits.file_lines * TARGET_SHARE)
    )
