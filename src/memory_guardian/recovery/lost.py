"""Plan `recover --lost`: merge everything that is still missing back into the notes that it came from."""

from collections import Counter
from collections.abc import Collection

from memory_guardian.model import wording
from memory_guardian.model.loading import loads
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note
from memory_guardian.model.plan import Change, Plan
from memory_guardian.model.tree import file_of
from memory_guardian.recovery.merge import merged
from memory_guardian.recovery.scan import Scan
from memory_guardian.storage.workspace import Workspace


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
    changes = [
        Change(path, now.tree.files.get(path), note.file, f"{wording.count(lines[path], 'lost line')} back")
        for path, note in sorted(notes.items())
    ]
    # Where the damage is already staged, the repair must be too, or the next commit would still carry it.
    repo = workspace.repo
    staged = {difference.path for difference in repo.staged_differences} if repo else set()
    stage = {change.path: change.after for change in changes if change.path in staged}
    return Plan("Bring back lost text", tuple(changes), stage, remarks=tuple(dict.fromkeys(remarks)))


def _is_cut(memory: Memory) -> bool:
    return any(load.cut for load in loads(memory))
