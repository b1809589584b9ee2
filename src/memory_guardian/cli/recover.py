"""`guardian recover`."""

from typing import Annotated

import typer

from memory_guardian.cli.options import (
    Commit,
    DryRun,
    Format,
    FormatOption,
    Verbose,
    Yes,
    at_most_one,
    memory_path,
    workspace_of,
)
from memory_guardian.model.errors import GuardianError


def recover(
    context: typer.Context,
    typed: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Only these notes or folders.", show_default=False),
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="REV", help="Restore exactly as at this commit or snapshot.")
    ] = None,
    lost: Annotated[
        bool, typer.Option("--lost", help="Merge lost text back, and keep all that was written since.")
    ] = False,
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Only what was lost after this commit or snapshot.")
    ] = None,
    no_reindex: Annotated[
        bool, typer.Option("--no-reindex", help="With --to, leave the index as it was then.")
    ] = False,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Find text that was lost. With --lost or --to, bring it back."""
    from memory_guardian.cli import applying, prompts
    from memory_guardian.recovery.lost import plan_lost
    from memory_guardian.recovery.restore import plan_restore
    from memory_guardian.recovery.scan import scan
    from memory_guardian.render import as_json, findings, terminal
    from memory_guardian.render.recovery import scan_lines
    from memory_guardian.reports.check import command_for

    at_most_one(to=to, lost=lost)
    at_most_one(to=to, since=since)
    if commit and to is None and not lost:
        raise GuardianError("--commit has nothing to commit here.", "Add --lost or --to REV.")
    workspace = workspace_of(context, rev=to)
    applying.warn_of_unfinished(workspace)
    paths = [memory_path(workspace, text) for text in typed or ()]
    paths = [] if "" in paths else paths
    manner = applying.Manner(dry_run, yes, commit, verbose, form is Format.JSON)
    now = workspace.on_disk()
    if to is None:
        found = scan(workspace, now, paths, since, lambda steps: terminal.progress(steps, "Reading history"))
        if not lost and form is Format.JSON:
            return as_json.show_json(found)
        if not lost:
            title = findings.heading(workspace.layout.name, workspace.root, workspace.layout.folder)
            terminal.show([title, *scan_lines(found, command_for(workspace), paths, verbose=verbose)])
            if yes or not prompts.is_interactive() or not any(event.still_missing for event in found.events):
                return None
            question = "\nPreview one now? [l] bring lost text back, [t] go back to that state, [N] no:"
            choice = prompts.choose(question, {"l": "lost", "t": "to", "n": "no"}, "no")
            lost, to = choice == "lost", found.last_good if choice == "to" else None
        if lost:
            return applying.carry_out(workspace, now, plan_lost(workspace, now, found, paths), manner)
    if to is not None:
        applying.carry_out(
            workspace, now, plan_restore(workspace, now, to, paths, reindex=not no_reindex), manner
        )
    return None
