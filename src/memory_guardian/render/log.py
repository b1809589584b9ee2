"""The log as text: day by day, a row for each note."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from memory_guardian import shell
from memory_guardian.api.log import Log
from memory_guardian.recovery.log import NoteChange
from memory_guardian.render import terminal
from memory_guardian.render.terminal import Line, Piece, Styled
from memory_guardian.text import wording

_ROWS = 21
_WORDS = {"added": "added", "changed": "corrected", "moved": "moved", "lost": "lost"}


def log_lines(log: Log, *, verbose: bool) -> Iterator[Line]:
    """One screen, which the days share. On each, the notes that lost text come first."""
    if not log.changes:
        yield f"Nothing has changed in memory since {log.since}."
        return
    days = [list(changes) for _, changes in groupby(log.changes, key=lambda change: change.date)]
    shown = days if verbose else days[: _ROWS // 2]
    is_cut = len(shown) < len(days)
    notes = [_by_note(changes) for changes in shown]
    room = max(
        n for n in range(1, _ROWS + 1) if n == 1 or sum(1 + min(n, len(day)) for day in notes) <= _ROWS
    )
    for changes, own in zip(shown, notes, strict=True):
        day, count = Styled(f"{changes[0].date:%a %Y-%m-%d}", "bold"), wording.count(len(own), "note")
        yield [day, f"  {count}: ", *_figures(changes)]
        yield from (line for one in (own if verbose else own[:room]) for line in _rows(one, verbose))
        is_cut = is_cut or (not verbose and len(own) > room)
    if is_cut:
        yield Styled("The figures count lines. --verbose shows every day and note.", "dim")
    if any(change.lost for change in log.changes):
        yield f"To see which losses are damage: {log.command} recover --since {shell.quote(log.since)}"


def _by_note(changes: Sequence[NoteChange]) -> list[list[NoteChange]]:
    notes: dict[str, list[NoteChange]] = {}
    for change in reversed(changes):
        notes.setdefault(change.path, []).append(change)
    return sorted(
        notes.values(), key=lambda own: (-sum(c.lost for c in own), -sum(c.added + c.changed for c in own))
    )


def _figures(changes: Sequence[NoteChange]) -> list[Piece]:
    totals = {word: sum(getattr(change, name) for change in changes) for name, word in _WORDS.items()}
    lost = totals.pop("lost")
    rest = ", ".join(f"{number:,} {word}" for word, number in totals.items() if number)
    return [rest, ", " if rest else "", Styled(f"{lost:,} lost", "red")] if lost else [rest]


def _rows(changes: Sequence[NoteChange], verbose: bool) -> Iterator[Line]:
    path, figures = changes[0].path, _figures(changes)
    written = dict.fromkeys(heading for change in changes for heading in change.headings)
    lost = dict.fromkeys(heading for change in changes for heading in change.lost_headings)
    sources = [f"from {change.moved_from}" for change in changes if change.moved_from]
    if verbose:
        yield [f"  {path}  ", *figures]
        for label, headings in (("", sources), ("lost: ", lost), ("written: ", written)):
            wrapped = terminal.wrap(label + "; ".join(headings), 4) if headings else []
            yield from (Styled(f"    {line}", "dim") for line in wrapped)
        return
    start: list[Piece] = [f"  {terminal.fit(path, terminal.columns() // 2)}  ", *figures, "  "]
    room = terminal.columns() - terminal.width_of(start) - 1
    about = "; ".join(lost or written or sources)
    yield [*start, Styled(terminal.fit(about, room), "dim")] if room > len("...") * 3 else start
