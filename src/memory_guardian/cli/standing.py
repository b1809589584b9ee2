"""A bare `guardian`."""

import typer

from memory_guardian.api.standing import standing_at
from memory_guardian.cli.exits import COULD_NOT_RUN
from memory_guardian.cli.options import place_of
from memory_guardian.errors import NoMemoryError
from memory_guardian.render import terminal
from memory_guardian.render.standing import standing_lines


def standing(context: typer.Context) -> None:
    """Say how memory stands here. Where there is none, show the commands and how to start."""
    try:
        with terminal.working("Checking"):
            found = standing_at(place_of(context), may_fork=True)
        terminal.show(standing_lines(found))
    except NoMemoryError:
        start = "There is no memory here. To find yours and guard it: guardian init"
        terminal.show([*context.get_help().splitlines(), "", start], err=True)
        raise typer.Exit(COULD_NOT_RUN) from None
