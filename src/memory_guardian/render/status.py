"""`status` and `sessions` as text."""

from collections.abc import Iterator, Sequence

from memory_guardian.analysis.health.growth import Growth
from memory_guardian.analysis.health.migration import Trigger
from memory_guardian.analysis.health.sessions import Inventory
from memory_guardian.api.status import StatusReport
from memory_guardian.render import terminal
from memory_guardian.render.findings import heading, short_path
from memory_guardian.render.standing import attention_lines, memory_row, next_line
from memory_guardian.render.terminal import Line, Piece, Styled
from memory_guardian.text import wording

_BAR = 30
_FLAGGED = 3
#: With more memories than this, each gets only a row.
_MOST_MEASURED = 2


def status_lines(report: StatusReport, *, verbose: bool) -> Iterator[Line]:
    """Yield what needs attention, then the measurements. Only `verbose` shows triggers that did not fire."""
    if report.memories:
        yield Styled(wording.count(len(report.memories), "memory", "memories"), "bold")
        are_distinct = len({one.name for one in report.memories}) == len(report.memories)
        names = [one.name if are_distinct else short_path(one.root / one.folder) for one in report.memories]
        rows = [
            memory_row(name, one.layout, one.totals, one.errors, one.warnings, one.missing)
            for name, one in zip(names, report.memories, strict=True)
        ]
        yield from terminal.table(rows, "llrl")
    else:
        yield heading(report.layout, report.root, report.folder)
        yield from attention_lines(report.errors, report.warnings, report.missing, report.refusals)
    yield from report.notices
    shown = report.memories if verbose or len(report.memories) <= _MOST_MEASURED else ()
    for one in shown:
        yield from ("", heading(one.layout, one.root, one.folder), *_measures(one, verbose))
    if not report.memories:
        yield from _measures(report, verbose)
    elif not shown:
        yield Styled("--verbose adds each memory's size, budget and decay.", "dim")
    yield from ("", next_line(report.next_step, report.errors + report.warnings))


def _measures(report: StatusReport, verbose: bool) -> Iterator[Line]:
    for section in (_size(report), _budget(report), _decay(report, verbose)):
        yield ""
        yield from section
    if triggers := [trigger for trigger in report.migration if trigger.fired or verbose]:
        yield ""
        yield from _migration(triggers)


def session_lines(inventory: Inventory, *, verbose: bool) -> Iterator[Line]:
    """Yield the report of `guardian sessions`."""
    yield f"Directory: {inventory.directory or '.'}/"
    yield from ("", Styled("Structure:", "bold"))
    folders = len(inventory.date_folders)
    yield f"  Date subdirectories: {folders} ({'anomaly' if folders else 'OK'})"
    yield f"  Checkpoints dir:     {'yes' if inventory.has_checkpoints_folder else 'no'}"
    yield from ("", Styled("File Counts:", "bold"))
    yield f"  Session files:  {inventory.files}"
    yield f"  Checkpoints:    {inventory.checkpoints}"
    yield f"  Non-conforming: {len(inventory.nonconforming)}"
    yield from ("", f"Disk Usage: {wording.size(inventory.bytes)}")
    yield from ("", Styled("Non-Conforming Files:", "bold"))
    shown = inventory.nonconforming if verbose else inventory.nonconforming[:20]
    yield from (f"  {path}" for path in shown or ["none"])
    if len(shown) < len(inventory.nonconforming):
        yield f"  and {len(inventory.nonconforming) - len(shown):,} more (--verbose lists them)"
    colour = {"ok": "green", "warn": "yellow", "critical": "red"}[inventory.status]
    yield from (
        "",
        [Styled("Health Status: ", "bold"), Styled(inventory.status.upper(), colour)],
        Styled("Alerts:", "bold"),
    )
    yield from (f"  {message}" for message in [alert.message for alert in inventory.alerts] or ["none"])


def _size(report: StatusReport) -> Iterator[Line]:
    full, empty = "█░" if terminal.has_unicode() else "#."
    scale = report.zones["red"] * 1.2
    bar: list[Piece] = []
    for cell in range(_BAR):
        lines = cell * scale / _BAR
        zone = [name for name, start in report.zones.items() if lines >= start][-1]
        bar.append(Styled(full if lines < report.active_lines else empty, zone))
    yield [
        Styled("Size    ", "bold"),
        *bar,
        f"  {report.active_lines:,} lines, zone ",
        Styled(report.zone, report.zone),
    ]
    yield from (f"  {part}" for part in terminal.wrap(report.action, 2))
    layers = (f"{layer.layer} {layer.files:,} / {layer.lines:,}" for layer in report.layers if layer.files)
    yield f"  Files / lines: {', '.join(layers)}"
    yield _growth(report.growth)


def _growth(growth: Growth) -> Line:
    if len(growth.points) < 2:
        return "  Growth: no history yet"
    sizes = [point.lines for point in growth.points]
    steps = "▁▂▃▄▅▆▇█" if terminal.has_unicode() else "_.-~=+*#"
    spark = "".join(steps[size * 7 // max(1, *sizes)] for size in sizes)
    pace = round(growth.lines_per_day)
    trend = f"{'+' if pace > 0 else '-'}{wording.count(abs(pace), 'line')} a day" if pace else "steady"
    days = growth.days_to_next_zone
    ahead = f", {growth.next_zone} in about {wording.count(days, 'day')}" if days else ""
    return [f"  Growth since {growth.points[0].date}: ", Styled(spark, "cyan"), f" {trend}{ahead}"]


def _budget(report: StatusReport) -> Iterator[Line]:
    used, target = (sum(getattr(line, side) for line in report.budget) for side in ("tokens", "target"))
    yield [
        Styled("Context ", "bold"),
        f"about {used:,} tokens (an estimate); target {target:,} of {report.window:,}",
    ]
    targets: list[list[Piece]] = [
        [
            line.component,
            Styled(f"{line.tokens:,}", "red" if line.tokens > line.target else "green"),
            f"/ {line.target:,}",
        ]
        for line in report.budget
        if line.tokens
    ]
    caps: list[list[Piece]] = [
        [
            f"  {load.path.rpartition('/')[2]}",
            Styled(f"{load.used / max(1, load.limit):.0%}", "red" if load.cut else "green"),
            f"of {load.limit:,} {load.unit.replace('characters', 'chars')}",
        ]
        for load in report.caps
    ]
    blank: Sequence[Piece] = ["", "", ""]
    rows = [
        [*(targets[i] if i < len(targets) else blank), *(caps[i] if i < len(caps) else blank)]
        for i in range(max(len(targets), len(caps)))
    ]
    yield from terminal.table(rows, "lrllrl")


def _decay(report: StatusReport, verbose: bool) -> Iterator[Line]:
    activity, decay = report.activity, report.decay
    used = f"{wording.count(len(activity.active), 'note')} used in the last {activity.hours} hours"
    yield [Styled("Decay   ", "bold"), f"{used}, {len(activity.dormant):,} dormant"]
    if activity.active:
        yield "  Active: " + (
            ", ".join(activity.active)
            if verbose
            else terminal.fit(wording.listed(activity.active, 2), terminal.columns() - 11)
        )
    rows: list[list[Piece]] = [
        [Styled(name, "dim") for name in ("tier", "grace", "notes", "mean weight", "lowest", "flagged")]
    ]
    for tier in decay.tiers:
        if tier.files:
            weights = (f"{tier.mean_weight:.2f}", f"{tier.min_weight:.2f}")
            rows.append(
                [tier.tier, f"{tier.grace_days} days", f"{tier.files:,}", *weights, f"{tier.flagged:,}"]
            )
    yield from terminal.table(rows, "lrrrrr") if len(rows) > 1 else ()
    flagged = [file for file in decay.files if file.flagged]
    shown = decay.files if verbose else flagged[:_FLAGGED]
    if flagged:
        rest = " (--verbose lists all)" if len(shown) < len(flagged) else ""
        yield f"  Below {decay.flag_below}, to review; nothing is removed{rest}:"
    yield from terminal.table(
        [[f"{f.weight:.2f}", f"{f.days:,} days", f"by {f.source}", f.path] for f in shown], "rrll", 4
    )


def _migration(triggers: Sequence[Trigger]) -> Iterator[Line]:
    yield Styled("Migration triggers", "bold")
    rows: list[list[Piece]] = [
        [
            trigger.trigger,
            f"{trigger.value:,}",
            f"/ {trigger.limit:,}",
            Styled("handled", "green")
            if trigger.handled
            else Styled(trigger.action.partition(": ")[2], "yellow")
            if trigger.fired
            else Styled("ok", "dim"),
        ]
        for trigger in triggers
    ]
    yield from terminal.table(rows, "lrll")
