"""The decay report: each note's weight, each tier's statistics, and what was used lately."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from statistics import fmean, median

from memory_guardian.analysis.decay import Reads, grace_days, last_use, tier_of, weight_of
from memory_guardian.memory.memory import Memory


@dataclass(frozen=True)
class FileDecay:
    path: str
    tier: str
    days: int
    #: The source of the last-use time: read, maenifold, frontmatter, git, name or mtime.
    source: str
    weight: float
    flagged: bool
    last_used: datetime


@dataclass(frozen=True)
class TierDecay:
    tier: str
    grace_days: int
    files: int
    flagged: int
    mean_weight: float | None
    median_weight: float | None
    min_weight: float | None


@dataclass(frozen=True)
class Decay:
    tiers: tuple[TierDecay, ...]
    #: Lowest weight first.
    files: tuple[FileDecay, ...]
    flag_below: float


@dataclass(frozen=True)
class Activity:
    hours: int
    active: tuple[str, ...]
    dormant: tuple[str, ...]


def measure_decay(memory: Memory, reads: Reads) -> Decay:
    """Every note's weight, and each tier's statistics."""
    config, files = memory.config, []
    threshold = config.decay.flag_below
    for path, note in memory.notes.items():
        when, source = last_use(memory, note, reads)
        days = max(0, (memory.today - when.date()).days)
        weight = weight_of(path, days, config)
        files.append(FileDecay(path, tier_of(path), days, source, round(weight, 6), weight < threshold, when))
    tiers = []
    for tier, grace in grace_days(config).items():
        own = [file for file in files if file.tier == tier]
        weights = [file.weight for file in own]
        mean, middle, least = (round(f(weights), 4) if weights else None for f in (fmean, median, min))
        tiers.append(TierDecay(tier, grace, len(own), sum(f.flagged for f in own), mean, middle, least))
    return Decay(tuple(tiers), tuple(sorted(files, key=lambda file: (file.weight, file.path))), threshold)


def measure_activity(memory: Memory, decay: Decay) -> Activity:
    """The notes that were used lately and those that were not, newest first."""
    now = datetime.now().astimezone()
    if now.date() != memory.today:
        now = datetime.combine(memory.today, time.max, UTC)
    hours = memory.config.decay.active_hours
    newest_first = sorted(decay.files, key=lambda file: file.last_used, reverse=True)
    active = [file.path for file in newest_first if (now - file.last_used) / timedelta(hours=1) <= hours]
    return Activity(hours, tuple(active), tuple(file.path for file in newest_first[len(active) :]))
