"""`guardian status`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from memory_guardian.api.status import status_at
from memory_guardian.cli.options import Everywhere, Folder, Verbose, place_of
from memory_guardian.errors import GuardianError
from memory_guardian.render import as_json, terminal
from memory_guardian.render.status import status_lines
from memory_guardian.workspace.discovery import Place


class StatusFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    HTML = "html"


def status(
    context: typer.Context,
    folder: Folder = None,
    everywhere: Everywhere = False,
    form: Annotated[
        StatusFormat,
        typer.Option("--format", case_sensitive=False, help="How to print it. HTML is a page for a browser."),
    ] = StatusFormat.TEXT,
    verbose: Verbose = False,
) -> None:
    """Show what needs attention, then size, budget and decay. It writes nothing."""
    place = place_of(context, folder, everywhere=everywhere)
    if form is StatusFormat.HTML:
        _print_page(place)
        return
    with terminal.working("Checking"):
        report = status_at(place, may_fork=True)
    if form is StatusFormat.JSON:
        as_json.show_json(report)
    else:
        terminal.show(status_lines(report, verbose=verbose))


def _print_page(place: Place) -> None:
    from memory_guardian.api.overview import overview_at
    from memory_guardian.render.page.document import page_of

    if sys.stdout.isatty():
        raise GuardianError(
            "The page is for a browser, not a terminal.", "Add `> status.html`, then open that."
        )
    with terminal.working("Drawing the page"):
        page = page_of(overview_at(place, may_fork=True))
    terminal.write(page if terminal.has_unicode() else page.encode("ascii", "xmlcharrefreplace").decode())
