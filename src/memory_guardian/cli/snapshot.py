"""`guardian snapshot`."""

from typing import Annotated

import typer

from memory_guardian.cli.options import DryRun, Format, FormatOption, Verbose, Yes, workspace_of

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def snapshot(
    context: typer.Context,
    message: Annotated[
        str, typer.Option("--message", "-m", help="What to remember it by.", show_default=False)
    ] = "",
    form: FormatOption = Format.TEXT,
) -> None:
    """Save memory as it is now, ignored files included."""
    if context.invoked_subcommand:
        return
    from memory_guardian.model.wording import listed
    from memory_guardian.recovery.keeping import take_snapshot
    from memory_guardian.render import as_json, terminal
    from memory_guardian.reports.check import command_for
    from memory_guardian.storage.snapshots import files_on_disk, is_readable, store_of

    workspace = workspace_of(context)
    saved = take_snapshot(store_of(workspace), "manual", message)
    if left_out := [path for path, file in files_on_disk(workspace).items() if not is_readable(file)]:
        terminal.show([f"Not saved, because unreadable or past limits.file_mb: {listed(left_out)}"], err=True)
    if form is Format.JSON:
        as_json.show_json(saved)
    else:
        way_back = f"{command_for(workspace)} recover --to {saved.short}"
        terminal.show([f"Saved snapshot {saved.short}. To go back to it: {way_back}"])


@app.command("list")
def list_snapshots(
    context: typer.Context, form: FormatOption = Format.TEXT, verbose: Verbose = False
) -> None:
    """List the snapshots, newest first."""
    from memory_guardian.cli.applying import warn_of_unfinished
    from memory_guardian.render import as_json, terminal
    from memory_guardian.render.recovery import snapshot_lines
    from memory_guardian.storage import journal
    from memory_guardian.storage.snapshots import store_of

    workspace = workspace_of(context)
    warn_of_unfinished(workspace)
    snapshots = journal.past_states(store_of(workspace))
    if form is Format.JSON:
        as_json.show_json({"snapshots": snapshots[::-1]})
    else:
        terminal.show(
            snapshot_lines(snapshots, verbose=verbose)
            or ["There are no snapshots. `guardian snapshot` takes one."]
        )


@app.command()
def prune(
    context: typer.Context,
    keep: Annotated[int, typer.Option(min=0, help="Keep this many of the newest, however old.")] = 10,
    older_than: Annotated[
        int, typer.Option(min=0, max=100_000, metavar="DAYS", help="Remove only those this old.")
    ] = 30,
    dry_run: DryRun = False,
    yes: Yes = False,
    verbose: Verbose = False,
) -> None:
    """Remove old snapshots for good. The last copy of each credential stays."""
    from memory_guardian.cli import prompts
    from memory_guardian.model import wording
    from memory_guardian.recovery import keeping
    from memory_guardian.render import terminal
    from memory_guardian.render.recovery import snapshot_lines
    from memory_guardian.storage.snapshots import store_of

    store = store_of(workspace_of(context))
    old = keeping.prunable(store, keep, older_than)
    if not old:
        staying = f"the newest {keep}, and any under {older_than} days old"
        return terminal.show([f"Nothing to prune: {staying}, stay (--keep, --older-than)."])
    count = wording.count(len(old), "snapshot")
    terminal.show(
        [
            *snapshot_lines(old, verbose=verbose),
            f"{count} would go. Text that only they hold cannot be brought back.",
        ]
    )
    if dry_run:
        return None
    if not yes:
        prompts.require_consent("Remove them for good?")
    keeping.prune(store, old)
    return terminal.show([f"Removed {count}."])
