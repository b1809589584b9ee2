"""`guardian forget`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import typer

from memory_guardian.api import forget as forgetting
from memory_guardian.api import proposals
from memory_guardian.api.forget import Forgetting
from memory_guardian.api.proposals import Outcome
from memory_guardian.cli import prompts
from memory_guardian.cli.applying import WriteFlags, confirm_and_write
from memory_guardian.cli.options import (
    Commit,
    DryRun,
    Everywhere,
    Format,
    FormatOption,
    Verbose,
    Yes,
    place_of,
)
from memory_guardian.errors import GuardianError
from memory_guardian.forgetting.mentions import Mention
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.forget import mention_lines, remains_lines, summary_lines
from memory_guardian.render.plan import change_document, diff
from memory_guardian.text import wording


def forget(
    context: typer.Context,
    words: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="A statement must contain all these words.")
    ],
    everywhere: Everywhere = False,
    purge: Annotated[
        bool, typer.Option("--purge", help="Also remove it from Guardian's snapshots. That cannot be undone.")
    ] = False,
    keep: Annotated[
        str,
        typer.Option(
            metavar="NUMBERS",
            help="Keep the listed statements with these numbers, as in 2,5-7.",
            show_default=False,
        ),
    ] = "",
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Remove every statement that contains some words."""
    flags = WriteFlags(dry_run, yes, verbose, form is Format.JSON)
    with terminal.working("Searching"):
        found = forgetting.search(place_of(context, everywhere=everywhere), " ".join(words))
    listed = found.listed
    kept = _numbers(keep, len(listed))
    flags.say(
        mention_lines(listed, kept, verbose=verbose) if listed else ["No statement contains those words."]
    )
    if yes and not dry_run:
        forgetting.require_narrow(found, kept)
    elif listed and not dry_run:
        kept = _untick(listed, kept)
    plan = forgetting.propose_forgetting(found, kept, commit=commit)
    outcome = _carry_out(plan, flags, purge=purge) if purge or len(kept) < len(listed) else None
    if not listed and plan.remains.files:
        flags.say([f"These are not notes, or cannot be read: {wording.listed(plan.remains.files, 10)}"])
    if flags.as_json:
        show_json(change_document(plan.proposal.plan, outcome), statements=listed, remains=plan.remains)


def _carry_out(plan: Forgetting, flags: WriteFlags, *, purge: bool) -> Outcome | None:
    proposal = plan.proposal
    flags.say([*(diff(proposal.plan, verbose=True) if flags.verbose else ()), *summary_lines(proposal)])
    question = "Also remove it from Guardian's snapshots and indexes? That cannot be undone."
    if purge and not flags.dry_run and (flags.yes or prompts.confirm(question)):
        with terminal.working("Purging"):
            outcome = None if proposal.is_empty else proposals.apply(proposal)
            forgetting.purge(plan)
        flags.say(["Done. It is gone from memory and from Guardian's stores, and cannot be brought back."])
    else:
        outcome, purge = confirm_and_write(proposal, replace(flags, yes=True)), purge and flags.dry_run
    if not flags.dry_run:
        forgetting.drop_from_reviews(plan)
    flags.say(remains_lines(plan.remains, is_purged=purge))
    return outcome


def _untick(listed: Sequence[Mention], kept: set[int]) -> set[int]:
    """Return the numbers of the statements that stay, once the person has confirmed the rest."""
    while True:
        going = wording.count(len(listed) - len(kept), "ticked statement")
        answer = prompts.ask(f"Forget the {going}? [y/N, or numbers such as 2 5-7 to untick or tick]").lower()
        if answer in ("y", "yes"):
            return kept
        if not answer[:1].isdigit():
            raise GuardianError("Declined. Nothing was written.")
        kept = kept ^ _numbers(answer, len(listed))
        terminal.show(mention_lines(listed, kept), err=True)


def _numbers(text: str, most: int) -> set[int]:
    numbers = prompts.numbers_in(text, most)
    if text and not numbers:
        raise GuardianError(
            f"'{text[:40]}' is not in the list of statements, so nothing was written.",
            f"The list has {most}.",
        )
    return set(numbers)
