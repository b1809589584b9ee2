"""Plan `recover --lost` and `--accept`: bring back everything that is still missing, or let it go."""

import posixpath
from collections.abc import Collection
from dataclasses import replace

from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.loss import Damage, Loss
from memory_guardian.edits import vault
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.host_format import conform
from memory_guardian.edits.listing import name_in_main
from memory_guardian.edits.merge import text_of, with_marks
from memory_guardian.edits.merge_back import lines_to_restore, merge_back
from memory_guardian.edits.plan import Plan
from memory_guardian.edits.relink import link_to, rebased
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.recovery.events import RECENT_DAYS, Event
from memory_guardian.recovery.scan import Scan
from memory_guardian.store.snapshots import former_credentials
from memory_guardian.text import entries, wording
from memory_guardian.workspace.workspace import Workspace

_NOTHING_MISSING = (
    "No loss is outstanding. Small edits and allowed losses do not count: `search --lost` finds those."
)


def plan_lost(workspace: Workspace, now: Memory, found: Scan) -> Plan:
    """Merge the missing text into today's notes. All that was written since stays."""
    draft, missing = Draft(now), _missing(found)
    set_beside: dict[str, set[str]] = {}
    for event, loss in missing:  # newest first, so that older text ends up above newer
        current = draft.note(event.current_path)
        if current.plain_set.issuperset(loss.note.plain_of(loss.gone)):
            continue
        trial = draft.copy()
        _merge_in(trial, event, loss, found.given_up)
        is_link = (workspace.root / current.path).is_symlink()
        if reason := _why_not_in_place(event, current, trial, is_link=is_link):
            beside = _put_beside(draft, event, loss.note, lines_to_restore(loss, current, found.given_up))
            draft.remarks.append(
                f"What {current.path} lost on {event.date} goes to {beside}, since {reason}."
            )
            if not is_link:
                _point_to(draft, current.path, beside)
            set_beside.setdefault(event.path, set()).update(loss.note.plain_of(loss.gone))
        else:
            draft.adopt(trial)
        if any(secret.value not in draft.note(event.current_path).text for secret in loss.note.secrets):
            draft.remarks.append(f"{event.current_path} once held a credential. It does not come back.")
    former = former_credentials(workspace) if found.stranded else {}
    for name in found.stranded:
        vault.save(draft, name, former[name], "from a snapshot")
    if not missing and not found.stranded:
        draft.remarks.append(_NOTHING_MISSING)
    conform(draft)
    plan = draft.plan("Bring back lost text")
    # Where the damage is already staged, the repair must be too, or the next commit would still carry it.
    repo = workspace.repo
    staged = {difference.path for difference in repo.staged_differences} if repo else set()
    stage = {change.path: change.after for change in plan.changes if change.path in staged}
    return replace(plan, stage=stage, accepts=set_beside)


def plan_accept(found: Scan) -> Plan:
    """A plan that changes no note, and records that the missing text was meant to go."""
    accepts: dict[str, set[str]] = {}
    remarks = []
    for event, loss in _missing(found):
        accepts.setdefault(event.path, set()).update(loss.note.plain_of(loss.gone))
        lines = wording.count(len(loss.gone), "line")
        remarks.append(f"  {event.path}: {lines}, lost on {event.date}: {wording.listed(event.topics, 3)}")
    closing = "No note changes. They will no longer be listed, and `search --lost` still finds them."
    return Plan(
        "Accept these losses", accepts=accepts, remarks=(*remarks, closing if accepts else _NOTHING_MISSING)
    )


def _missing(found: Scan) -> list[tuple[Event, Loss]]:
    return [(event, event.missing) for event in found.events if event.missing and event.missing.gone]


def _merge_in(draft: Draft, event: Event, loss: Loss, given_up: Collection[str]) -> None:
    """In a long-term note the text is marked with its date, unless the note simply is what it
    was days ago.
    """
    current = merge_back(draft, event.current_path, loss, given_up)
    is_whole_again = not current.structure.blocks and not _is_old(event, draft)
    has_room_for_marks = not draft.start.layout.is_list_of_entries(current.path)
    if draft.note(current.path).is_long_term and has_room_for_marks and not is_whole_again:
        draft.write(current.path, with_marks(draft.note(current.path), current, event.date))


def _is_old(event: Event, draft: Draft) -> bool:
    return (draft.start.today - event.date).days > RECENT_DAYS


def _why_not_in_place(event: Event, current: Note, trial: Draft, *, is_link: bool) -> str:
    """Old text must not pass for current rules, nor push those out of what the host loads."""
    is_read_as_current = current.is_long_term or current.role is Role.INSTRUCTIONS
    if is_link:
        return "it is a link, which Guardian never writes through"
    if not is_read_as_current or not current.structure.blocks or event.how is Damage.STUBBED:
        return ""
    if any(load.cut for load in loads(trial.memory) if load.path == current.path):
        return "it would pass the host's cap"
    return "it went long ago" if _is_old(event, trial) else ""


def _put_beside(draft: Draft, event: Event, old: Note, wanted: set[int]) -> str:
    path, layout = event.current_path, draft.start.layout
    folder = layout.folder_for_parts(path)
    beside = posixpath.join(folder, f"{draft.note(path).stem.lower()}-restored.md")
    numbers = sorted(number for number in wanted if number > old.frontmatter_lines)
    lines = rebased(text_of(old, numbers), old.path, beside, draft.start.tree.exists)
    source = f"[{old.name}]({link_to(path, beside)})"
    opening = [
        f"# Removed from {old.name} on {event.date}",
        "",
        f"Where {source} says otherwise now, that holds.",
        "",
    ]
    draft.ignore_like(path, beside)
    draft.append(beside, [*opening, *lines], "lost text back", gap=True)
    return beside


def _point_to(draft: Draft, path: str, beside: str) -> None:
    layout = draft.start.layout
    pointer = f"[Earlier text of this note]({link_to(beside, path)}) — restored; it may be out of date"
    if layout.is_list_of_entries(path):
        draft.append(path, [] if pointer in draft.note(path).lines else [entries.MARK, pointer])
    elif path == layout.main:
        name_in_main(draft, beside, pointer)
    elif pointer not in draft.note(path).lines:
        draft.append(path, [pointer], "names the restored text", gap=True)
