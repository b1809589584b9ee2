"""A note is longer than `limits.file_lines` (300).

The agent must load all of it to use any of it. For a session log, the level is only `note`. The archive,
generated files and a note that is named as an archive, such as `tasks-archive.md`, are exempt.

Fix: `guardian fix` splits it at its headings into a few parts, and leaves a pointer to each. In a note of
dated entries, only the oldest entries move, by month. These are split only with `--select file-too-long`: a
note that is less than 25% over the limit, one that a script refers to, and a file that the host loads. A note
without headings, a working-state file and the fixed files of a memory bank need a manual fix.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.analysis.moves import script_that_names
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity, as_argument, guardian
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import wording
from memory_guardian.text.paths import matches

FIX = "split into a few parts, so that the agent reads only the one that it needs"
#: Without --select, a note is split only if it is at least this many times the limit.
_WELL_OVER = 1.25
_NAMED_AS_ARCHIVE = ("*[-_]archive.md", "*[-_]archived.md", "archive.md", "archive[-_]*.md")


def find(memory: Memory) -> Iterator[Finding]:
    limit = memory.config.limits.file_lines
    too_long = [
        note
        for note in memory.examined
        if note.line_count > limit and note.role not in (Role.ARCHIVE, Role.GENERATED)
        if not matches(note.name, _NAMED_AS_ARCHIVE)
    ]
    for note in sorted(too_long, key=lambda note: -note.line_count):
        message = f"{note.line_count:,} lines, limit {limit:,}"
        if note.role is Role.SESSION:
            remedy = None if memory.is_reviewed(note) else guardian("promote", as_argument(note.path))
            hint = (
                "Save its facts" if remedy else "It has been reviewed, and can be archived once it is stale."
            )
            yield Finding("file-too-long", Severity.NOTE, note.path, message, hint, remedy=remedy)
            continue
        from memory_guardian.analysis.outline import sections_of

        if titles := [f'"{note.excerpt(s.heading.line, width=30)}"' for s in sections_of(note)]:
            message += f"; its sections are {wording.listed(titles)}"
        level = Severity.WARNING if note.family == note.path else Severity.NOTE
        finding = Finding("file-too-long", level, note.path, message, "Split it")
        if not _can_split(memory, note):
            yield replace(finding, hint="Shorten or split it by hand.")
        else:
            reason = _why_not_unasked(memory, note)
            yield replace(finding, fixable=not reason, held_back=reason)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    from memory_guardian.edits.split import shorten_to_limit, split

    loaded = {note.path for note in draft.memory.view(loaded_files)}
    for finding in findings:
        (shorten_to_limit if finding.path in loaded else split)(draft, finding.path)


def _can_split(memory: Memory, note: Note) -> bool:
    from memory_guardian.edits.shrink import movable
    from memory_guardian.edits.split import can_split
    from memory_guardian.edits.staying import Rank

    layout = memory.layout
    if (
        layout.reads_fixed_files
        or layout.is_working_state(note.path)
        or note.why_unreadable
        or note.conflicts
    ):
        return False
    return (
        movable(memory, note, Rank.NEEDED) if note in memory.view(loaded_files) else can_split(memory, note)
    )


def _why_not_unasked(memory: Memory, note: Note) -> str:
    if note in memory.view(loaded_files):
        return "the host loads it"
    if script := script_that_names(memory, note.path):
        return f"{script} refers to it"
    if note.path in memory.layout.loose_notes:
        return "it is outside the memory folders"
    if note.family != note.path:
        return "it was itself split off another note"
    is_well_over = note.line_count >= memory.config.limits.file_lines * _WELL_OVER
    return "" if is_well_over else "it is only a little over the limit"
