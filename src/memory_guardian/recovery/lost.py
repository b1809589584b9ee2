"""Plan `recover --lost`, which restores all missing text, and `--accept`, which accepts its loss."""

from memory_guardian.analysis.loss import Loss
from memory_guardian.edits import vault
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.put_back import put_back
from memory_guardian.memory.memory import Memory
from memory_guardian.recovery.events import Event
from memory_guardian.recovery.scan import Scan
from memory_guardian.store.snapshots import former_credentials
from memory_guardian.text import wording
from memory_guardian.workspace.workspace import Workspace

_NOTHING_MISSING = (
    "No loss is outstanding. Small edits and allowed losses do not count: `search --lost` finds those."
)


def draft_lost(workspace: Workspace, now: Memory, found: Scan) -> Draft:
    """Return a draft that merges the missing text into today's notes, and keeps everything written since."""
    missing = _missing(found)
    links = {event.current_path for event, _ in missing if (workspace.root / event.current_path).is_symlink()}
    draft = Draft(now, held=links)
    for event, loss in missing:  # newest first, so that older text ends up above newer
        if not draft.note(event.current_path).plain_set.issuperset(loss.removal.lines):
            put_back(draft, event.current_path, loss, event.date, found.given_up)
    former = former_credentials(workspace) if found.stranded else {}
    for name in found.stranded:
        vault.save(draft, name, former[name], "from a snapshot")
    if not missing and not found.stranded:
        draft.remarks.append(_NOTHING_MISSING)
    return draft


def draft_accept(now: Memory, found: Scan) -> Draft:
    """Return a draft that changes no note, and records the missing text as removed on purpose."""
    draft = Draft(now)
    for event, loss in _missing(found):
        draft.accepts.append(loss.removal)
        lines = wording.count(len(loss.gone), "line")
        draft.remarks.append(
            f"  {event.path}: {lines}, lost on {event.date}: {wording.listed(event.topics, 3)}"
        )
    closing = "No note changes. These losses will no longer be listed, but `search --lost` still finds them."
    draft.remarks.append(closing if draft.accepts else _NOTHING_MISSING)
    return draft


def _missing(found: Scan) -> list[tuple[Event, Loss]]:
    return [(event, event.missing) for event in found.events if event.missing and event.missing.gone]
