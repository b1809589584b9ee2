"""`guardian reindex`."""

import typer

from memory_guardian.cli.options import Commit, DryRun, Format, FormatOption, Verbose, Yes, workspace_of


def reindex(
    context: typer.Context,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """List unlisted notes in the index, and mend or drop its dead entries."""
    from memory_guardian.cli import applying
    from memory_guardian.recovery.reindex import plan_reindex

    workspace = workspace_of(context)
    applying.warn_of_unfinished(workspace)
    now = workspace.on_disk()
    manner = applying.Manner(dry_run, yes, commit, verbose, form is Format.JSON)
    applying.carry_out(workspace, now, plan_reindex(workspace, now), manner)
