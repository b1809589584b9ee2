"""`guardian promote`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import typer

from memory_guardian.api.promote import Backlog, backlog_at, propose_promotion, read_again
from memory_guardian.cli import guided, prompts
from memory_guardian.cli.applying import WriteFlags, carry_out, confirm_and_write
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
from memory_guardian.promotion.document import reviews_in
from memory_guardian.promotion.review import Review, digest
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.plan import beyond, change_document, preview
from memory_guardian.store import writing
from memory_guardian.text import wording
from memory_guardian.workspace.workspace import Workspace


def promote(
    context: typer.Context,
    named: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SESSION]...", help="These, not the stale ones.", show_default=False),
    ] = None,
    document: Annotated[
        str | None, typer.Option("--apply", metavar="FILE", help="Take edited JSON back; - is stdin.")
    ] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete the sessions once their facts are saved.")
    ] = False,
    archive: Annotated[bool, typer.Option("--archive", help="Move them to the archive instead.")] = False,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Save the durable facts of stale sessions, then keep, archive or delete them."""
    at_most_one(delete=delete, archive=archive)
    if named and document:
        raise GuardianError(
            "--apply takes its sessions from the document.", "Leave out the SESSION arguments."
        )
    fate = "delete" if delete else "archive" if archive else None
    place, flags = place_of(context), WriteFlags(dry_run, yes, verbose, form is Format.JSON)
    backlog = backlog_at(place, named or (), removes=bool(fate))
    terminal.show(backlog.notices, err=True)
    if document is not None:
        data = sys.stdin.buffer.read() if document == "-" else (place.folder / document).read_bytes()
        reviews = reviews_in(data, "stdin" if document == "-" else document, backlog.memory)
        return _finish(backlog, reviews, fate, flags, commit)
    if flags.as_json:
        if yes or fate or commit:
            terminal.show(["This only lists. To write, pass the document to --apply."], err=True)
        return show_json({"sessions": guided.walk(backlog.memory, backlog.waiting, accept_all=True)})
    if not dry_run and backlog.workspace.repo:
        backlog.workspace.repo.require_no_git_operation()  # better said now than after the review
    reviews = guided.walk(backlog.memory, backlog.waiting, accept_all=yes or dry_run)
    reviews += [Review(note.path, "", digest(note), ()) for note in backlog.settled if fate]
    if not reviews:
        return _say_nothing_to_do(backlog.workspace, len(backlog.waiting), len(backlog.settled))
    return _finish(backlog, reviews, fate, flags, commit)


def _finish(
    backlog: Backlog, reviews: Sequence[Review], fate: str | None, flags: WriteFlags, commit: bool
) -> None:
    backlog = read_again(backlog)
    proposal = propose_promotion(backlog, reviews, fate or "keep", commit=commit)
    if flags.yes or flags.dry_run or proposal.is_empty:
        return carry_out(proposal, flags)
    flags.say(["", *preview(proposal.plan, proposal.brought, verbose=flags.verbose)])
    prompts.require_consent("Save these facts?")
    sessions = wording.count(len(reviews), "reviewed session")
    if fate:
        chosen = fate if prompts.confirm(f"{fate.capitalize()} the {sessions}? No keeps them.") else "keep"
    else:
        choices = {"d": "delete", "a": "archive", "k": "keep", "n": "keep"}
        chosen = prompts.choose(f"The {sessions}: [d]elete, [a]rchive or [K]eep?", choices, "keep")
    if chosen != (fate or "keep"):
        shown, proposal = proposal.plan, propose_promotion(backlog, reviews, chosen, commit=commit)
        flags.say(preview(beyond(proposal.plan, shown), proposal.brought, verbose=flags.verbose))
    outcome = confirm_and_write(proposal, replace(flags, yes=True))
    return show_json(change_document(proposal.plan, outcome)) if flags.as_json else None


def _say_nothing_to_do(workspace: Workspace, waiting: int, settled: int) -> None:

    if waiting:
        return terminal.show(["No session was accepted, so nothing was written."])
    writing.settle(workspace)
    kept = (
        f" {wording.count(settled, 'reviewed session')} can be removed with --archive or --delete."
        if settled
        else ""
    )
    return terminal.show([f"No stale session is waiting for review.{kept}"])
