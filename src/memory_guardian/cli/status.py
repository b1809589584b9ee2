"""`guardian status`."""

import typer

from memory_guardian.api.status import status_at
from memory_guardian.cli.options import Everywhere, Folder, Format, FormatOption, Verbose, place_of
from memory_guardian.render import as_json, terminal
from memory_guardian.render.status import status_lines


def status(
    context: typer.Context,
    folder: Folder = None,
    everywhere: Everywhere = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Show what needs attention, then size, budget and decay. It writes nothing."""
    with terminal.working("Checking"):
        report = status_at(place_of(context, folder, everywhere=everywhere), may_fork=True)
    if form is Format.JSON:
        as_json.show_json(report)
    else:
        terminal.show(status_lines(report, verbose=verbose))
