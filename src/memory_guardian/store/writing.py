"""The only write path: lock, verify that nothing changed, take a snapshot, then write, with removals last."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from memory_guardian.edits.inverse import inverse, is_append, is_same
from memory_guardian.edits.plan import Change, Plan, without_plain_moves
from memory_guardian.errors import GitError, GuardianError
from memory_guardian.git import staging
from memory_guardian.git.staging import Staged
from memory_guardian.memory.tree import File
from memory_guardian.memory.waiver import Waiver
from memory_guardian.store import files, journal
from memory_guardian.store.journal import Actor, Operation, State
from memory_guardian.store.preconditions import require_ignored, require_safe
from memory_guardian.store.snapshots import SnapshotKind, Store, current_files, store_of
from memory_guardian.text.paths import folders_above
from memory_guardian.workspace import atomic, disk
from memory_guardian.workspace.workspace import Workspace

#: Disk space to reserve: the overhead per file, and an allowance for the journal and git's index.
_BLOCK, _RECORDS = 4096, 128 * 1024


def apply(
    workspace: Workspace,
    plan: Plan,
    waiver: Waiver,
    confirmed: int,
    actor: Actor,
    *,
    undoes: Operation | None = None,
    index: Mapping[str, Staged | None] | None = None,
) -> Operation:
    """Carry out a confirmed plan. An undo passes the operation it reverses and `index` entries to restore."""
    store = store_of(workspace)
    with store.locked():
        require_safe(workspace, plan)
        for change in plan.changes:
            if not is_same(disk.read_exact(workspace.root / change.path), change.before):
                raise atomic.ChangedError(change.path)
        operation, entries = _begin(store, plan, waiver, undoes, index or {})
        operation = journal.record(store, replace(operation, confirmed=confirmed, actor=actor))
        done: list[Change] = []
        try:
            with _room_to_go_back(store, plan):
                _write(store, operation.number, plan.changes, plan.private, done)
                if workspace.repo:
                    staging.write_index(workspace.repo, entries)
        except BaseException as error:
            hint = "Nothing was changed. Fix that, then retry."
            if not _roll_back(store, operation, plan, done):
                hint = f"Some files were changed. Fix that, then retry, or run `{workspace.command('undo')}`."
            if isinstance(error, OSError):
                cause = f"Writing {error.filename2 or error.filename or 'a note'} failed: {error.strerror}."
                raise GuardianError(cause, hint) from None
            if isinstance(error, GitError):
                raise GuardianError(error.cause, hint) from None
            raise
        if undoes:
            journal.record(store, replace(undoes, state=State.UNDONE))
            _remove_empty(workspace.root, undoes.new_folders)
        return journal.record(store, replace(operation, state=State.DONE, finished=True))


def settle(workspace: Workspace) -> None:
    """Mark an interrupted operation as done if all its writes were made."""
    store = store_of(workspace)
    if operation := journal.unfinished(store):
        with store.locked():
            after = store.files(operation.after)
            if all(
                is_same(disk.read_exact(workspace.root / path), after.get(path)) for path in operation.paths
            ):
                journal.record(store, replace(operation, state=State.DONE, finished=True))


def _begin(
    store: Store, plan: Plan, waiver: Waiver, undoes: Operation | None, index: Mapping[str, Staged | None]
) -> tuple[Operation, dict[str, Staged | None]]:
    """Snapshot the states before and after the plan, and return the operation and the entries to stage.

    None of the user's files is touched yet.
    """
    workspace, repo = store.workspace, store.workspace.repo
    on_disk, staged = current_files(workspace)
    before = store.save(
        SnapshotKind.BEFORE, plan.summary, _with(on_disk, {c.path: c.before for c in plan.changes}), staged
    )
    after = store.save(SnapshotKind.AFTER, plan.summary, _with(on_disk, dict(plan.results)), {})
    paths = [change.path for change in plan.changes]
    entries, staged_before, blobs_before = dict(index), {}, {}
    if repo:
        now = staging.read_index(repo, workspace.layout.scope)
        entries |= staging.entries_for(repo, plan.stage, now)
        staged_before = {path: now.get(path) for path in entries}
        blobs_before = {path: now[path].blob if path in now else "" for path in paths}
        if undoes:  # git may have collected a blob that only the old index held
            saved = store.files(undoes.before, "staged")
            for path in saved.keys() & entries.keys():
                staging.entry_for(repo, path, saved[path], filters=False)
        if waiver:
            journal.waiver_flag(store).touch()
    head = repo.entries(repo.head, workspace.layout.scope) if repo and repo.head else {}
    new_folders = {f for path in paths for f in folders_above(path) if not (workspace.root / f).exists()}
    trash = {
        str(i): (c.path, len(c.before.data))
        for i, c in enumerate(plan.changes)
        if c.before and not is_append(c)
    }
    operation = Operation(
        number=before.number,
        summary=plan.summary,
        state=State.STARTED,
        before=before.id,
        after=after.id,
        paths=paths,
        new_folders=sorted(new_folders),
        staged_before=staged_before,
        trash=trash,
        waiver=waiver,
        pending={
            path: head[path].blob for path in [r.path for r in waiver.removals] or paths if path in head
        },
        undoes=undoes.number if undoes else None,
        blobs_before=blobs_before,
        head=(repo and repo.head) or "",
    )
    return operation, entries


def _write(
    store: Store, number: int, changes: Sequence[Change], private: Sequence[str], done: list[Change]
) -> None:
    """Make the changes, and add each to `done` once it is made."""
    root = store.workspace.root
    with_new_bytes = {change.path for change in without_plain_moves(changes)}
    numbered = [(index, change) for index, change in enumerate(changes) if change.path in with_new_bytes]
    by_path = {change.path: change for change in changes}
    with _scratch(store, number) as scratch:
        # Write every new file to disk in full before touching any old one.
        for index, change in numbered:
            if change.after and not is_append(change):
                atomic.prepare(scratch / f"{index}.new", change.after)
        for index, change in _in_safe_order(numbered):
            if change.path in private and change.after:
                require_ignored(store.workspace, change.path)
            with files.naming(root / change.path):
                _write_one(root / change.path, change, scratch / f"{index}.new", scratch / str(index))
            done.append(change)
    for change in changes:
        if change.moved_from and change.path not in with_new_bytes:
            with files.naming(root / change.moved_from):
                files.move(root / change.moved_from, root / change.path)
            done += [change, by_path[change.moved_from]]
    for folder in {(root / change.path).parent for change in changes}:
        atomic.sync_folder(folder)
    emptied = {
        folder for change in changes if change.moved_from for folder in folders_above(change.moved_from)
    }
    _remove_empty(root, emptied - {*store.workspace.layout.places, store.workspace.layout.sessions})


def _in_safe_order(numbered: Sequence[tuple[int, Change]]) -> list[tuple[int, Change]]:
    """Sort additions first and removals last, so that text being moved always exists in some file."""

    def risk(change: Change) -> int:
        return 2 if change.after is None else 0 if change.before is None or is_append(change) else 1

    return sorted(numbered, key=lambda pair: risk(pair[1]))


def _write_one(path: Path, change: Change, prepared: Path, aside: Path) -> None:
    if change.before and change.after is None:
        files.remove(path, change.before, aside)
    elif change.before and change.after and is_append(change):
        files.append(path, change.after.data[len(change.before.data) :])
    elif change.before:
        files.replace(prepared, path, change.before, aside)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic.create(prepared, path)


@contextmanager
def _room_to_go_back(store: Store, plan: Plan) -> Iterator[None]:
    """Reserve disk space while writing, so that a rollback still works if the disk fills up."""
    replaced = (change.before for change in without_plain_moves(plan.changes) if change.before)
    ballast = store.path / "ballast"
    try:
        ballast.write_bytes(os.urandom(sum(file.size + _BLOCK for file in replaced) + _RECORDS))
        yield
    finally:
        ballast.unlink(missing_ok=True)


@contextmanager
def _scratch(store: Store, number: int) -> Iterator[Path]:
    """Provide a temporary folder on memory's file system, for new and replaced files.

    The replaced files end up in the trash.
    """
    trash = journal.trash_of(store, number)
    shutil.rmtree(trash, ignore_errors=True)
    trash.mkdir(parents=True)
    root, layout = store.workspace.root, store.workspace.layout
    root.mkdir(parents=True, exist_ok=True)
    beside = root / layout.folder if (root / layout.folder).is_dir() else root
    scratch = trash
    if trash.stat().st_dev != beside.stat().st_dev:
        scratch = beside / ".guardian-tmp" / str(number)
        scratch.mkdir(0o700, parents=True, exist_ok=True)
        (scratch / ".gitignore").write_text("*\n")
    try:
        yield scratch
    finally:
        for draft in scratch.glob("*.new"):
            draft.unlink()
        if scratch != trash:
            shutil.copytree(scratch, trash, symlinks=True, dirs_exist_ok=True)
            shutil.rmtree(scratch)
            _remove_empty(beside, [".guardian-tmp"])


def _roll_back(store: Store, operation: Operation, plan: Plan, done: list[Change]) -> bool:
    """Revert the writes made so far, and return whether that worked.

    If it did not, the operation stays unfinished and the next run reports it.
    """
    root, repo = store.workspace.root, store.workspace.repo
    if repo and len(done) == len(operation.paths):  # all files were written, so git's index may be too
        with suppress(GuardianError):
            staging.write_index(repo, operation.staged_before)
    with suppress(OSError, GuardianError):
        # Ctrl-C can arrive after a write but before it is added to `done`.
        noted = {change.path for change in done}
        rest = (change for change in plan.changes if change.path not in noted)
        done += [change for change in rest if is_same(disk.read_exact(root / change.path), change.after)]
        reverse = [inverse(change, disk.read_exact(root / change.path)) for change in reversed(done)]
        _write(store, operation.number + 1, [change for change in reverse if change], (), [])
        _remove_empty(root, operation.new_folders)
        journal.record(store, replace(operation, state=State.UNDONE))
        return True
    return not done


def _with(on_disk: Mapping[str, File], changed: Mapping[str, File | None]) -> dict[str, File]:
    return {path: file for path, file in {**on_disk, **changed}.items() if file}


def _remove_empty(root: Path, folders: Iterable[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            (root / folder).rmdir()
