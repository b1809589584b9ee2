"""How large memory is, and the danger zone that this puts it in."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from memory_guardian.analysis.health.sessions import archivable
from memory_guardian.memory.findings import Remedy, guardian
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.settings import Config
from memory_guardian.text.words import estimate_tokens

ZONES = ("green", "yellow", "orange", "red")
UNCOUNTED = (Role.ARCHIVE, Role.GENERATED)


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
    """Count the lines that determine the zone.

    The archive is left out, as are generated files, which the user cannot fix.
    """
    return lines_of_notes(note for note in memory.notes.values() if note.role not in UNCOUNTED)


def lines_of_notes(notes: Iterable[Note]) -> int:
    """Count the lines in these notes, except those that the host manages."""
    return sum(max(0, note.line_count - len(note.managed_lines)) for note in notes)


def advice_for(memory: Memory) -> tuple[str, Remedy | None]:
    """Return advice on reducing memory's size, and the command for it if there is one."""
    zone = zone_of(active_lines(memory), memory.config)
    lasting = lines_of_notes(memory.long_term)
    if zone == "green":
        return "Its size is fine.", None
    if scripts := memory.view(archivable).values():
        return "Archive the stale sessions", guardian("fix", *(["--select", "memory-size"] * all(scripts)))
    if zone_of(lasting, memory.config) != zone:
        days = max(memory.config.limits.stale_days, memory.layout.window_days)
        return f"Logs of the last {days} days make up the excess. They stay while they are in use.", None
    if zone != "red" or memory.has_semantic_index():
        return (
            f"Long-term notes take {lasting:,} lines. Choose which ones to shorten or archive.",
            None,
        )
    advice = f"Long-term notes alone take {lasting:,} lines, so move to search by meaning"
    return advice, guardian("search", "--semantic", "QUERY")


def zone_starts(config: Config) -> dict[str, int]:
    """The number of lines at which each zone starts."""
    return {"green": 0, "yellow": config.zones.yellow, "orange": config.zones.orange, "red": config.zones.red}


def zone_of(lines: int, config: Config) -> str:
    """The zone that this many lines are in."""
    return [zone for zone, start in zone_starts(config).items() if lines >= start][-1]
