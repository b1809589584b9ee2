"""`guardian log`."""

from enum import StrEnum
from typing import Annotated

import typer

from memory_guardian.api import log as logs
from memory_guardian.cli.options import Paths, Verbose, place_of
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.log import log_lines
from memory_guardian.render.log_markdown import log_markdown


class LogFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


def log(
    context: typer.Context,
    typed: Paths = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="From this commit, snapshot or date. By default, a week."),
    ] = None,
    form: Annotated[
        LogFormat,
        typer.Option(
            "--format", case_sensitive=False, help="How to print it. Markdown suits a pull request."
        ),
    ] = LogFormat.TEXT,
    verbose: Verbose = False,
) -> None:
    """Show what was added, corrected, moved and lost, and by whom."""
    with terminal.working("Reading history"):
        found = logs.log(place_of(context), typed or (), since)
    if form is LogFormat.JSON:
        show_json(found)
    elif form is LogFormat.MARKDOWN:
        terminal.write(log_markdown(found, verbose=verbose))
    else:
        terminal.show(log_lines(found, verbose=verbose))
