"""`guardian undo`."""

import typer

from memory_guardian.api.recover import propose_undo
from memory_guardian.cli.applying import WriteFlags, carry_out
from memory_guardian.cli.options import DryRun, Format, FormatOption, Verbose, Yes, place_of
from memory_guardian.render import terminal


def undo(
    context: typer.Context,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Reverse the last command that changed memory."""
    with terminal.working("Planning"):
        proposal = propose_undo(place_of(context))
    carry_out(proposal, WriteFlags(dry_run, yes, verbose, form is Format.JSON))
