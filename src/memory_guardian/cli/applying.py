"""What a command does with its proposal: preview, ask, apply, and say how to go back."""

from collections.abc import Iterable
from dataclasses import dataclass

from memory_guardian.api import proposals
from memory_guardian.api.proposals import Outcome, Proposal
from memory_guardian.cli import prompts
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.plan import change_document, outcome_lines, preview
from memory_guardian.render.terminal import Line, show


@dataclass(frozen=True)
class WriteFlags:
    """The flags shared by all commands that change memory."""

    dry_run: bool = False
    yes: bool = False
    verbose: bool = False
    as_json: bool = False

    def say(self, lines: Iterable[Line]) -> None:
        """Print human-readable lines: to stdout, or to stderr if stdout is used for JSON."""
        show(lines, err=self.as_json)


def carry_out(proposal: Proposal, flags: WriteFlags) -> None:
    """Show the proposal, ask unless told not to, and write it."""
    plan = proposal.plan
    flags.say(plan.remarks if proposal.is_empty else preview(plan, proposal.brought, verbose=flags.verbose))
    outcome = confirm_and_write(proposal, flags)
    if flags.as_json:
        show_json(change_document(plan, outcome))


def confirm_and_write(proposal: Proposal, flags: WriteFlags) -> Outcome | None:
    """Ask for confirmation after a preview, and write the proposal. Return None if nothing was written."""
    if proposal.is_empty:
        flags.say(["Nothing to change."])
        if not flags.dry_run:
            proposals.settle(proposal)
        return None
    if flags.dry_run:
        flags.say(["Dry run: nothing was written."])
        return None
    if not flags.yes:
        prompts.require_consent("Go ahead?")
    with terminal.working("Writing"):
        outcome = proposals.apply(proposal)
    flags.say(outcome_lines(outcome, commits=proposal.commits))
    return outcome
