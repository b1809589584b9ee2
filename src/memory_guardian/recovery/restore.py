"""Plan `recover --to`: make memory, or some of it, exactly what it was in a commit or a snapshot."""

import stat
from collections.abc import Mapping, Sequence
from dataclasses import replace

from memory_guardian.model import wording
from memory_guardian.model.errors import GuardianError, UnreadableError
from memory_guardian.model.globs import is_within
from memory_guardian.model.memory import Memory
from memory_guardian.model.plan import Change, Plan, combined
from memory_guardian.model.tree import File, file_of, same_bytes
from memory_guardian.recovery.reindex import plan_reindex
from memory_guardian.storage import staging
from memory_guardian.storage.repo import Entry
from memory_guardian.storage.snapshots import store_of
from memory_guardian.storage.workspace import Workspace


def plan_restore(workspace: Workspace, now: Memory, rev: str, paths: Sequence[str], *, reindex: bool) -> Plan:
    layout, repo = workspace.layout, workspace.repo

    def is_chosen(path: str) -> bool:
        return layout.holds(path) and (not paths or any(is_within(path, chosen) for chosen in paths))

    name, files, is_commit = _target(workspace, rev)
    target = {path: file for path, file in files.items() if is_chosen(path)}
    for path in paths or [""]:
        if not any(is_within(held, path) for held in target):
            raise GuardianError(
                f"{name} has no {path or 'memory'}.", "`guardian recover` names the last good state."
            )
    on_disk = {
        path: file
        for path, file in workspace.on_disk(follow_links=False).tree.files.items()
        if is_chosen(path)
    }
    if layout.credentials_file in on_disk:  # it only ever grows, so today's holds all that an older one did
        target.pop(layout.credentials_file, None)
    index = (
        {path: entry for path, entry in staging.read_index(repo, workspace.scope).items() if is_chosen(path)}
        if repo
        else {}
    )
    wanted = _as_checked_out(workspace, target, on_disk) if is_commit else target

    changes = [
        Change(path, on_disk.get(path), file)
        for path, file in sorted(wanted.items())
        if not same_bytes(on_disk.get(path), file) or on_disk[path].mode != file.mode
    ]
    added_since = sorted(index.keys() - target.keys() - {layout.credentials_file})
    changes += [Change(path, on_disk[path], None, "added since") for path in added_since if path in on_disk]

    ignored = repo.ignored_among(target) if repo else set()
    in_head = repo.entries(repo.head, workspace.scope) if repo and repo.head else {}
    tracked = {
        path for path in target if path not in ignored and (is_commit or path in index or path in in_head)
    }
    stage: dict[str, File | None] = dict.fromkeys(added_since)
    for path in sorted(tracked):
        entry = index.get(path)
        if not entry or not same_bytes(
            target[path], workspace.file_in_git(path, Entry(entry.mode, entry.blob))
        ):
            stage[path] = target[path]

    staying = sorted(on_disk.keys() - target.keys() - index.keys())
    remarks = (
        [f"Untracked or ignored, and left as they are: {wording.listed(staying, 20)}"] if staying else []
    )
    if reindex and layout.index and (not paths or layout.index in now.notes):
        restored = now.with_files((change.path, change.after) for change in changes)
        # The staged index must not point to a note that no commit will hold.
        unlisted = {path for path in staying if path not in now.tree.ignored()} if repo else set()
        mended = plan_reindex(workspace, restored, leave_out=unlisted)
        changes = list(combined(changes, mended.changes))
        remarks += mended.remarks
        if repo and layout.index not in repo.ignored_among([layout.index]):
            stage |= {change.path: change.after for change in mended.changes}
    changes = [
        c
        for c in changes
        if not (c.before and c.after and c.before.mode == c.after.mode and same_bytes(c.before, c.after))
    ]
    return Plan(
        f"Restore {wording.listed(paths) or 'memory'} to {name}",
        tuple(changes),
        stage,
        private=(layout.credentials_file,),
        is_exact=True,
        is_from_history=is_commit,
        remarks=tuple(remarks),
    )


def _target(workspace: Workspace, rev: str) -> tuple[str, Mapping[str, File], bool]:
    store, repo = store_of(workspace), workspace.repo
    if snapshot := store.find(rev):
        return f"snapshot {snapshot.short}", store.files(snapshot.id), False
    if repo is None:
        raise GuardianError(
            f"'{rev}' is not a snapshot, and this memory is not in git.",
            "`guardian snapshot list` shows them.",
        )
    commit = repo.require_commit(rev)
    return f"commit {commit[:12]}", workspace.at_commit(commit).tree.files, True


def _as_checked_out(
    workspace: Workspace, target: Mapping[str, File], on_disk: Mapping[str, File]
) -> dict[str, File]:
    """Git knows only the executable bit, so a file that is there keeps the rest of its mode."""
    differing = {p: Entry(f.mode, f.blob) for p, f in target.items() if not same_bytes(on_disk.get(p), f)}
    try:
        data = workspace.require_repo("--to").checked_out(differing)
    except UnreadableError as error:
        raise GuardianError(
            f"A file of that commit {error.cause}.", "Run `git fetch`, or name the paths to restore."
        ) from None
    found = {}
    for path, file in target.items():
        here, mode = on_disk.get(path), file.mode
        if here and not here.is_link and not file.is_link:
            mode = here.mode
        elif file.is_link:
            mode = here.mode if here and here.is_link else stat.S_IFLNK | 0o777
        found[path] = file_of(data[path], mode) if path in data else replace(on_disk[path], mode=mode)
    return found
