"""The preview of a plan: a diff of each file, in which a move is shown as a move."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby
from os.path import commonprefix
from typing import NamedTuple

from memory_guardian.api.proposals import Outcome
from memory_guardian.edits.plan import Change, Plan
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.known_secrets import KnownSecrets
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import File
from memory_guardian.render import terminal
from memory_guardian.render.terminal import Line, Styled
from memory_guardian.text import wording
from memory_guardian.text.paths import is_markdown

_MOST_FILES = 30
_MOST_FINDINGS = 5
#: The budget of diff lines for all files together, and the minimum and maximum for one file.
_DIFF_LINES, _FEWEST_LINES, _MOST_LINES = 30, 3, 14
_COLOURS = {"+": "green", "-": "red", ">": "cyan", "<": "cyan", "@": "dim"}
#: How many characters before an edit are shown in a line that is too long for the terminal.
_LEAD = 12


class _Row(NamedTuple):
    #: "+" or "-" for a line, ">" or "<" for lines that move to or from another file, "@" for a heading.
    sign: str
    text: str
    lines: int = 1


def preview(plan: Plan, brought: Sequence[Finding], *, verbose: bool) -> Iterator[Line]:
    """Yield the plan's summary, its diff (shortened unless `verbose`), and its warnings."""
    yield Styled(plan.summary, "bold")
    yield from diff(plan, verbose=verbose)
    if plan.stage:
        yield f"The result will be staged for {wording.count(len(plan.stage), 'path')}. HEAD does not move."
    yield from warnings(plan, brought)


def warnings(plan: Plan, brought: Sequence[Finding]) -> Iterator[Line]:
    """Yield the new findings that a plan would cause, and its remarks."""
    for finding in brought[:_MOST_FINDINGS]:
        place = wording.place(finding.path, finding.line)
        yield Styled(f"This causes a new {finding.rule} finding at {place}: {finding.message}", "yellow")
    if rest := brought[_MOST_FINDINGS:]:
        yield Styled(f"and {len(rest):,} more such findings.", "yellow")
    yield from plan.remarks


def diff(plan: Plan, *, verbose: bool) -> Iterator[Line]:
    """Yield the diff of each file. Credentials are masked, and the credentials file's text is not shown."""
    changes = _with_moves_joined(plan.changes)
    shown = changes if verbose else changes[:_MOST_FILES]
    known = KnownSecrets(lambda: [secret.value for one in plan.secrets for secret in one.all])
    texts = {
        c.path: (_lines(c.before, known), _lines(c.after, known))
        for c in shown
        if c.before is not c.after and c.path not in plan.private
    }
    leaves = {line: path for path, (old, new) in texts.items() for line in set(old).difference(new)}
    arrives = {line: path for path, (old, new) in texts.items() for line in set(new).difference(old)}
    room = max(_FEWEST_LINES, min(_MOST_LINES, _DIFF_LINES // max(1, len(texts))))
    for change in shown:
        rows = list(_rows(*texts[change.path], leaves, arrives)) if change.path in texts else []
        yield _title(change, rows)
        if is_markdown(change.path):
            yield from _painted(rows, None if verbose else room)
    if rest := changes[len(shown) :]:
        counts = ", ".join(f"{number:,} more to {verb}" for verb, number in Counter(map(_verb, rest)).items())
        yield f"  and {counts} (--verbose lists them)"


def action_of(change: Change) -> str:
    """Return the change's action as JSON names it: "create", "remove" or "change"."""
    return "create" if change.before is None else "remove" if change.after is None else "change"


def _verb(change: Change) -> str:
    return "move" if change.moved_from else action_of(change)


def _with_moves_joined(changes: Sequence[Change]) -> list[Change]:
    """Return the changes with each move's removal and creation joined into one. Pure renames come last."""
    removed = {change.path: change.before for change in changes if change.after is None}
    sources = {change.moved_from for change in changes}
    joined = [
        replace(change, before=removed.get(change.moved_from)) if change.moved_from else change
        for change in changes
        if not (change.path in sources and change.after is None)
    ]
    return sorted(joined, key=lambda change: change.before is change.after)


def _title(change: Change, rows: Sequence[_Row]) -> Line:
    come, go = (sum(row.lines for row in rows if row.sign in signs) for signs in ("+<", "->"))
    counts = " ".join(f"{sign}{number:,}" for sign, number in (("+", come), ("-", go)) if number)
    details = "; ".join(filter(None, (change.reason, counts and f"{counts} lines")))
    name = f"{change.moved_from} -> {change.path}" if change.moved_from else change.path
    return [f"  {_verb(change)} ", Styled(name, "bold"), Styled(f" ({details})" if details else "", "dim")]


def _lines(file: File | None, known: KnownSecrets) -> list[str]:
    return [line for line in Note("", file, known=known).masked_lines if line.strip()] if file else []


def _rows(
    old: Sequence[str], new: Sequence[str], leaves: Mapping[str, str], arrives: Mapping[str, str]
) -> Iterator[_Row]:
    """Yield the rows of a diff in order, each under its Markdown heading."""
    heading = shown_heading = ""
    for tag, old_start, old_stop, new_start, new_stop in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            heading = next(
                (line for line in reversed(old[old_start:old_stop]) if line.startswith("##")), heading
            )
            continue
        if heading != shown_heading:
            yield _Row("@", shown_heading := heading, 0)
        yield from _side(old[old_start:old_stop], "-", arrives)
        yield from _side(new[new_start:new_stop], "+", leaves)


def _side(lines: Sequence[str], sign: str, other_files: Mapping[str, str]) -> Iterator[_Row]:
    """Yield rows for removed or added lines. A run of lines that moves between files is one row."""
    for other, group in groupby(lines, key=other_files.get):
        run = list(group)
        if other and len(run) > 1:
            arrow, way = (">", "to") if sign == "-" else ("<", "from")
            yield _Row(arrow, f"{len(run):,} lines move {way} {other}: {run[0]}", len(run))
        else:
            yield from (_Row(sign, line) for line in run)


def _painted(rows: Sequence[_Row], room: int | None) -> Iterator[Line]:
    """Yield the rows in colour. If they exceed `room` lines, share those between removals and additions."""
    if room is None:
        yield from (Styled(f"    {row.sign} {row.text}", _COLOURS[row.sign]) for row in rows)
        return
    rows = [row for row in rows if not row.text.startswith("<!--")]
    share = max(1, room // len({row.sign for row in rows if row.sign != "@"} or "+"))
    seen: Counter[str] = Counter()
    for row in rows:
        seen[row.sign] += 1
        if len(rows) <= room or seen[row.sign] <= (1 if row.sign == "@" else share):
            yield Styled(f"    {row.sign} {_fitted(row, rows, terminal.columns() - 7)}", _COLOURS[row.sign])
    if len(rows) > room:
        yield Styled("    ...", "dim")


def _fitted(row: _Row, rows: Sequence[_Row], width: int) -> str:
    """Return a row's text cut to this width. An edited line loses its start if that would hide the edit."""
    versions = (other.text for other in rows if {row.sign, other.sign} == {"+", "-"})
    same = max((commonprefix([row.text, text]) for text in versions), key=len, default="")  # noqa: RUF071
    is_hidden = terminal.width_of([same]) > width - _LEAD
    return terminal.fit(f"...{row.text[len(same) - _LEAD :]}" if is_hidden else row.text, width)


def change_document(plan: Plan, outcome: Outcome | None) -> dict[str, object]:
    """Return the JSON for a command that changes memory. `outcome` is None if nothing was written."""
    return {
        "applied": outcome is not None,
        "snapshot": outcome and outcome.snapshot,
        "commit": outcome and outcome.commit,
        "changes": [{"path": change.path, "action": action_of(change)} for change in plan.changes],
        "remarks": plan.remarks,
    }


def outcome_lines(outcome: Outcome, *, commits: bool) -> Iterator[Line]:
    """Yield the message that a change was written, and how to undo it."""
    if outcome.new_notes:
        yield f"New notes, to `git add` before you commit: {wording.listed(outcome.new_notes)}"
    if commits:
        yield (
            f"Committed as {outcome.commit}."
            if outcome.commit
            else "Memory matches HEAD, so there was nothing to commit."
        )
    yield [
        Styled("Done. ", "green"),
        f"The previous state is snapshot {outcome.snapshot[:12]}. To go back: {outcome.way_back}",
    ]


def beyond(plan: Plan, shown: Plan) -> Plan:
    """Return `plan` without the changes and remarks that are already in `shown`."""
    seen = {(path, file and file.data) for path, file in shown.results}
    changes = (c for c in plan.changes if (c.path, c.after and c.after.data) not in seen)
    return replace(
        plan, changes=tuple(changes), remarks=tuple(r for r in plan.remarks if r not in shown.remarks)
    )
