"""`guardian undo`."""

import typer

from memory_guardian.api.recover import propose_undo
from memory_guardian.cli.applying import WriteFlags, carry_out
from memory_guardian.cli.options import DryRun, Format, FormatOption, Verbose, Yes, place_of


def undo(
    context: typer.Context,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Reverse the last fix, promote, recover or reindex, byte for byte."""
    carry_out(propose_undo(place_of(context)), WriteFlags(dry_run, yes, verbose, form is Format.JSON))
