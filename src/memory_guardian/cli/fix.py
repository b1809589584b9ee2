"""`guardian fix`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from memory_guardian.api.fix import Repair, examine, propose_fix
from memory_guardian.cli import prompts
from memory_guardian.cli.applying import WriteFlags, confirm_and_write
from memory_guardian.cli.options import (
    Commit,
    DryRun,
    Folder,
    Format,
    FormatOption,
    Ignore,
    Select,
    Verbose,
    Yes,
    place_of,
)
from memory_guardian.errors import GuardianError
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.fix import repair_lines
from memory_guardian.render.plan import change_document, diff


def fix(
    context: typer.Context,
    folder: Folder = None,
    select: Select = None,
    ignore: Ignore = None,
    earlier: Annotated[
        Path | None,
        typer.Option("--from", metavar="FOLDER", help="Copy in this project's memory from before it moved."),
    ] = None,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Mend what `check` finds, by moving and re-pointing text. One `undo` takes it back."""
    flags = WriteFlags(dry_run, yes, verbose, form is Format.JSON)
    left_out = list(ignore or ())
    with terminal.working("Checking"):
        verdict = examine(place_of(context, folder), earlier)
    while True:
        with terminal.working("Planning"):
            repair = propose_fix(verdict, select or (), left_out, commit=commit)
        flags.say(repair_lines(repair, verbose=verbose))
        if yes or dry_run or len(repair.mends) < 2 or not prompts.is_interactive():
            break
        unwanted = _ask_what_to_leave_out(repair)
        if not unwanted:
            flags = replace(flags, yes=True)
            break
        left_out += unwanted
    outcome = confirm_and_write(repair.proposal, flags)
    if flags.as_json:
        show_json(
            change_document(repair.proposal.plan, outcome),
            before=repair.before,
            after=repair.after,
            left=repair.left,
        )


def _ask_what_to_leave_out(repair: Repair) -> list[str]:
    """The rules whose fixes are not wanted. None at all means "go ahead", and a no raises."""
    by_number = {str(number): mend.rule for number, mend in enumerate(repair.mends, 1)}
    while True:
        answer = prompts.ask("Go ahead? [y/N, d for the diff, or numbers to leave out]").lower()
        if answer in ("y", "yes"):
            return []
        if answer == "d":
            terminal.show(diff(repair.proposal.plan, verbose=True), err=True)
        elif chosen := [by_number[number] for number in re.findall(r"\d+", answer) if number in by_number]:
            return chosen
        else:
            raise GuardianError("Declined. Nothing was written.")
