"""`guardian reindex`."""

import typer

from memory_guardian.api.recover import propose_reindex
from memory_guardian.cli.applying import WriteFlags, carry_out
from memory_guardian.cli.options import Commit, DryRun, Format, FormatOption, Verbose, Yes, place_of


def reindex(
    context: typer.Context,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Add unlisted notes to the index, and fix or drop its dead entries."""
    carry_out(
        propose_reindex(place_of(context), commit=commit),
        WriteFlags(dry_run, yes, verbose, form is Format.JSON),
    )
