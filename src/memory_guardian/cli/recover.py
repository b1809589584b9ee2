"""`guardian recover`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from memory_guardian.api.recover import Scanned, as_one, find_lost, propose_lost, propose_restore
from memory_guardian.cli import prompts
from memory_guardian.cli.applying import WriteFlags, carry_out
from memory_guardian.cli.options import (
    Commit,
    DryRun,
    Format,
    FormatOption,
    Verbose,
    Yes,
    at_most_one,
    place_of,
)
from memory_guardian.errors import GuardianError
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.findings import heading
from memory_guardian.render.recovery import scan_lines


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
    at_most_one(to=to, lost=lost)
    at_most_one(to=to, since=since)
    if commit and to is None and not lost:
        raise GuardianError("--commit has nothing to commit here.", "Add --lost or --to REV.")
    place, flags = place_of(context), WriteFlags(dry_run, yes, verbose, form is Format.JSON)
    if to is None:
        found = find_lost(
            place, typed or (), since, lambda steps: terminal.progress(steps, "Reading history")
        )
        choice = "lost" if lost else _list_and_offer(found, flags)
        if choice == "lost":
            carry_out(propose_lost(found, commit=commit), flags)
        to = as_one(found).last_good if choice == "to" else None
    if to is not None:
        carry_out(propose_restore(place, to, typed or (), mend_index=not no_reindex, commit=commit), flags)


def _list_and_offer(found: Sequence[Scanned], flags: WriteFlags) -> str:
    """Show the losses and, in a terminal, ask what to do about them: "lost", "to" or "no"."""
    scan, workspace = as_one(found), found[0].workspace
    if flags.as_json:
        show_json(scan)
        return "no"
    paths = [path for one in found for path in one.paths]
    terminal.show([heading(workspace.layout.name, workspace.root, workspace.layout.folder)])
    terminal.show(scan_lines(scan, workspace.command(alone=len(found) == 1), paths, verbose=flags.verbose))
    if flags.yes or not prompts.is_interactive() or not any(event.still_missing for event in scan.events):
        return "no"
    question = "\nPreview one now? [l] bring lost text back, [t] go back to that state, [N] no:"
    return prompts.choose(question, {"l": "lost", "t": "to", "n": "no"}, "no")
