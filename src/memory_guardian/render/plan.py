"""The preview of a plan: each file, with the lines that would come and go."""

from collections import Counter
from collections.abc import Iterator, Sequence

from memory_guardian.model import wording
from memory_guardian.model.findings import Finding
from memory_guardian.model.layout import Role, is_markdown
from memory_guardian.model.note import Note
from memory_guardian.model.plan import Change, Plan
from memory_guardian.model.tree import File
from memory_guardian.render import terminal
from memory_guardian.render.terminal import Line, Styled

_MOST_FILES = 30
_DIFF_LINES = 30


def preview(plan: Plan, brought: Sequence[Finding], *, verbose: bool) -> Iterator[Line]:
    yield Styled(plan.summary, "bold")
    changes = plan.changes if verbose else plan.changes[:_MOST_FILES]
    room = None if verbose else max(2, min(12, _DIFF_LINES // max(1, len(changes))))
    for change in changes:
        yield from _change(change, room, is_private=change.path in plan.private)
    if rest := plan.changes[len(changes) :]:
        kinds = Counter(map(action_of, rest))
        counts = ", ".join(f"{n:,} more to {action}" for action, n in kinds.items())
        yield f"  and {counts} (--verbose lists them)"
    if plan.stage:
        yield f"The result will be staged for {wording.count(len(plan.stage), 'path')}. HEAD does not move."
    for finding in brought[:5]:
        yield Styled(
            f"This brings {finding.rule} at {wording.place(finding.path, finding.line)}: {finding.message}",
            "yellow",
        )
    if brought[5:]:
        yield Styled(f"and {len(brought) - 5:,} more such findings.", "yellow")
    yield from plan.remarks


def action_of(change: Change) -> str:
    return "create" if change.before is None else "remove" if change.after is None else "change"


def _change(change: Change, room: int | None, *, is_private: bool) -> Iterator[Line]:
    old, new = (_lines(change.path, file) for file in (change.before, change.after))
    come, go = _only_in(new, old), _only_in(old, new)
    counts = " ".join(f"{sign}{len(lines):,}" for sign, lines in (("+", come), ("-", go)) if lines)
    details = "; ".join(filter(None, (change.reason, f"{counts} lines" if counts and not is_private else "")))
    yield [
        f"  {action_of(change)} ",
        Styled(change.path, "bold"),
        Styled(f" ({details})" if details else "", "dim"),
    ]
    if is_private or change.is_copy or not is_markdown(change.path):
        return
    for sign, lines, colour in (("+", come, "green"), ("-", go, "red")):
        lines = lines if room is None else [line for line in lines if not line.startswith("<!--")]
        for line in lines[:room]:
            yield Styled(
                f"    {sign} {line if room is None else terminal.fit(line, terminal.columns() - 7)}", colour
            )
        if room is not None and len(lines) > room:
            yield Styled(f"    {sign} ...", colour)


def _lines(path: str, file: File | None) -> list[str]:
    return [line for line in Note(path, file, Role.TOPIC).masked_lines if line.strip()] if file else []


def _only_in(lines: Sequence[str], others: Sequence[str]) -> list[str]:
    left = Counter(others)
    found = []
    for line in lines:
        left[line] -= 1
        if left[line] < 0:
            found.append(line)
    return found
