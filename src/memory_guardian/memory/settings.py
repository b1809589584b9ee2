"""Every setting of .guardian.yaml, with its type, its default and its line in the manual."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

_Value = TypeVar("_Value")
MEGABYTE = 1024 * 1024


def _setting(default: _Value, meaning: str, must_be: str = "") -> _Value:
    """Declare a setting with its description. `must_be` names an extra check in `config.py`."""
    return field(default=default, metadata={"meaning": meaning, "must_be": must_be})


@dataclass(frozen=True)
class Paths:
    #: None where it is not set, since the empty string is the workspace root.
    memory: str | None = _setting(None, "The memory folder.", "path")
    index: str = _setting("", "The index. Setting it makes an index required.", "note")
    sessions: str = _setting("", "The folder of session logs.", "path")
    permanent: str = _setting("", "The folder that `promote` writes to.", "path")
    archive: str = _setting("", "The folder that archived sessions go to.", "path")
    include: tuple[str, ...] = _setting((), "More folders of notes.", "path")
    exclude: tuple[str, ...] = _setting((), "Patterns for what is not memory.")
    generated: tuple[str, ...] = _setting((), "More patterns for files that a program writes.")
    working_state: tuple[str, ...] = _setting((), "More patterns for files that are routinely rewritten.")


@dataclass(frozen=True)
class Limits:
    file_lines: int = _setting(300, "`file-too-long` above this.")
    stale_days: int = _setting(7, "`stale-session` when older than this.")
    file_mb: float = _setting(32.0, "A larger file is `unreadable`.")
    files: int = _setting(100_000, "Memory with more files is refused.")
    depth: int = _setting(32, "Memory with deeper folders is refused.")
    total_mb: float = _setting(512.0, "Memory with more Markdown is refused.")

    @property
    def file_bytes(self) -> int:
        return int(self.file_mb * MEGABYTE)


@dataclass(frozen=True)
class Zones:
    yellow: int = _setting(
        2_000, "Lines, without the archive and generated files, at which yellow starts.", "positive"
    )
    orange: int = _setting(3_000, "Lines at which orange starts.", "positive")
    red: int = _setting(5_000, "Lines at which red starts.", "positive")


@dataclass(frozen=True)
class Sessions:
    pattern: str = _setting(
        r"session_20\d\d-\d\d-\d\d_.*\.md",
        "Session file names must match this, in any letter case.",
        "pattern",
    )
    warn_files: int = _setting(200, "`session-count` warns above this.")
    error_files: int = _setting(500, "`session-count` is an error above this.")
    warn_mb: float = _setting(50.0, "`session-disk` warns above this.")
    error_mb: float = _setting(100.0, "`session-disk` is an error above this.")


@dataclass(frozen=True)
class HostCaps:
    lines: int = _setting(0, "Lines of MEMORY.md that the host loads. 0 uses the layout's default.")
    chars: int = _setting(0, "Characters that the host loads per file. 0 uses the layout's default.")
    total_chars: int = _setting(0, "Characters that the host loads in total. 0 uses the layout's default.")
    warn_share: float = _setting(0.9, "`not-loaded` warns from this share of a cap.", "share")


@dataclass(frozen=True)
class LossLimits:
    lines: int = _setting(20, "Losing this many lines of a note is `lost-content`.", "positive")
    min_lines: int = _setting(
        3, "Losing this many lines is `lost-content` if over `loss.share` of the note is lost.", "positive"
    )
    share: float = _setting(
        0.5, "The share of a note that must be lost for `loss.min_lines` to apply.", "share"
    )


@dataclass(frozen=True)
class Duplicates:
    similarity: float = _setting(0.8, "How alike a reworded statement must be.", "share")
    min_words: int = _setting(6, "Shorter statements are never duplicates.")
    passage_words: int = _setting(40, "The shortest passage that counts between session logs.")
    template_copies: int = _setting(5, "Text in this many notes or sections is boilerplate.")


@dataclass(frozen=True)
class DecayCurve:
    half_life_days: float = _setting(30.0, "Days in which a weight halves.", "positive")
    sequential_grace_days: int = _setting(7, "Days before notes in thinking/sequential decay.")
    workflow_grace_days: int = _setting(
        14, "Days before notes in thinking/workflow and thinking/workflows decay."
    )
    grace_days: int = _setting(14, "Days before any other note decays.")
    subtract_grace: bool = _setting(
        False, "Count decay from the end of the grace period, for a smooth curve."
    )
    flag_below: float = _setting(0.25, "Notes below this weight are flagged for review.", "share")
    active_hours: int = _setting(48, "A note used within this time is active.")


@dataclass(frozen=True)
class Budget:
    system_prompt: int = _setting(2_000, "Tokens assumed for the system prompt.", "positive")
    index: int = _setting(1_500, "Target for MEMORY.md.", "positive")
    session: int = _setting(1_000, "Target for today's session.", "positive")
    search: int = _setting(500, "Target for search results, and the size that `search` keeps to.", "positive")
    window: int = _setting(200_000, "The context window.", "positive")


@dataclass(frozen=True)
class Migration:
    permanent_lines: int = _setting(5_000, "The migration trigger fires above this many permanent lines.")
    value_stack_items: int = _setting(100, "The migration trigger fires above this many value stack items.")
    batch_links: int = _setting(50, "The migration trigger fires above this many batch links.")


@dataclass(frozen=True)
class Destinations:
    decision: str = _setting(
        "business-strategy.md", "Decisions. All destinations are under the permanent folder.", "note"
    )
    infrastructure: str = _setting(
        "outreach-infrastructure.md", "Hosts, schedules, paths and settings.", "note"
    )
    project: str = _setting("projects/{name}.md", "Project facts. `{name}` is the project's name.", "note")
    preference: str = _setting("user-system.md", "What the user wants.", "note")
    lesson: str = _setting("lessons.md", "Causes, and rules for next time.", "note")
    todo: str = _setting("open-tasks.md", "Tasks still open.", "note")
    credential: str = _setting("credentials.md", "What each credential is for. Never its value.", "note")

    def of(self, category: str) -> str:
        """The note for one category of fact."""
        return str(getattr(self, category))


@dataclass(frozen=True)
class Search:
    model: str = _setting("Xenova/all-MiniLM-L6-v2", "An ONNX embedding model: a hub name or a folder.")


@dataclass(frozen=True)
class Config:
    version: int = _setting(1, "The format of this file.", "version")
    layout: str = _setting("", "Use this layout instead of detecting one.", "layout")
    paths: Paths = Paths()
    limits: Limits = Limits()
    zones: Zones = Zones()
    sessions: Sessions = Sessions()
    host: HostCaps = HostCaps()
    loss: LossLimits = LossLimits()
    duplicates: Duplicates = Duplicates()
    decay: DecayCurve = DecayCurve()
    budget: Budget = Budget()
    migration: Migration = Migration()
    destinations: Destinations = Destinations()
    search: Search = Search()
    #: By rule id: its level, and patterns for the paths in which it is silent.
    rules: Mapping[str, str] = field(default_factory=dict)
    ignore: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: The keys that the file sets.
    given: frozenset[str] = frozenset()
