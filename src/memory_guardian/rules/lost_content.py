"""Text that was in the last commit is gone, or is now only where the agent would not look for it.

Agents overwrite a note when they mean to add to it, and the file may even grow. So text is compared, not
size.

1. Text is not lost if it is still in an equally durable place, or if this same change moved it. A log or the
   archive is not durable enough for a long-term note's text, and a generated file is not durable enough for
   any text. Corrections, ticked tasks, splits and the removal of a duplicate or a secret are not losses.
2. A long line counts as one line for every 16 words, and so does the part that is cut off a line.
   Headings and frontmatter are text too.
3. A note is damaged when it is emptied or deleted, loses `loss.lines` (20) lines, or loses `loss.min_lines`
   (3) that are more than `loss.share` (half) of it. In a merge, losing half of what either side added counts
   too. Smaller losses count if, in one change, they add up to five times `loss.lines`.
4. A dated log only grows, so losing `loss.min_lines` lines of it is damage. A log that `guardian promote` has
   reviewed may be deleted, and so may a one-fact note together with its line in the index.
5. A stub that stands for omitted text, such as "(rest unchanged)", makes a loss of any size count as damage.
6. An instruction file may be rewritten, but not emptied, deleted or stubbed.
7. It is only a warning where a short note is replaced, a field is blanked, a merge drops a line or two that
   one side added, or text is rewritten on the same subjects. In a log or the main memory file, that applies
   only if the rewrite is partial. It is also only a warning in a working-state file: a note that
   `paths.working_state` names, that has a name such as `todo.md`, or that most of its commits have rewritten.
   The last two are guesses, and never excuse a note that is deleted, emptied or cut to a tenth.
8. A commit cannot silence its own loss. The settings and comments that count are those from before it.
9. If a commit deleted all of memory more than 30 days ago, the project has evidently stopped keeping it in
   git, and each loss has only the level `note`.

Outside git, memory is compared with its last snapshot. A loss that the agent hook or `guardian watch` saw, or
that a hook with `--mend` let through, is reported until it is recovered or accepted.

Fix: run the `guardian recover --lost` command in the finding. If the loss is intentional, run it with
`--accept` in place of `--lost`, or commit with `GUARDIAN_ALLOW=lost-content git commit`.
"""

from collections.abc import Iterator
from dataclasses import replace

from memory_guardian.analysis.damage import find_losses
from memory_guardian.analysis.loss import Loss
from memory_guardian.memory.findings import Finding, Severity, as_argument, guardian
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.text import wording

_ABANDONED_AFTER_DAYS = 30


def find(memory: Memory) -> Iterator[Finding]:
    losses = [(loss, baseline) for baseline in memory.baselines for loss in find_losses(baseline, memory)]
    # A note that lost text against several baselines is reported once, for the first serious loss.
    worst: dict[str, tuple[Loss, Baseline]] = {}
    for loss, baseline in sorted(losses, key=lambda pair: pair[0].is_slight):
        worst.setdefault(loss.note.path, (loss, baseline))
    for path, (loss, baseline) in sorted(worst.items()):
        topics = wording.listed((f'"{topic}"' for topic in loss.topics), 6)
        finding = Finding(
            "lost-content",
            _severity(memory, loss, baseline),
            path,
            f"{loss.how}, {len(loss.gone):,} of {wording.count(len(loss.text), 'line')} gone: {topics}",
            "",
        )
        yield lost_since(finding, baseline.rev)


def _severity(memory: Memory, loss: Loss, baseline: Baseline) -> Severity:
    if baseline.deleted_on and (memory.today - baseline.deleted_on).days > _ABANDONED_AFTER_DAYS:
        return Severity.NOTE
    return Severity.WARNING if loss.is_slight else Severity.ERROR


def lost_since(finding: Finding, state: str) -> Finding:
    """Return the finding with the command that restores its text from `state`, a commit or a snapshot."""
    since = ["--since", state] if state else []
    remedy = guardian("recover", "--lost", *since, as_argument(finding.path))
    return replace(finding, hint="Bring it back", remedy=remedy, since=state)
