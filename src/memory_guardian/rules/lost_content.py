"""Text that the last commit had survives nowhere in memory.

Agents overwrite a log when they mean to append to it, and the file may even grow. So content is compared,
not size: a line is lost when no note holds it, archive included, even reworded or reformatted. Corrections,
ticked tasks, moves, splits and the removal of a duplicate or a secret all pass.

It fires when a note loses `loss.lines` (20) lines of content, or at least `loss.min_lines` (3) and more than
`loss.share` (half) of it, or is emptied or deleted. Toward those 3, a long line counts once for every 16
words. A session that `guardian promote` has reviewed may go. In working-state files (`paths.working_state`)
and generated ones it is a warning. Outside git, memory is compared with its last snapshot, and a loss that
the agent hook saw is still reported for the next few sessions.

Fix: run the `guardian recover --lost` command in the finding. If the loss is meant, commit with
`GUARDIAN_ALLOW=lost-content git commit` or, outside git, run `guardian snapshot`.
"""

from collections.abc import Iterator

from memory_guardian.analysis.loss import find_losses
from memory_guardian.memory.findings import Finding, Severity, as_argument, guardian
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording


def find(memory: Memory) -> Iterator[Finding]:
    reported = set()
    for baseline in memory.baselines:
        for loss in find_losses(baseline.memory, memory, baseline.given_up):
            path = loss.note.path
            if path in reported:
                continue
            reported.add(path)
            is_routine = loss.note.role is Role.GENERATED or memory.layout.is_working_state(path)
            since = ["--since", baseline.rev] if baseline.rev else []
            yield Finding(
                "lost-content",
                Severity.WARNING if is_routine else Severity.ERROR,
                path,
                f"{loss.how}, {len(loss.lines):,} of {wording.count(loss.total, 'line')} gone: "
                f"{wording.listed(loss.topics, 6)}",
                "Bring it back",
                remedy=guardian("recover", "--lost", *since, as_argument(path)),
            )
