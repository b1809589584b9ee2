"""What a rule reports."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

#: Marks a field that JSON leaves out.
INTERNAL = {"internal": True}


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
class Remedy:
    """A command that fixes a finding, as it would be run at the workspace root."""

    arguments: tuple[str, ...]
    program: str = "guardian"


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    path: str
    message: str
    #: The next step. Reports append the remedy, with its paths adjusted to the caller's folder.
    hint: str
    line: int | None = None
    end_line: int | None = None
    related: tuple[Location, ...] = ()
    #: Identifies the same problem after it has moved. If empty, the path is used.
    identity: str = field(default="", repr=False, metadata=INTERNAL)
    remedy: Remedy | None = field(default=None, repr=False, metadata=INTERNAL)
    #: Whether `guardian fix` can fix it.
    fixable: bool = False
    #: For lost text: the commit or snapshot that has it, where one is known.
    since: str = field(default="", repr=False, compare=False, metadata=INTERNAL)

    #: If set, `guardian fix` applies the fix only when its rule is selected, and this is the reason.
    held_back: str = field(default="", repr=False, metadata=INTERNAL)

    @property
    def lines(self) -> range:
        """The numbers of the lines that it is about, if any."""
        return range(self.line, (self.end_line or self.line) + 1) if self.line else range(0)

    @property
    def fingerprint(self) -> str:
        """A stable identifier for this problem. Operations store it, so its format must not change."""
        return f"{self.rule} {self.severity} {self.identity or self.path}"


def guardian(*arguments: str) -> Remedy:
    """Return a remedy that runs Guardian with these arguments."""
    return Remedy(arguments)


def as_argument(path: str) -> str:
    """Return the path, prefixed with ./ if it could be mistaken for a flag."""
    return f"./{path}" if path.startswith("-") else path


def by_path(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """The findings of each file, in their order."""
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.path, []).append(finding)
    return grouped
