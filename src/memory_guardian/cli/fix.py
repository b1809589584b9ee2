"""`guardian fix`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from memory_guardian.api.fix import Repair, Wishes, close, examine, propose_fix
from memory_guardian.api.judgements import judgements_at
from memory_guardian.asking.reviewer import Reviewer
from memory_guardian.cli import prompts
from memory_guardian.cli.applying import WriteFlags, confirm_and_write
from memory_guardian.cli.exits import COULD_NOT_RUN, FINE
from memory_guardian.cli.options import (
    Commit,
    DryRun,
    Everywhere,
    Folder,
    Format,
    FormatOption,
    Ignore,
    ReviewerCommand,
    Select,
    Timeout,
    Verbose,
    Yes,
    at_most_one,
    place_of,
    reviewer_of,
)
from memory_guardian.errors import GuardianError
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.fix import repair_lines
from memory_guardian.render.plan import change_document, diff
from memory_guardian.workspace.discovery import Place


def fix(
    context: typer.Context,
    folder: Folder = None,
    select: Select = None,
    ignore: Ignore = None,
    earlier: Annotated[
        Path | None,
        typer.Option("--from", metavar="FOLDER", help="Copy in this project's memory from before it moved."),
    ] = None,
    everywhere: Everywhere = False,
    reviewer: ReviewerCommand = None,
    timeout: Timeout = 300,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
    scheduled: Annotated[bool, typer.Option("--scheduled", hidden=True)] = False,
) -> None:
    """Fix what `check` finds by moving text. With --reviewer, promote and audit too."""
    flags = WriteFlags(dry_run, yes, verbose, form is Format.JSON)
    at_most_one(all=everywhere, **{"from": earlier})
    place = place_of(context, folder, everywhere=everywhere)
    judge = None if reviewer is None else reviewer_of(reviewer, place, timeout, dry_run=dry_run)
    if scheduled and yes and not dry_run:
        _run_as_scheduled(place, Wishes(select or (), ignore or (), commit=commit), judge)
    judgements = judgements_at(place, judge) if judge else {}
    terminal.show((line for one in judgements.values() for line in one.rejected), err=True)
    wishes = Wishes(select or (), ignore or (), judgements=judgements, commit=commit)
    with terminal.working("Checking"):
        verdict = examine(place, earlier)
    while True:
        with terminal.working("Planning"):
            repair = propose_fix(verdict, wishes)
        flags.say(repair_lines(repair, verbose=verbose))
        if yes or dry_run or not (repair.mends[1:] or repair.unloaded) or not prompts.is_interactive():
            break
        if (changed := _ask_for_changes(repair, wishes)) is None:
            flags = replace(flags, yes=True)
            break
        wishes = changed
    outcome = confirm_and_write(repair.proposal, flags)
    if not dry_run:
        close(repair, judgements.values())
    if flags.as_json:
        show_json(
            change_document(repair.proposal.plan, outcome),
            before=repair.before,
            after=repair.after,
            left=repair.left,
        )


def _run_as_scheduled(place: Place, wishes: Wishes, reviewer: Reviewer | None) -> NoReturn:
    from memory_guardian.api.schedule import run

    done = run(place, wishes, reviewer)
    terminal.show(filter(None, [done.did]))
    terminal.show(done.failures, err=True)
    raise typer.Exit(COULD_NOT_RUN if done.failures else FINE)


def _ask_for_changes(repair: Repair, wishes: Wishes) -> Wishes | None:
    """Ask whether to go ahead. Return None for yes, and raise for no.

    If the user skips a fix or keeps a section loaded, return the changed wishes instead.
    """
    rules = {str(number): mend.rule for number, mend in enumerate(repair.mends, 1)}
    sections = {str(number): section for number, section in enumerate(repair.unloaded, 1)}
    keeping = ", k to keep a section loaded" if sections else ""
    while True:
        answer = prompts.ask(f"Go ahead? [y/N, d for the diff, numbers of fixes to skip{keeping}]").lower()
        if answer in ("y", "yes"):
            return None
        if answer == "d":
            terminal.show(diff(repair.proposal.plan, verbose=True), err=True)
        elif answer == "k" and sections:
            terminal.show((f"{n:>4}  {path}: {title}" for n, (path, title) in sections.items()), err=True)
            numbers = re.findall(
                r"\d+", prompts.ask("Which stay? They will be marked guardian-keep. Numbers:")
            )
            if kept := [sections[number] for number in numbers if number in sections]:
                return replace(wishes, keep=[*wishes.keep, *kept])
        elif chosen := [rules[number] for number in re.findall(r"\d+", answer) if number in rules]:
            return replace(wishes, ignore=[*wishes.ignore, *chosen])
        else:
            raise GuardianError("Declined. Nothing was written.")
