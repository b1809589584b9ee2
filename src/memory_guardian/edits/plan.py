"""What a command intends to write. A plan is shown, confirmed, and only then applied."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memory_guardian.errors import LossyPlanError
from memory_guardian.memory.known_secrets import KnownSecrets
from memory_guardian.memory.tree import File
from memory_guardian.memory.waiver import Removal
from memory_guardian.text import wording
from memory_guardian.text.splice import raw_lines


@dataclass(frozen=True)
class Change:
    """One file, as the plan saw it and as it should be. None is a file that is not there."""

    path: str
    before: File | None
    after: File | None
    #: A few words for the preview.
    reason: str = ""
    #: For the file that a move creates: the path that it came from.
    moved_from: str = ""


@dataclass(frozen=True)
class Plan:
    summary: str
    #: Writes happen in this order, and removals after all of them.
    changes: tuple[Change, ...] = ()
    #: The lines that the plan drops or rewrites on purpose, once per copy. Losing any other line is an error.
    gives_up: tuple[str, ...] = ()
    #: Earlier losses that are accepted as intentional once the plan is confirmed.
    accepts: tuple[Removal, ...] = ()
    #: What git's index should hold for these paths afterwards.
    stage: Mapping[str, File | None] = field(default_factory=dict)
    #: Files that are written only after checking that git ignores them, and that no preview shows.
    private: tuple[str, ...] = ()
    #: Credentials that the preview must hide even where nothing labels them.
    secrets: tuple[KnownSecrets, ...] = field(default=(), repr=False)
    #: Files that the plan itself makes git ignore, so that --commit leaves them out.
    ignored: tuple[str, ...] = ()
    #: `is_exact`: the staged files replace HEAD's on purpose. `is_from_history`: they come from a commit.
    is_exact: bool = False
    is_from_history: bool = False
    #: What the user should know before confirming.
    remarks: tuple[str, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not self.changes and not self.stage and not self.accepts

    @property
    def results(self) -> list[tuple[str, File | None]]:
        """Each changed path, with its file afterwards."""
        return [(change.path, change.after) for change in self.changes]


def lines_of(file: File | None) -> list[str]:
    """Return a file's non-blank lines without trailing whitespace, the form in which plans track lines."""
    try:
        lines = raw_lines(file.data) if file else []
    except UnicodeDecodeError:
        lines = [repr(file and file.data)]
    return [stripped for line in lines if (stripped := line.rstrip())]


def undeclared_losses(plan: Plan) -> dict[str, list[str]]:
    """By path, the lines that leave a file, arrive in no other, and are not in `gives_up`."""
    covered = Counter(line.rstrip() for line in plan.gives_up)
    leaving = {}
    for change in without_plain_moves(plan.changes):
        before, after = Counter(lines_of(change.before)), Counter(lines_of(change.after))
        leaving[change.path] = before - after
        covered.update(after - before)
    lost = {}
    for path, lines in leaving.items():
        if uncovered := [line for line, copies in lines.items() if copies > covered[line]]:
            lost[path] = uncovered
        covered.subtract(lines)
    return lost


def require_declared(plan: Plan) -> None:
    """Refuse a plan that would lose a line without saying so."""
    for path, lines in undeclared_losses(plan).items():
        raise LossyPlanError(
            f"This is a bug: the plan would lose {wording.count(len(lines), 'line')} of {path} "
            "without saying so.",
            "Nothing was written. Please report it.",
        )


def without_plain_moves(changes: Sequence[Change]) -> list[Change]:
    """Return the changes, without the removal and the creation of each file that moves unchanged."""
    removed = {change.path: change.before for change in changes if change.after is None}
    plain = [c for c in changes if c.moved_from in removed and c.after is removed[c.moved_from]]
    halves = {path for change in plain for path in (change.path, change.moved_from)}
    return [change for change in changes if change.path not in halves]
