"""`guardian snapshot`."""

from typing import Annotated

import typer

from memory_guardian.api import snapshots
from memory_guardian.cli import prompts
from memory_guardian.cli.options import DryRun, Format, FormatOption, Verbose, Yes, place_of
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.recovery import snapshot_lines
from memory_guardian.text import wording

app = typer.Typer(name="snapshot", add_completion=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def snapshot(
    context: typer.Context,
    message: Annotated[
        str, typer.Option("--message", "-m", help="A description of the snapshot.", show_default=False)
    ] = "",
    form: FormatOption = Format.TEXT,
) -> None:
    """Save memory as it is now, ignored files included."""
    if context.invoked_subcommand:
        return
    saved = snapshots.save(place_of(context), message)
    if left_out := [path for one in saved for path in one.left_out]:
        terminal.show(
            [f"Not saved, because unreadable or past limits.file_mb: {wording.listed(left_out)}"], err=True
        )
    if form is Format.JSON:
        show_json(saved[0].snapshot)
    else:
        terminal.show(
            f"Saved snapshot {one.snapshot.short}. To go back to it: {one.way_back}" for one in saved
        )


@app.command("list")
def list_snapshots(
    context: typer.Context, form: FormatOption = Format.TEXT, verbose: Verbose = False
) -> None:
    """List the snapshots, newest first."""
    saved, notices = snapshots.saved_states(place_of(context))
    terminal.show(notices, err=True)
    if form is Format.JSON:
        show_json({"snapshots": saved[::-1]})
    else:
        terminal.show(
            snapshot_lines(saved, verbose=verbose)
            or ["There are no snapshots. `guardian snapshot` takes one."]
        )


@app.command()
def prune(
    context: typer.Context,
    keep: Annotated[int, typer.Option(min=0, help="Keep this many of the newest, however old.")] = 10,
    older_than: Annotated[
        int, typer.Option(min=0, max=100_000, metavar="DAYS", help="Remove only snapshots this old.")
    ] = 30,
    dry_run: DryRun = False,
    yes: Yes = False,
    verbose: Verbose = False,
) -> None:
    """Remove old snapshots permanently. The last copy of each credential stays."""
    pruning = snapshots.propose_pruning(place_of(context), keep, older_than)
    if not pruning.snapshots:
        staying = f"the newest {keep}, and any under {older_than} days old"
        terminal.show([f"Nothing to prune: {staying}, are kept (--keep, --older-than)."])
        return
    count = wording.count(len(pruning.snapshots), "snapshot")
    terminal.show(snapshot_lines(pruning.snapshots, verbose=verbose))
    terminal.show([f"{count} would be removed. Text that only they hold cannot be brought back."])
    if dry_run:
        return
    if not yes:
        prompts.require_consent("Remove them permanently?")
    snapshots.prune(pruning)
    terminal.show([f"Removed {count}."])
