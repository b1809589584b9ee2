r"""A file or folder has a name that Windows cannot check out.

Git for Windows refuses the whole checkout if one name holds any of `< > : " \ | ? *`, ends in a dot or a
space, or is a device's name, such as `aux.md`. A folder named `C:\Users\me\notes` is what is left when an
agent on Linux or macOS writes to a Windows path, and the notes in it are not where they were meant to be.

Fix: rename it, or move its notes to where they belong.
"""

import re
from collections import Counter
from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording
from memory_guardian.text.paths import folders_above, why_unportable


def find(memory: Memory) -> Iterator[Finding]:
    files = memory.tree.files
    at_fault = Counter(_outermost_fault(path) for path in sorted(files) if why_unportable(path))
    for path, count in at_fault.items():
        message, hint = f"cannot be checked out on Windows: {why_unportable(path)}", "Rename it."
        if path not in files and re.match(r"[A-Za-z]:(?:\\|$)", path.rpartition("/")[2]):
            message = "is a folder named like a Windows path, which Windows cannot check out"
            hint = f"Move its {wording.count(count, 'file')} into memory, and correct that path in the agent."
        yield Finding("unportable-name", Severity.WARNING, path, message, hint)


def _outermost_fault(path: str) -> str:
    """Return the path up to its first unportable name, so that a folder is reported only once."""
    return min(filter(why_unportable, (path, *folders_above(path))), key=len)
