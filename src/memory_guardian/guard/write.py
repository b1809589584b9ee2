"""Judge a write that an agent is about to make. Nothing here is host-specific."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from memory_guardian.changes.judge import Transition, between, losses_in, new_findings
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import require_declared
from memory_guardian.guard import objections
from memory_guardian.guard.mend import is_repairable, keep_both
from memory_guardian.guard.objections import Objection, objection_to, removed_before
from memory_guardian.guard.observe import Guard, is_worth_telling, last_look
from memory_guardian.memory.findings import Finding, Severity, by_path
from memory_guardian.memory.tree import file_of
from memory_guardian.rules import RULES
from memory_guardian.store import records
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.decoding import readable
from memory_guardian.workspace.workspace import Workspace

_RULES = (RULES["lost-content"], RULES["secret"])
#: Judging a larger text would exceed the time that hosts allow a hook.
MOST_WRITTEN_CHARS = 4_000_000


@dataclass(frozen=True)
class Write:
    """The result that one tool call would have on a memory's files."""

    #: The whole text of each file by its path, or None for a file that is deleted.
    texts: Mapping[str, str | None]
    #: Whether the host lets the hook replace the text being written.
    can_be_altered: bool
    #: The host's ids for the session and for this tool call, where it gives them.
    session: str = ""
    call: str = ""
    #: True where the host generates this memory, and the writer is some other agent than the one that does.
    is_intrusion: bool = False


@dataclass(frozen=True)
class WriteVerdict:
    """The decision on a write. With no findings, the write proceeds silently."""

    findings: tuple[Finding, ...] = ()
    #: The text to write instead, which also keeps the log's old entries. If None, any finding blocks the
    #: write.
    both_texts: str | None = None


def judge_write(workspace: Workspace, write: Write) -> WriteVerdict:
    """Refuse a damaging write, or keep a log's old and new text. A write that is repeated is allowed."""
    for path, text in write.texts.items():
        if text and len(text) > MOST_WRITTEN_CHARS:
            size = f"{len(text):,} characters, but the limit for one write is {MOST_WRITTEN_CHARS:,}"
            return WriteVerdict((Finding("unreadable", Severity.ERROR, path, size, ""),))
    now = workspace.on_disk()
    after = now.with_files(
        (path, None if text is None else file_of(text.encode(errors="replace")))
        for path, text in write.texts.items()
    )
    change = between(now, after)
    found = [
        finding
        for finding in new_findings(change, _RULES, quick=True)
        if write.is_intrusion or is_worth_telling(finding)
    ]
    verdicts = [
        _judge_file(workspace, write, change, own)
        for path, own in by_path(found).items()
        if path in write.texts
    ]
    if len(verdicts) == 1:
        return verdicts[0]
    return WriteVerdict(tuple(finding for verdict in verdicts for finding in verdict.findings))


def _judge_file(
    workspace: Workspace, write: Write, change: Transition, found: Sequence[Finding]
) -> WriteVerdict:
    """Return the verdict on the one file that these findings are about."""
    path, store, now = found[0].path, store_of(workspace), change.baselines[0].memory
    lost = tuple(finding for finding in found if finding.rule == "lost-content")
    loss = next((loss for loss in losses_in(change) if loss.note.path == path), None) if lost else None
    old, new = (memory.documents.get(path) for memory in (now, change.memory))
    objection = replace(objection_to(f"{Guard.AGENT} {write.session}", path, old, new, loss), call=write.call)
    can_keep_both = loss is not None and write.can_be_altered and is_repairable(loss)
    repeated = _same_write_before(workspace, objection)
    if len(lost) < len(found) and not repeated:  # a secret
        objections.remember(store, objection)
        return WriteVerdict(tuple(found))
    earlier = (loss and removed_before(store, objection.actor, loss)) or (None if can_keep_both else repeated)
    objections.remember(store, replace(objection, is_overruled=earlier is not None))
    if earlier:
        if loss and not (write.call and write.call == earlier.call):
            objections.accept(workspace, [loss])
        return WriteVerdict()
    if loss is None or not can_keep_both:
        return WriteVerdict(tuple(found))
    draft = Draft(change.memory)
    keep_both(draft, [loss])
    require_declared(draft.plan("Keep both texts"))
    return WriteVerdict(lost, readable(draft.note(path).text))


def _same_write_before(workspace: Workspace, objection: Objection) -> Objection | None:
    """Return the earlier objection to this exact write, if any."""
    store = store_of(workspace)
    with last_look(workspace, Guard.AGENT) as last:
        if objection.after in last.refused:
            rest = [digest for digest in last.refused if digest != objection.after]
            records.write(store, replace(last, refused=rest), Guard.AGENT)
            return replace(objection, call="")
    return next(filter(objection.is_same_write, objections.standing(store)), None)
