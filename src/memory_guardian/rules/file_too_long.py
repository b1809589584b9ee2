"""A note is longer than `limits.file_lines` (300).

The agent must load all of it to use any of it. For a session this is only a note, and the archive and
generated files are exempt.

Fix: split it at the headings that the finding names, and link the parts.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity, as_argument, guardian
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import wording


def find(memory: Memory) -> Iterator[Finding]:
    limit = memory.config.limits.file_lines
    too_long = [
        n for n in memory.examined if n.line_count > limit and n.role not in (Role.ARCHIVE, Role.GENERATED)
    ]
    for note in sorted(too_long, key=lambda note: -note.line_count):
        places = wording.listed(
            f'"{note.excerpt(line, width=30)}" (line {line})' for line in _split_points(note, limit)
        )
        yield Finding(
            "file-too-long",
            Severity.NOTE if note.role is Role.SESSION else Severity.WARNING,
            note.path,
            f"{note.line_count:,} lines, limit {limit:,}" + (f"; split at {places}" if places else ""),
            "Keep what lasts" if note.role is Role.SESSION else "Split it, and link the parts.",
            remedy=guardian("promote", as_argument(note.path)) if note.role is Role.SESSION else None,
        )


def _split_points(note: Note, limit: int) -> list[int]:
    """The highest headings nearest to the lines that would cut the note into equal parts."""
    inner = [heading for heading in note.structure.headings if heading.line > note.frontmatter_lines + 3]
    top = min((heading.level for heading in inner), default=0)
    lines = [heading.line for heading in inner if heading.level <= max(top, 2)]
    parts = min(4, -(-note.line_count // max(1, limit)))
    targets = (note.line_count * part // parts for part in range(1, parts) if lines)
    return sorted({min(lines, key=lambda line: abs(line - target)) for target in targets})
