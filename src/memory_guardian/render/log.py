"""`guardian log` as text: the most important changed lines, then a row for each day and note."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from memory_guardian import shell
from memory_guardian.analysis.line_changes import Action, LineChange
from memory_guardian.api.log import Log
from memory_guardian.recovery.log import NoteChange
from memory_guardian.render import terminal
from memory_guardian.render.changes import (
    by_change,
    by_note,
    by_weight,
    figures,
    remark,
    short_rev,
    shortened,
    totals,
)
from memory_guardian.render.terminal import Line, Piece, Styled
from memory_guardian.text import wording

_ROWS, _ROWS_OF_WORDS = 21, 12
#: The width of a changed line's prefix: an indent, the "rule" label, and a + or - sign.
_MARGIN = len("  rule - ")


def log_lines(log: Log, *, verbose: bool) -> Iterator[Line]:
    """Yield the log, cut to one screen unless `verbose`. Within a day, notes that lost text come first."""
    if not log.changes:
        yield f"Nothing has changed in memory since {log.since}."
        return
    yield from () if verbose else _highlights(log.changes)
    days = [list(changes) for _, changes in groupby(log.changes, key=lambda change: change.date)]
    shown = days if verbose else days[: _ROWS // 2]
    is_cut = len(shown) < len(days)
    notes = [by_note(changes) for changes in shown]
    room = max(
        n for n in range(1, _ROWS + 1) if n == 1 or sum(1 + min(n, len(day)) for day in notes) <= _ROWS
    )
    for changes, own in zip(shown, notes, strict=True):
        day, count = Styled(f"{changes[0].date:%a %Y-%m-%d}", "bold"), wording.count(len(own), "note")
        yield [day, f"  {count}: ", *_figures(changes)]
        for one in own if verbose else own[:room]:
            yield from _in_full(one) if verbose else [_row(one)]
        is_cut = is_cut or (not verbose and len(own) > room)
    if is_cut:
        yield Styled("The figures count lines. --verbose shows every day and note.", "dim")
    if any(change.lost for change in log.changes):
        yield f"To see which losses are damage: {log.command} recover --since {shell.quote(log.since)}"


def _highlights(changes: Sequence[NoteChange]) -> Iterator[Line]:
    """Yield as many changes to rules, changes to loaded files and corrections as fit."""
    entries = [e for e in by_weight(changes) if e.line.rule or e.change.loaded or (e.line.old and e.line.new)]
    rows: list[Line] = []
    shown = 0
    while shown < len(entries):
        more: list[Line] = []
        for change, lines in by_change(entries[: shown + 1]):
            more.append([Styled(change.path, "cyan"), *_loaded(change), Styled(f"  {_who(change)}", "dim")])
            more += (row for line in lines for row in _words(line, terminal.columns() - _MARGIN - 1))
        if len(more) > _ROWS_OF_WORDS:
            break
        rows, shown = more, shown + 1
    yield from rows
    if rest := entries[shown:]:
        rules = sum(entry.line.rule for entry in rest)
        among = f", {rules:,} of them in rules" if rules else ""
        yield Styled(f"--verbose shows {wording.count(len(rest), 'more such line')}{among}.", "dim")
    yield from [""] if rows else ()


def _words(line: LineChange, width: int | None = None) -> Iterator[Line]:
    """Yield a line's old text above its new text, each cut to `width` if one is given."""
    old, new = map(wording.without_list_mark, shortened(line, width) if width else (line.old, line.new))
    mark = Styled("  rule ", "yellow") if line.rule else Styled("       ", "dim")
    sides = (("-", old if old != new else "", "red"), ("+", new, "green"), (" ", remark(line), "dim"))
    for sign, text, colour in (side for side in sides if side[1]):
        yield [mark, Styled(f"{sign} {terminal.fit(text, width) if width else text}", colour)]
        mark = Styled("       ", "dim")


def _who(change: NoteChange) -> str:
    return "  ".join(filter(None, (short_rev(change.rev), change.author)))


def _loaded(*changes: NoteChange) -> list[Piece]:
    return [Styled(" (loaded)", "yellow")] if any(change.loaded for change in changes) else []


def _figures(changes: Sequence[NoteChange]) -> list[Piece]:
    counts = totals(changes)
    lost, rest = counts.pop(Action.LOST, 0), figures(counts)
    return [rest, ", " if rest else "", Styled(f"{lost:,} lost", "red")] if lost else [rest]


def _in_full(changes: Sequence[NoteChange]) -> Iterator[Line]:
    """Yield one note's changes for a day, quoting every line except ordinary additions and moves."""
    yield [f"  {changes[0].path}", *_loaded(*changes), "  ", *_figures(changes)]
    for change in changes:
        yield Styled(f"    {_who(change)}{f': {change.subject}' if change.author else ''}", "dim")
        about = {
            "from ": [change.moved_from] if change.moved_from else [],
            "lost: ": change.lost_headings,
            "written: ": change.headings,
        }
        for label, names in about.items():
            wrapped = terminal.wrap(label + "; ".join(names), 4) if names else []
            yield from (Styled(f"    {line}", "dim") for line in wrapped)
        for line in change.lines:
            if line.rule or change.loaded or line.action not in (Action.ADDED, Action.MOVED):
                yield from _words(line)


def _row(changes: Sequence[NoteChange]) -> Line:
    written = dict.fromkeys(heading for change in changes for heading in change.headings)
    lost = dict.fromkeys(heading for change in changes for heading in change.lost_headings)
    sources = [f"from {change.moved_from}" for change in changes if change.moved_from]
    path = terminal.fit(changes[0].path, terminal.columns() // 2)
    start: list[Piece] = [f"  {path}", *_loaded(*changes), "  ", *_figures(changes), "  "]
    room = terminal.columns() - terminal.width_of(start) - 1
    about = "; ".join(lost or written or sources)
    return [*start, Styled(terminal.fit(about, room), "dim")] if room > len("...") * 3 else start
