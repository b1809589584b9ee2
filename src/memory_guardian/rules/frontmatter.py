"""A note's frontmatter is not valid YAML.

Guardian still reads the note, but the host may miss its name and description. The usual cause is an unquoted
value that holds a colon, as in `description: Use when: deploying`.

Fix: put the value in quotes.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined:
        if note.role not in (Role.ARCHIVE, Role.GENERATED) and (error := note.frontmatter.error):
            hint = "Mend the YAML. A value that holds a colon needs quotes."
            yield Finding(
                "frontmatter", Severity.NOTE, note.path, f"does not parse: {error}", hint, error.line + 1
            )
