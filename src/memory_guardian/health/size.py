"""How large memory is, and the danger zone that this puts it in."""

from collections.abc import Iterable
from dataclasses import dataclass

from memory_guardian.model.config import Config
from memory_guardian.model.layout import Role
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note
from memory_guardian.model.words import estimate_tokens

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


def totals_of(notes: Iterable[Note]) -> Totals:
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
    return {"green": 0} | {zone: config.whole(f"zones.{zone}") for zone in ZONES[1:]}


def zone_of(lines: int, config: Config) -> str:
    return [zone for zone, start in zone_starts(config).items() if lines >= start][-1]
