"""`guardian` with no command."""

import typer

from memory_guardian.api.places import everywhere_if_home
from memory_guardian.api.standing import standing_at, standings_of_user
from memory_guardian.cli.exits import COULD_NOT_RUN
from memory_guardian.cli.options import place_of
from memory_guardian.errors import NoMemoryError
from memory_guardian.render import terminal
from memory_guardian.render.standing import overview_lines, standing_lines


def standing(context: typer.Context) -> None:
    """Show the state of memory and the next step. If there is no memory, show the help and how to start."""
    try:
        place = everywhere_if_home(place_of(context))
        with terminal.working("Checking"):
            if place.is_everywhere:
                lines = list(overview_lines(standings_of_user(place)))
            else:
                lines = list(standing_lines(standing_at(place, may_fork=True)))
        terminal.show(lines)
    except NoMemoryError:
        start = "There is no memory here. To find yours and guard it: guardian init"
        terminal.show([*context.get_help().splitlines(), "", start], err=True)
        raise typer.Exit(COULD_NOT_RUN) from None
