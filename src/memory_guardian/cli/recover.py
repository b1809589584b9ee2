"""`guardian recover`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from memory_guardian.api.recover import (
    Scanned,
    as_one,
    find_lost,
    propose_accepting,
    propose_lost,
    propose_restore,
)
from memory_guardian.cli import prompts
from memory_guardian.cli.applying import WriteFlags, carry_out
from memory_guardian.cli.options import (
    Commit,
    DryRun,
    Format,
    FormatOption,
    Paths,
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
    typed: Paths = None,
    to: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Restore exactly as at this commit, snapshot or date.")
    ] = None,
    lost: Annotated[
        bool, typer.Option("--lost", help="Merge lost text back, and keep all that was written since.")
    ] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Only what was lost since this commit, snapshot or date."),
    ] = None,
    only: Annotated[
        str | None, typer.Option(metavar="REV", help="Only what this one commit or snapshot removed.")
    ] = None,
    accept: Annotated[
        bool,
        typer.Option("--accept", help="Mark the losses as intentional, so that they are no longer listed."),
    ] = False,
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
    at_most_one(to=to, lost=lost, accept=accept)
    at_most_one(to=to, only=only)
    at_most_one(to=to, since=since)
    if commit and to is None and not lost:
        raise GuardianError("--commit has nothing to commit here.", "Add --lost or --to WHEN.")
    place, flags = place_of(context), WriteFlags(dry_run, yes, verbose, form is Format.JSON)
    if to is None:
        found = find_lost(
            place, typed or (), since, only, lambda steps: terminal.progress(steps, "Reading history")
        )
        narrowing = [*(["--since", since] if since else []), *(["--only", only] if only else [])]
        choice = "lost" if lost else "accept" if accept else _list_and_offer(found, narrowing, flags)
        if choice == "lost":
            carry_out(propose_lost(found, commit=commit), flags)
        elif choice == "accept":
            carry_out(propose_accepting(found), flags)
        to = as_one(found).last_good if choice == "to" else None
    if to is not None:
        carry_out(propose_restore(place, to, typed or (), mend_index=not no_reindex, commit=commit), flags)


def _list_and_offer(found: Sequence[Scanned], narrowing: Sequence[str], flags: WriteFlags) -> str:
    """Show the losses and, in a terminal, ask what to do about them: "lost", "to", "accept" or "no"."""
    scan, workspace = as_one(found), found[0].workspace
    if flags.as_json:
        show_json(scan)
        return "no"
    paths = [path for one in found for path in one.paths]
    one = heading(workspace.layout.name, workspace.root, workspace.layout.folder)
    terminal.show([f"{len(found)} memories" if found[1:] else one])
    terminal.show(
        scan_lines(scan, workspace.command(alone=len(found) == 1), paths, narrowing, verbose=flags.verbose)
    )
    if flags.yes or not prompts.is_interactive() or not any(event.still_missing for event in scan.events):
        return "no"
    question = "\nPreview one now? [l] bring it back, [t] go back, [a] accept, [N] no:"
    return prompts.choose(question, {"l": "lost", "t": "to", "a": "accept", "n": "no"}, "no")
