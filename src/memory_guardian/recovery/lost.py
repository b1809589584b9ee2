"""Plan `recover --lost`: merge everything that is still missing back into the notes that it came from."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from memory_guardian.analysis.caps import loads
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.merge import merged
from memory_guardian.edits.plan import Plan, lines_of
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.recovery.scan import Scan
from memory_guardian.text import wording
from memory_guardian.workspace.workspace import Workspace


def plan_lost(workspace: Workspace, now: Memory, found: Scan, named: Collection[str]) -> Plan:
    notes: dict[str, Note] = {}
    lines: Counter[str] = Counter()
    restored: set[str] = set()
    remarks = []
    for event in found.events:  # newest first, so that older text ends up above newer
        loss, path = event.missing, event.current_path
        missing = (
            [number for number in loss.lines if loss.note.plain_lines[number - 1] not in restored]
            if loss
            else []
        )
        if loss is None or not missing:
            continue
        data = merged(loss.note, missing, notes.get(path) or now.notes.get(path), found.given_up)
        mode = (now.tree.files.get(path) or loss.note.file).mode
        notes[path] = now.note_of(path, file_of(data, mode))
        restored |= notes[path].plain_set
        lines[path] += len(missing)
        if any(secret.value not in notes[path].text for secret in loss.note.secrets):
            remarks.append(f"{path} once held a credential. It does not come back.")
    index = now.layout.index
    if (
        index in notes
        and index not in named
        and _is_cut(now.with_files([(index, notes[index].file)]))
        and not _is_cut(now)
    ):
        del notes[index]  # it was most likely shortened on purpose, to fit
        remarks.append(
            f"{index} is left as it is: its {lines[index]:,} lost lines would pass the host's cap. "
            f"To bring them back anyway, add its name to this command."
        )
    if not lines:
        remarks.append(
            "No loss is outstanding. Small edits and allowed losses do not count: --to REV restores those."
        )
    draft = Draft(now)
    draft.remarks += remarks
    for path, note in sorted(notes.items()):
        current = now.notes.get(path)
        if current and not current.text.strip():  # blank, or junk that cannot be read
            draft.give_up(lines_of(current.file))
        draft.put(path, note.file, f"{wording.count(lines[path], 'lost line')} back")
    plan = draft.plan("Bring back lost text")
    # Where the damage is already staged, the repair must be too, or the next commit would still carry it.
    repo = workspace.repo
    staged = {difference.path for difference in repo.staged_differences} if repo else set()
    stage = {change.path: change.after for change in plan.changes if change.path in staged}
    return replace(plan, stage=stage)


def _is_cut(memory: Memory) -> bool:
    return any(load.cut for load in loads(memory))
