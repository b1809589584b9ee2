"""The project's files and folders that a line names, and that git has since renamed or deleted."""

import re
from collections.abc import Iterator

from memory_guardian.memory.memory import Memory
from memory_guardian.memory.tree import Departure

PATH = re.compile(
    r"(?<![\w./~:@$*-])(?:\./)?((?:[\w.-]{1,80}+/){1,12}+(?:[\w.-]{1,100}\.[A-Za-z]\w{0,5})?)(?![\w/*<{$-]|\.\w)"
)


def departed_paths(memory: Memory, line: str) -> Iterator[tuple[str, Departure]]:
    """Each path on the line that is gone, with what became of it. A folder's path ends in a slash."""
    for path in dict.fromkeys(PATH.findall(line)) if "/" in line else ():
        if not path.startswith("..") and (gone := memory.tree.history.departure(path)):
            yield path, gone


def what_happened(name: str, gone: Departure) -> str:
    """Return a sentence, without a full stop, saying when a path or name was renamed or deleted."""
    return f"{name} {f'was renamed to {gone.now_at}' if gone.now_at else 'was deleted'} on {gone.day}"
