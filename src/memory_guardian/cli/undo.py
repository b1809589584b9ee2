"""`guardian undo`."""

import typer

from memory_guardian.cli.options import DryRun, Format, FormatOption, Verbose, Yes, workspace_of


def undo(
    context: typer.Context,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Reverse the last promote, recover or reindex, byte for byte."""
    from memory_guardian.cli import applying
    from memory_guardian.recovery.undo import plan_undo

    workspace = workspace_of(context)
    reverse = plan_undo(workspace)
    manner = applying.Manner(dry_run, yes, verbose=verbose, as_json=form is Format.JSON)
    applying.carry_out(workspace, workspace.on_disk(), reverse.plan, manner, reverse)
