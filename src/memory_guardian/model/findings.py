"""What a rule reports."""

from dataclasses import dataclass, field
from enum import StrEnum

RULE_IDS = (
    *("lost-content", "secret", "conflict-marker", "unreadable", "dead-link", "not-loaded"),
    *("orphan", "unindexed", "duplicate", "contradiction", "file-too-long", "memory-size", "stale-session"),
    *("frontmatter", "session-name", "session-folder", "session-count", "session-disk"),
)


class Severity(StrEnum):
    NOTE = "note"
    WARNING = "warning"
    ERROR = "error"

    @property
    def rank(self) -> int:
        return ("note", "warning", "error").index(self)


@dataclass(frozen=True)
class Location:
    path: str
    line: int | None = None
    end_line: int | None = None


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    path: str
    message: str
    hint: str
    line: int | None = None
    end_line: int | None = None
    related: tuple[Location, ...] = ()
    #: What makes this the same fault after it has moved. Without one, the path does.
    identity: str = field(default="", repr=False, metadata={"internal": True})

    @property
    def fingerprint(self) -> str:
        return f"{self.rule} {self.severity} {self.identity or self.path}"
