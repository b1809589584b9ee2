"""How large memory is, and the danger zone that this puts it in."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.settings import Config
from memory_guardian.text.words import estimate_tokens

ZONES = ("green", "yellow", "orange", "red")
_ACTIONS = {
    "green": "Nothing to do.",
    "yellow": "Prune old sessions with `guardian promote`, and shorten old entries.",
    "orange": "Promote what lasts and archive the sessions: `guardian promote --archive`.",
    "red": "Archive sessions (`guardian promote --archive`), "
    "or move to FAISS: `guardian search --semantic QUERY`.",
}
_ACTIONS_WITHOUT_SESSIONS = _ACTIONS | {
    "yellow": "Shorten old entries, and merge notes that overlap.",
    "orange": "Merge notes that overlap, and move those that are done with to {archive}/.",
    "red": "Move old notes to {archive}/, or move to FAISS: `guardian search --semantic QUERY`.",
}


@dataclass(frozen=True)
class Totals:
    files: int
    lines: int
    bytes: int
    #: An estimate.
    tokens: int

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def totals_of(notes: Iterable[Note]) -> Totals:
    """The size of these notes together."""
    notes = list(notes)
    return Totals(
        len(notes),
        sum(note.line_count for note in notes),
        sum(note.file.size for note in notes),
        sum(estimate_tokens(note.text) for note in notes),
    )


def active_lines(memory: Memory) -> int:
    """The lines that count toward a zone: all but the archive's."""
    return sum(note.line_count for note in memory.notes.values() if note.role_by_path is not Role.ARCHIVE)


def action_for(zone: str, memory: Memory) -> str:
    return (_ACTIONS if memory.sessions else _ACTIONS_WITHOUT_SESSIONS)[zone].format(
        archive=memory.layout.archive
    )


def zone_starts(config: Config) -> dict[str, int]:
    """The number of lines at which each zone starts."""
    return {"green": 0, "yellow": config.zones.yellow, "orange": config.zones.orange, "red": config.zones.red}


def zone_of(lines: int, config: Config) -> str:
    """The zone that this many lines are in."""
    return [zone for zone, start in zone_starts(config).items() if lines >= start][-1]
