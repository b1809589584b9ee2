"""`guardian audit`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from memory_guardian.api import audit as auditing
from memory_guardian.api.audit import Audit
from memory_guardian.asking.named import installed
from memory_guardian.cli import prompts
from memory_guardian.cli.applying import WriteFlags, confirm_and_write
from memory_guardian.cli.exits import COULD_NOT_RUN
from memory_guardian.cli.options import (
    BriefFormat,
    Commit,
    DryRun,
    Paths,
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
from memory_guardian.memory.verdicts import Untrue
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.audit import side_by_side, waiting_lines, ways_to_ask
from memory_guardian.render.plan import change_document, preview
from memory_guardian.text.decoding import decode


def audit(
    context: typer.Context,
    typed: Paths = None,
    reviewer: ReviewerCommand = None,
    answer: Annotated[
        str | None,
        typer.Option("--apply", metavar="FILE", help="Apply an answer to --format brief; - is stdin."),
    ] = None,
    timeout: Timeout = 300,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: Annotated[
        BriefFormat,
        typer.Option("--format", case_sensitive=False, help="brief prints one batch for an agent to judge."),
    ] = BriefFormat.TEXT,
    verbose: Verbose = False,
) -> None:
    """Find statements in memory that are no longer true, and mark them."""
    at_most_one(apply=answer, reviewer=reviewer, **{"format brief": form is BriefFormat.BRIEF})
    place, flags = place_of(context), WriteFlags(dry_run, yes, verbose, form is BriefFormat.JSON)
    audits, rejected, failure = auditing.audits_at(place, typed or ()), list[str](), None
    command = audits[0].workspace.command("audit", *(typed or ()), alone=len(audits) == 1)
    if not any(one.notes for one in audits) and answer is None:
        raise GuardianError(
            "The host loads no file that can be audited: it loads none automatically, or it generates them.",
            f"Name the notes to audit: {command} PATH",
        )
    if form is BriefFormat.BRIEF:
        brief = auditing.next_brief(audits)
        return terminal.show(brief.text.splitlines() if brief else ["There is no statement to audit."])
    if answer is not None:
        text = decode(read_answer(place.folder, answer))[0]
        rejected = auditing.take_answer(audits, text, "stdin" if answer == "-" else answer)
    elif reviewer is None and not any(one.verdicts for one in audits):
        reviewer = _offer_a_reviewer(command, flags)
    if reviewer is not None:
        if not any(one.batches() for one in audits):  # an earlier audit was judged, but never applied
            auditing.discard_unapplied(audits)
        rejected, failure = auditing.judged_by(audits, reviewer_of(reviewer, place, timeout, dry_run=dry_run))
        audits = list(map(auditing.read_again, audits))
    terminal.show(rejected, err=True)
    if not failure or any(one.verdicts for one in audits):
        is_judged = bool(reviewer or answer) and not failure
        _review_and_mark(audits, flags, command, rejected, commit=commit, is_judged=is_judged)
    if failure:
        raise failure
    return None


def _offer_a_reviewer(command: str, flags: WriteFlags) -> str:
    name = installed()
    question = f"Send the statements and the evidence to {name}, which is on PATH, with credentials masked?"
    if name and prompts.is_interactive() and not flags.yes and prompts.confirm(question):
        return name
    terminal.show(ways_to_ask(command, name), err=True)
    raise typer.Exit(COULD_NOT_RUN)


def _review_and_mark(
    audits: Sequence[Audit],
    flags: WriteFlags,
    command: str,
    rejected: Sequence[str],
    *,
    commit: bool,
    is_judged: bool,
) -> None:
    answers = _answers(audits, flags)
    answers |= {untrue: None for untrue, is_right in answers.items() if is_right and not untrue.is_markable}
    confirmed, dismissed, waiting = ([u for u in answers if answers[u] is one] for one in (True, False, None))
    proposal = auditing.propose_marks(audits, confirmed, commit=commit)
    if is_judged and not answers:
        flags.say(["Every verdict was rejected." if rejected else "No statement was shown to be untrue."])
    flags.say(
        proposal.plan.remarks
        if proposal.is_empty
        else preview(proposal.plan, proposal.brought, verbose=flags.verbose)
    )
    outcome = confirm_and_write(proposal, flags)
    left = 0 if flags.dry_run else auditing.close(audits, confirmed, dismissed)
    flags.say(waiting_lines(waiting, left if is_judged else 0, command))
    if flags.as_json:
        show_json(
            change_document(proposal.plan, outcome), marked=confirmed, waiting=waiting, rejected=rejected
        )


def _answers(audits: Sequence[Audit], flags: WriteFlags) -> dict[Untrue, bool | None]:
    """Return the answer to each verdict: True if confirmed, False if dismissed, None if unanswered."""
    statements = {untrue: one.statement_of(untrue) for one in audits for untrue in one.verdicts}
    if flags.yes or flags.dry_run or not statements:
        return {untrue: None if untrue.waits_because else True for untrue in statements}
    if prompts.has_screen():
        from memory_guardian.cli.audit_screen import AuditScreen  # Textual is slow to import

        if (answers := AuditScreen(statements).run()) is None:
            raise GuardianError(
                "Stopped, and nothing was written.", "The verdicts are kept: run `guardian audit`."
            )
        return answers
    given: dict[Untrue, bool | None] = {}
    for untrue, statement in statements.items():
        terminal.show(side_by_side(untrue, statement), err=True)
        question = "Strike it?" if untrue.is_markable else "Is it untrue?"
        choice = prompts.choose(
            f"{question} [y]es, [n]o, it is still true, Enter to decide later:", {"y": "yes", "n": "no"}, ""
        )
        given[untrue] = choice == "yes" if choice else None
    return given
