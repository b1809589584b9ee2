"""The tools. Each docstring is what the model reads, and each answer is a few lines of text."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from typing_extensions import TypedDict

from memory_guardian.api import audit as auditing
from memory_guardian.api import check, fix, promote, proposals, recover, search
from memory_guardian.api import forget as forgetting
from memory_guardian.api.proposals import Proposal
from memory_guardian.api.remember import propose_remembering
from memory_guardian.api.report import report_of
from memory_guardian.promotion.policy import Fate
from memory_guardian.render.audit import waiting_lines
from memory_guardian.render.findings import report_lines
from memory_guardian.render.fix import repair_lines
from memory_guardian.render.forget import mention_lines, remains_lines, summary_lines
from memory_guardian.render.plan import preview
from memory_guardian.render.search import result_lines
from memory_guardian.render.terminal import Line, as_text
from memory_guardian.store.journal import Actor
from memory_guardian.workspace.discovery import Place

_MOST_CHARS, _MOST_BRIEF_CHARS = 8_000, 130_000


_AS_TOOLS = (
    "Where a hint names `guardian fix`, `recover` or `promote`, call the tool of that name, or `review`."
)


class Kept(TypedDict, total=False):
    id: int
    category: str


class Wrong(TypedDict, total=False):
    id: int
    verdict: str
    words: str
    evidence: int
    quote: str


@dataclass(frozen=True)
class Tools:
    """The MCP tools. Every call rereads memory, so it sees what others have written."""

    place: Callable[[], Place]

    def check(self) -> str:
        """Report what is wrong with your memory, each finding with its next step."""
        report = report_of(check.check(self.place(), check.Scope()))
        return _answer([*report_lines(report, verbose=False), *([_AS_TOOLS] if report.findings else [])])

    def search(self, query: str) -> str:
        """Find the passages of your memory that best match some plain words."""
        return _answer(result_lines(search.search(self.place(), query).results)) or "Nothing was found."

    def remember(self, text: str, category: str | None = None) -> str:
        """Add one durable fact to your memory.

        It overwrites nothing, skips a duplicate, and moves a credential to a git-ignored file. The category,
        if you give one: decision, preference, lesson, project, infrastructure or todo.
        """
        proposal, path = propose_remembering(self.place(), text, (category or "").strip().lower())
        if proposal.is_empty:
            return _answer([f"{path} has that already."])
        proposals.apply(proposal, Actor.MCP)
        plan = proposal.plan
        has_secret = any(change.path in plan.private for change in plan.changes)
        aside = [f"The credential's value is in {plan.private[0]}, which git ignores."] if has_secret else []
        return _answer([f"Remembered in {path}.", *aside, *plan.remarks])

    def review(self) -> str:
        """Get one batch of numbered blocks from old logs, to choose durable facts from.

        Answer with `promote`.
        """
        batch = promote.next_brief(promote.backlog_at(self.place()))
        if batch is None:
            return "No session is waiting for review."
        return _answer(
            [*batch.text.splitlines(), "", "Pass that answer's two fields to `promote`."], _MOST_BRIEF_CHARS
        )

    def promote(self, review: str, keep: list[Kept]) -> str:
        """Save the blocks that you chose from a `review` batch, given its token. The logs are kept."""
        backlog = promote.backlog_at(self.place())
        reviews = promote.reviews_from(
            backlog, json.dumps({"review": review, "keep": keep}).encode(), "The answer"
        )
        said = _carry_out(promote.propose_promotion(backlog, reviews, Fate.KEEP), apply=True)
        promote.save_progress(backlog, finished=reviews)
        return said

    def audit(self, review: str | None = None, wrong: list[Wrong] | None = None) -> str:
        """Find what you believe that is no longer true. With no arguments, get one brief to judge.

        Then call again with the two fields of your answer. Outdated words are struck, never rewritten.
        """
        audits = auditing.audits_at(self.place())
        if review is None:
            brief = auditing.next_brief(audits)
            return (
                _answer(brief.text.splitlines(), _MOST_BRIEF_CHARS) if brief else "There is nothing to audit."
            )
        rejected = auditing.take_answer(
            audits, json.dumps({"review": review, "wrong": wrong or []}), "The answer"
        )
        verdicts = [untrue for one in audits for untrue in one.verdicts]
        confirmed = [untrue for untrue in verdicts if not untrue.waits_because]
        said = _carry_out(auditing.propose_marks(audits, confirmed), apply=True)
        waiting = [untrue for untrue in verdicts if untrue.waits_because]
        rest = waiting_lines(waiting, auditing.close(audits, confirmed), "guardian audit")
        return "\n".join(filter(None, (said, _answer([*rejected, *rest]))))

    def fix(self, apply: bool = False) -> str:
        """Fix what `check` finds, by moving text and never rewording it.

        It only previews unless `apply` is true.
        """
        # Copying a stranded memory in would reach outside this workspace.
        repair = fix.propose_fix(fix.examine(self.place()), fix.Wishes(ignore=["stranded"]))
        return _carry_out(repair.proposal, apply=apply, shown=repair_lines(repair, verbose=False))

    def recover(self, path: str | None = None, apply: bool = False) -> str:
        """Merge lost text back into one note or all, keeping later writing.

        It only previews unless `apply` is true.
        """
        return _carry_out(
            recover.propose_lost(recover.find_lost(self.place(), [path] if path else [])), apply=apply
        )

    def forget(self, query: str, apply: bool = False, keep: list[int] | None = None) -> str:
        """Remove every statement that contains these words, when your user asks you to forget something.

        It only lists them unless `apply` is true. Show your user the list first. `keep` has the numbers
        of the statements that should stay.
        """
        found = forgetting.search(self.place(), query)
        if not found.listed:
            return "No statement contains those words."
        kept = {number for number in keep or () if 1 <= number <= len(found.listed)}
        if apply:
            forgetting.require_narrow(found, kept)
        plan = forgetting.propose_forgetting(found, kept)
        shown = remains_lines(plan.remains, is_purged=False) if apply else mention_lines(found.listed, kept)
        said = _carry_out(plan.proposal, apply=apply, shown=[*shown, *summary_lines(plan.proposal)])
        if apply:
            forgetting.drop_from_reviews(plan)
        return said

    def undo(self) -> str:
        """Undo the last change that these tools made.

        Text appended since then is kept. If a note was edited in any other way, the undo is refused.
        """
        return _carry_out(recover.propose_undo(self.place(), Actor.MCP), apply=True)


def _carry_out(proposal: Proposal, *, apply: bool, shown: Iterable[Line] | None = None) -> str:
    if proposal.is_empty:
        return _answer(["Nothing to change.", *(shown or proposal.plan.remarks)])
    lines = list(shown or preview(proposal.plan, proposal.brought, verbose=False))
    if apply:
        proposals.apply(proposal, Actor.MCP)
    return _answer(
        ["Done." if apply else "A preview: nothing was written. Call again with apply true.", *lines]
    )


def _answer(lines: Iterable[Line], most: int = _MOST_CHARS) -> str:
    text = as_text(lines).strip()
    return text if len(text) <= most else text[:most] + "\n[cut short]"
