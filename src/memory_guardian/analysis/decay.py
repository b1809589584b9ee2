"""How much a note's weight has fallen since it was last used. Decay ranks and flags; it never removes."""

from collections.abc import Mapping
from datetime import UTC, datetime

from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.settings import Config
from memory_guardian.text.dates import date_of_path, find_time


def grace_days(config: Config) -> dict[str, int]:
    """Each tier, with the days for which its notes keep their full weight."""
    decay = config.decay
    return {
        "sequential": decay.sequential_grace_days,
        "workflow": decay.workflow_grace_days,
        "long-term": decay.grace_days,
    }


#: When each note was last read: source name, then note path, to time.
Reads = Mapping[str, Mapping[str, datetime]]


def tier_of(path: str) -> str:
    """The tier that a note decays in, by its folder."""
    path = "/" + path.lower()
    if "/thinking/sequential/" in path:
        return "sequential"
    return "workflow" if "/thinking/workflow/" in path or "/thinking/workflows/" in path else "long-term"


def weight_of(path: str, days: int, config: Config) -> float:
    """The weight, from 1 down toward 0, of a note that was last used `days` ago."""
    grace = grace_days(config)[tier_of(path)]
    if days <= grace:
        return 1.0
    counted = days - grace if config.decay.subtract_grace else days
    return float(2 ** (-counted / config.decay.half_life_days))


def last_use(memory: Memory, note: Note, reads: Reads) -> tuple[datetime, str]:
    """Return when the note was last used, and the source of that time.

    File access times are never used, because any backup or grep updates them.
    """
    signs = {source: times.get(note.path) for source, times in reads.items()}
    signs["frontmatter"] = find_time(note.frontmatter.first("last_accessed", "lastaccessed", "last-accessed"))
    signs["git"] = memory.tree.history.authored().get(note.path)
    if known := [(when, source) for source, when in signs.items() if when]:
        return max(known, key=lambda sign: sign[0])
    written = note.frontmatter.first("modified", "updated", "created", "date")
    if when := find_time(written):
        return when, "frontmatter"
    if when := find_time(str(date_of_path(note.path))):
        return when, "name"
    return datetime.fromtimestamp(note.file.modified or 0, UTC), "mtime"
