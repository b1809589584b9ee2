"""`guardian promote`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import typer

from memory_guardian.api import proposals
from memory_guardian.api.promote import (
    Backlog,
    backlog_at,
    judged_by,
    listing,
    next_brief,
    propose_promotion,
    read_again,
    require_writable,
    reviews_from,
    save_progress,
)
from memory_guardian.asking.named import installed
from memory_guardian.cli import guided, prompts
from memory_guardian.cli.applying import WriteFlags, carry_out, confirm_and_write
from memory_guardian.cli.options import (
    BriefFormat,
    Commit,
    DryRun,
    ReviewerCommand,
    Timeout,
    Verbose,
    Yes,
    at_most_one,
    place_of,
    read_answer,
    reviewer_of,
)
from memory_guardian.errors import GuardianError
from memory_guardian.memory.layout import Role
from memory_guardian.promotion.plan import deletion_warning
from memory_guardian.promotion.policy import Fate
from memory_guardian.promotion.review import Review, unread_review
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.plan import beyond, change_document, preview
from memory_guardian.text import wording

_NOTHING_WAITS = "No stale session is waiting for review."


def promote(
    context: typer.Context,
    named: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SESSION]...", help="Review these instead of the stale ones.", show_default=False
        ),
    ] = None,
    document: Annotated[
        str | None,
        typer.Option(
            "--apply", metavar="FILE", help="Apply edited JSON, or an answer to --format brief; - is stdin."
        ),
    ] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete the sessions once their facts are saved.")
    ] = False,
    archive: Annotated[bool, typer.Option("--archive", help="Move them to the archive instead.")] = False,
    reviewer: ReviewerCommand = None,
    timeout: Timeout = 300,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: Annotated[
        BriefFormat,
        typer.Option(
            "--format", case_sensitive=False, help="json lists every block; brief is one batch for an agent."
        ),
    ] = BriefFormat.TEXT,
    verbose: Verbose = False,
) -> None:
    """Save the durable facts of stale sessions, then keep, archive or delete them."""
    at_most_one(delete=delete, archive=archive)
    at_most_one(apply=document, reviewer=reviewer, **{"format brief": form is BriefFormat.BRIEF})
    if named and document:
        raise GuardianError(
            "--apply takes its sessions from the document.", "Leave out the SESSION arguments."
        )
    fate = Fate.DELETE if delete else Fate.ARCHIVE if archive else None
    place, flags = place_of(context), WriteFlags(dry_run, yes, verbose, form is BriefFormat.JSON)
    backlog, failure = backlog_at(place, named or (), removes=bool(fate)), None
    terminal.show(backlog.notices, err=True)
    if form is BriefFormat.BRIEF:
        batch = next_brief(backlog)
        return terminal.show(batch.text.splitlines() if batch else [_NOTHING_WAITS])
    if document is not None:
        data = read_answer(place.folder, document)
        return _finish(
            backlog,
            reviews_from(backlog, data, "stdin" if document == "-" else document),
            fate,
            flags,
            commit,
        )
    if not dry_run and not flags.as_json:
        require_writable(backlog)
    if reviewer is not None:
        backlog, failure = judged_by(backlog, reviewer_of(reviewer, place, timeout, dry_run=dry_run))
    elif backlog.waiting and not flags.as_json:
        better = backlog.workspace.command("promote", "--reviewer", installed() or "COMMAND")
        terminal.show(
            [f"Only the most obvious facts are suggested. A model finds far more: {better}"], err=True
        )
    if failure and not backlog.waiting:
        raise failure
    if flags.as_json and not (reviewer and yes):
        if yes or fate or commit:
            terminal.show(["This only lists. To write, pass the document to --apply."], err=True)
        show_json({"sessions": listing(backlog, fate)})
    else:
        _review_and_finish(backlog, fate, flags, commit)
    if failure:
        raise failure
    return None


def _review_and_finish(backlog: Backlog, fate: Fate | None, flags: WriteFlags, commit: bool) -> None:
    board = backlog.board(fate)
    if flags.yes or flags.dry_run:
        reviews = list(board.all_suggested(terminal.progress(backlog.waiting, "Scoring sessions")))
    elif backlog.waiting and prompts.has_screen():
        from memory_guardian.cli.review_screen import review_on_screen  # Textual is slow to import

        reviews = review_on_screen(board, fate, lambda: save_progress(backlog))
    else:
        reviews = guided.walk(board)
    reviews += [unread_review(backlog.memory, note) for note in backlog.settled if fate]
    if reviews:
        _finish(backlog, reviews, fate, flags, commit)
    elif backlog.waiting:
        flags.say(["No session was accepted, so nothing was written."])
    else:
        proposals.settle(propose_promotion(backlog, [], Fate.KEEP))
        kept = wording.count(len(backlog.settled), "reviewed session")
        flags.say(
            [
                _NOTHING_WAITS
                + (f" {kept} can be removed with --archive or --delete." if backlog.settled else "")
            ]
        )


def _finish(
    backlog: Backlog, reviews: Sequence[Review], fate: Fate | None, flags: WriteFlags, commit: bool
) -> None:
    backlog = read_again(backlog)
    with terminal.working("Planning"):
        proposal = propose_promotion(backlog, reviews, fate or Fate.KEEP, commit=commit)
    if flags.yes or flags.dry_run or proposal.is_empty:
        carry_out(proposal, flags)
    else:
        flags.say(["", *preview(proposal.plan, proposal.brought, verbose=flags.verbose)])
        prompts.require_consent("Save these facts?")
        chosen = _ask_fate(
            [review for review in reviews if backlog.memory.notes[review.path].role is Role.SESSION], fate
        )
        if chosen != (fate or Fate.KEEP):
            shown, proposal = proposal.plan, propose_promotion(backlog, reviews, chosen, commit=commit)
            flags.say(preview(beyond(proposal.plan, shown), proposal.brought, verbose=flags.verbose))
        outcome = confirm_and_write(proposal, replace(flags, yes=True))
        if flags.as_json:
            show_json(change_document(proposal.plan, outcome))
    if not flags.dry_run:
        save_progress(backlog, finished=reviews)


def _ask_fate(removable: Sequence[Review], fate: Fate | None) -> Fate:
    """Ask whether to delete, archive or keep the reviewed sessions that are not yet archived."""
    sessions = wording.count(len(removable), "reviewed session")
    if not removable:
        return fate or Fate.KEEP
    if fate:
        return fate if prompts.confirm(f"{fate.capitalize()} the {sessions}? No keeps them.") else Fate.KEEP
    terminal.show(deletion_warning(removable), err=True)
    choices = {"d": Fate.DELETE, "a": Fate.ARCHIVE, "k": Fate.KEEP, "n": Fate.KEEP}
    return Fate(prompts.choose(f"The {sessions}: [d]elete, [a]rchive or [K]eep?", choices, "keep"))
