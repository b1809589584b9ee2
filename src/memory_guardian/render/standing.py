"""The summary that `guardian` prints with no command: what needs attention, and the next step."""

from collections.abc import Iterator, Sequence

from memory_guardian.analysis.health.size import Totals
from memory_guardian.api.standing import NextStep, Standing
from memory_guardian.recovery.events import Event, lines_missing
from memory_guardian.render import terminal
from memory_guardian.render.findings import head_lines, refusals_lines
from memory_guardian.render.terminal import Line, Piece, Styled
from memory_guardian.store.records import Refusals
from memory_guardian.text import wording


def standing_lines(standing: Standing) -> Iterator[Line]:
    """Yield the output of `guardian` with no command."""
    yield from head_lines(standing.report)
    yield from attention_lines(standing.errors, standing.warnings, standing.missing, standing.refusals)
    yield from _upkeep_lines(standing)
    yield from ("", next_line(standing.next_step, standing.errors + standing.warnings))
    yield Styled("All commands: guardian --help", "dim")


def overview_lines(standings: Sequence[Standing]) -> Iterator[Line]:
    """Yield a row for each of the user's memories, then the most urgent next step."""
    yield Styled(wording.count(len(standings), "memory", "memories"), "bold")
    yield from terminal.table(
        [
            memory_row(
                one.report.name, one.report.layout, one.report.totals, one.errors, one.warnings, one.missing
            )
            for one in standings
        ],
        "llrl",
    )
    yield from _upkeep_lines(max(standings, key=lambda one: (bool(one.upkeep.failure), one.upkeep.last_ran)))
    steps = (one.next_step for one in sorted(standings, key=lambda one: (not one.missing, not one.errors)))
    yield from (
        "",
        next_line(next(filter(None, steps), None), sum(one.errors + one.warnings for one in standings)),
    )


def memory_row(
    name: str, layout: str, totals: Totals, errors: int, warnings: int, missing: Sequence[Event]
) -> list[Piece]:
    """Return one memory's name, host and size, and what is wrong with it."""
    counts = ((errors, "error"), (warnings, "warning"), (lines_missing(missing), "lost line"))
    trouble = ", ".join(wording.count(number, what) for number, what in counts if number)
    colour = "red" if errors or missing else "yellow" if warnings else "green"
    return [
        Styled(name, "bold"),
        layout,
        wording.count(totals.lines, "line"),
        Styled(trouble or "ok", colour),
    ]


def attention_lines(
    errors: int, warnings: int, missing: Sequence[Event], refusals: Refusals | None
) -> Iterator[Line]:
    """Yield a line for each kind of problem, or one that says there are none."""
    counts = [
        wording.count(number, level) for number, level in ((errors, "error"), (warnings, "warning")) if number
    ]
    if counts:
        yield Styled(", ".join(counts), "red" if errors else "yellow")
    if missing:
        lines = wording.count(lines_missing(missing), "line")
        notes = wording.listed(dict.fromkeys(event.current_path for event in missing), 3)
        yield [Styled(f"Still missing: {lines}", "red"), f" of {notes}"]
    if refusals:
        yield from refusals_lines(refusals)
    if not (counts or missing or refusals):
        yield Styled("No errors and no warnings.", "green")


def next_line(step: NextStep | None, findings: int) -> Line:
    """Return the next step, with its command last so that it is easy to copy."""
    if step:
        return [f"Next, to {step.purpose}: ", Styled(step.command, "bold")]
    return "Nothing to do." + (" What `guardian check` still lists is for you to judge." if findings else "")


def _upkeep_lines(standing: Standing) -> Iterator[Line]:
    upkeep = standing.upkeep
    if upkeep.last_ran:
        yield from terminal.wrap(f"Upkeep last ran on {upkeep.last_ran}. {upkeep.did}{upkeep.did and '.'}", 0)
    if upkeep.failure:
        yield from (Styled(line, "red") for line in terminal.wrap(f"It failed: {upkeep.failure}", 0))
    if standing.is_schedule_stalled:
        yield Styled(
            f"The weekly job has not run since {upkeep.scheduled}. See: guardian init --schedule", "yellow"
        )
