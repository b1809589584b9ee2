"""The verdict on a write that an agent is about to make. It knows no host."""

from dataclasses import dataclass, replace

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.waiver import Waiver
from memory_guardian.guard.mend import keep_both, overwritten_logs
from memory_guardian.guard.observe import is_worth_telling, on_duty, write_digest
from memory_guardian.guard.transition import Transition, new_findings
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.memory import Baseline
from memory_guardian.memory.tree import file_of
from memory_guardian.rules import RULES
from memory_guardian.store import records
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.decoding import readable
from memory_guardian.workspace.workspace import Workspace

_RULES = (RULES["lost-content"], RULES["secret"])
_REMEMBERED = 50


@dataclass(frozen=True)
class WriteVerdict:
    """With no findings, the write goes on in silence."""

    findings: tuple[Finding, ...] = ()
    #: The text to write in its place, which has the log's old entries too. Without one, findings refuse it.
    both_texts: str | None = None


def judge_write(
    workspace: Workspace, guard: str, path: str, text: str, *, can_be_altered: bool
) -> WriteVerdict:
    """A write that is refused goes through when it is made again, since the user may have asked for it."""
    now = workspace.on_disk()
    written = file_of(text.encode(errors="replace"))
    change = Transition(now.with_files([(path, written)]), (Baseline(now, ""),), Waiver())
    found = tuple(
        f for f in new_findings(change, _RULES, quick=True) if f.path == path and is_worth_telling(f)
    )
    if not found:
        return WriteVerdict()
    digest = write_digest(path, written)
    with on_duty(workspace, guard) as heard:
        is_repeated = digest in heard.refused
        if not is_repeated and any(finding.rule == "secret" for finding in found):
            losses = []
        else:
            losses = overwritten_logs(change.memory, change.baselines, [path]) if can_be_altered else []
        if not is_repeated and not losses:
            records.write(
                store_of(workspace), replace(heard, refused=[*heard.refused, digest][-_REMEMBERED:]), guard
            )
            return WriteVerdict(found)
    draft = Draft(change.memory)
    keep_both(draft, losses)
    lost = tuple(finding for finding in found if finding.rule == "lost-content")
    return WriteVerdict(lost, readable(draft.note(path).text)) if losses else WriteVerdict()
