"""What a command intends to write. A plan is shown, confirmed, and only then applied."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from memory_guardian.model.encoding import append, raw_lines
from memory_guardian.model.globs import ignore_rule
from memory_guardian.model.tree import REGULAR, File, Tree, file_of


@dataclass(frozen=True)
class Change:
    """One file, as the plan saw it and as it should be. None is a file that is not there."""

    path: str
    before: File | None
    after: File | None
    #: A few words for the preview.
    reason: str = ""
    #: True for both halves of a move, whose lines the preview need not show.
    is_copy: bool = False


@dataclass(frozen=True)
class Plan:
    summary: str
    #: Writes happen in this order, and removals after all of them.
    changes: tuple[Change, ...] = ()
    #: What git's index should hold for these paths afterwards.
    stage: Mapping[str, File | None] = field(default_factory=dict)
    #: Files that git must be seen to ignore before they are written, and that no preview shows.
    private: tuple[str, ...] = ()
    #: Files that the plan itself makes git ignore, so that --commit leaves them out.
    ignored: tuple[str, ...] = ()
    #: True when the staged files replace HEAD's on purpose, and when they come from a commit.
    is_exact: bool = False
    is_from_history: bool = False
    #: What the user should know before confirming.
    remarks: tuple[str, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not self.changes and not self.stage

    @property
    def results(self) -> list[tuple[str, File | None]]:
        return [(change.path, change.after) for change in self.changes]


@dataclass(frozen=True)
class Waiver:
    """Damage that someone has seen and accepted."""

    #: Plain lines given up, by path.
    lines: Mapping[str, Collection[str]] = field(default_factory=dict)
    #: Fingerprints of other findings.
    findings: Collection[str] = ()

    def __bool__(self) -> bool:
        return bool(self.lines or self.findings)

    @property
    def rules(self) -> set[str]:
        return {fingerprint.partition(" ")[0] for fingerprint in self.findings} | (
            {"lost-content"} if self.lines else set()
        )


def joined(waivers: Iterable[Waiver]) -> Waiver:
    lines: dict[str, set[str]] = {}
    findings: set[str] = set()
    for waiver in waivers:
        findings.update(waiver.findings)
        for path, given_up in waiver.lines.items():
            lines.setdefault(path, set()).update(given_up)
    return Waiver(lines, findings)


def rewrite(path: str, before: File | None, data: bytes, reason: str = "") -> Change:
    """A change of content that keeps the file's mode."""
    return Change(path, before, file_of(data, before.mode if before else REGULAR), reason)


def ignoring(tree: Tree, folder: str, names: Iterable[str], reason: str) -> Iterator[Change]:
    """The change, if one is needed, by which a folder's .gitignore covers these files in it."""
    path = posixpath.join(folder, ".gitignore")
    file = tree.files.get(path)
    data = file.data if file else b""
    if rules := [rule for rule in map(ignore_rule, names) if rule not in raw_lines(data)]:
        yield rewrite(path, file, append(data, rules), reason)


def combined(*groups: Iterable[Change]) -> tuple[Change, ...]:
    """One change for each path, where later ones were planned on top of earlier ones."""
    merged: dict[str, Change] = {}
    for group in groups:
        for change in group:
            earlier = merged.get(change.path, replace(change, reason=""))
            reason = "; ".join(filter(None, (earlier.reason, change.reason)))
            merged[change.path] = replace(change, before=earlier.before, reason=reason)
    return tuple(merged.values())
