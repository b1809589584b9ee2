"""The scan of history, and the list of snapshots, as text."""

from collections.abc import Iterator, Sequence

from memory_guardian import shell
from memory_guardian.changes.past import UNCOMMITTED
from memory_guardian.memory.findings import as_argument
from memory_guardian.recovery.events import Event, lines_missing
from memory_guardian.recovery.scan import Scan
from memory_guardian.render import terminal
from memory_guardian.render.terminal import Line, Piece, Styled
from memory_guardian.store.snapshots import Snapshot
from memory_guardian.text import wording

_MOST_EVENTS = 6
_MOST_SNAPSHOTS = 20


def scan_lines(
    scan: Scan, command: str, paths: Sequence[str], narrowing: Sequence[str], *, verbose: bool
) -> Iterator[Line]:
    """Yield the losses and the commands that recover them, which repeat the given `paths` and options."""
    missing = [event for event in scan.events if event.still_missing]
    found = f"{len(scan.events):,} lost or corrupted text" if scan.events else "none lost text"
    yield f"Looked at {wording.count(scan.steps, 'change')} to memory: {found}."
    unlisted = (
        (scan.allowed, "allowed loss", "allowed losses"),
        (scan.routine, "revision or routine rewrite", "revisions and routine rewrites"),
    )
    if counts := [wording.count(*facts) for facts in unlisted if facts[0]]:
        yield Styled(f"Not listed: {', '.join(counts)}.", "dim")
    yield from scan.notices
    shown = (
        scan.events
        if verbose
        else sorted(scan.events, key=lambda event: not event.still_missing)[:_MOST_EVENTS]
    )
    for event in shown:
        yield ""
        yield from _event(event)
    if len(shown) < len(scan.events):
        yield ""
        yield Styled(f"and {len(scan.events) - len(shown):,} more (--verbose lists them)", "dim")
    yield ""
    if scan.stranded:
        yield f"The value of {wording.listed(scan.stranded, 3)} is gone, and a snapshot has it:"
        yield f"  {command} recover --lost"
    if not missing and not scan.stranded:
        yield [
            Styled("Nothing is missing.", "green"),
            Styled(" For small edits and revisions: guardian log", "dim"),
        ]
    if not missing:
        return
    named = "".join(f" {shell.quote(as_argument(path))}" for path in paths)
    lines = lines_missing(missing)
    notes = wording.count(len({event.current_path for event in missing}), "note")
    yield Styled(
        f"Still missing: {wording.count(lines, 'line')} of {notes}." if lines else f"Still corrupt: {notes}.",
        "bold",
    )
    if lines:
        narrowed = "".join(f" {shell.quote(word)}" for word in narrowing) + named
        yield "Bring it back and keep all later writing (add a PATH or --only REV to pick):"
        yield f"  {command} recover --lost{narrowed}"
        yield "Or accept that it is gone:"
        yield f"  {command} recover --accept{narrowed}"
    if scan.last_good:
        later = wording.count(scan.sets_aside, "line")
        yield (
            f"{'Or go' if lines else 'Go'} back to the last good state, "
            f"which sets aside {later} written since:"
        )
        yield f"  {command} recover --to {scan.last_good[:12]}{named}"


def snapshot_lines(snapshots: Sequence[Snapshot], *, verbose: bool) -> list[Line]:
    """Return the output of `guardian snapshot list`."""
    shown = snapshots if verbose else snapshots[-_MOST_SNAPSHOTS:]
    rows: list[list[Piece]] = [
        [Styled(s.short, "yellow"), f"{s.taken:%Y-%m-%d %H:%M}", s.kind, s.summary] for s in reversed(shown)
    ]
    rest = (
        [f"and {len(snapshots) - len(shown):,} older (--verbose lists them)"]
        if len(shown) < len(snapshots)
        else []
    )
    return [*terminal.table(rows, "llll", indent=0), *rest]


def _event(event: Event) -> Iterator[Line]:
    rev = event.rev if event.rev == UNCOMMITTED else event.rev[:12]
    yield [Styled(rev, "yellow"), f"  {event.date}  ", terminal.fit(event.subject, terminal.columns() - 27)]
    path = event.path + (f" (now {event.current_path})" if event.current_path != event.path else "")
    lost = f", {wording.count(event.lost_lines, 'line')} lost" if event.lost_lines else ""
    part = f"{event.missing_lines:,} " if 0 < event.missing_lines < event.lost_lines else ""
    still = f"{part}still missing" if event.lost_lines else "not repaired"
    yield [
        f"  {path}: {event.how}{lost}, ",
        Styled(still, "red") if event.still_missing else Styled("since repaired", "green"),
    ]
    if event.topics:
        yield Styled("  " + terminal.fit(wording.listed(event.topics, 6), terminal.columns() - 3), "dim")
