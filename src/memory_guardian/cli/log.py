"""`guardian log`."""

from typing import Annotated

import typer

from memory_guardian.api import log as logs
from memory_guardian.cli.options import Format, FormatOption, Paths, Verbose, place_of
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.log import log_lines


def log(
    context: typer.Context,
    typed: Paths = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="From this commit, snapshot or date. By default, a week."),
    ] = None,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Show by day what was added, corrected, moved and lost."""
    with terminal.working("Reading history"):
        found = logs.log(place_of(context), typed or (), since)
    if form is Format.JSON:
        show_json(found)
    else:
        terminal.show(log_lines(found, verbose=verbose))
