"""The one write path: lock, see that nothing changed, snapshot, then apply with removals last."""

import os
import posixpath
import shutil
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from memory_guardian.model.config import inner_path
from memory_guardian.model.errors import GuardianError, UnreadableError
from memory_guardian.model.plan import Change, Plan, Waiver
from memory_guardian.model.tree import File
from memory_guardian.storage import disk, files, journal, staging
from memory_guardian.storage.journal import Operation
from memory_guardian.storage.snapshots import Store, current_files, store_of
from memory_guardian.storage.staging import Staged
from memory_guardian.storage.workspace import Workspace


def require_safe(workspace: Workspace, plan: Plan) -> None:
    """Refuse, before any question is asked, what could not be written or could not be undone."""
    if workspace.repo:
        workspace.repo.require_calm()
    for change in plan.changes:
        if inner_path(change.path.replace("\\", "_").replace("~", "_").replace(":", "_")) is None:
            raise GuardianError(f"{change.path} lies outside the workspace.", "Nothing was written.")
        for folder in _folders_above(change.path):
            _require_plain_folder(workspace.root, folder)
        current = disk.read_exact(workspace.root / change.path)
        if current and current.is_link and not (change.before and change.before.is_link):
            hint = f"Run Guardian in the folder that holds {os.path.realpath(workspace.root / change.path)}."
            raise GuardianError(
                f"{change.path} is a symbolic link, and Guardian never writes through one.", hint
            )
        try:
            _ = change.before and change.before.data, change.after and change.after.data
        except UnreadableError as error:
            raise GuardianError(
                f"{change.path} {error.cause}.", "Nothing was written. Name other paths."
            ) from None


def apply(
    workspace: Workspace,
    plan: Plan,
    waiver: Waiver,
    *,
    undoes: Operation | None = None,
    index: Mapping[str, Staged | None] | None = None,
) -> Operation:
    """Carry out a confirmed plan. An undo passes the operation it reverses and `index` entries to restore."""
    store = store_of(workspace)
    with store.locked():
        require_safe(workspace, plan)
        for change in plan.changes:
            if not _is_same(disk.read_exact(workspace.root / change.path), change.before):
                raise files.ChangedError(change.path)
        operation, entries = _begin(store, plan, waiver, undoes, index or {})
        done: list[Change] = []
        try:
            _write(store, operation.number, plan.changes, plan.private, done)
            if workspace.repo:
                staging.write_index(workspace.repo, entries)
        except BaseException as error:
            _roll_back(store, operation, done)
            if isinstance(error, OSError):
                cause = f"Writing {error.filename2 or error.filename or 'a note'} failed: {error.strerror}."
                raise GuardianError(cause, "Nothing was changed. Mend that, then run this again.") from None
            raise
        if undoes:
            journal.record(store, replace(undoes, state="undone"))
            _remove_empty(workspace.root, undoes.new_folders)
        return journal.record(store, replace(operation, state="done", finished=True))


def settle(workspace: Workspace) -> None:
    """Close the record of an operation that was killed after its last write."""
    store = store_of(workspace)
    if operation := journal.unfinished(store):
        with store.locked():
            after = store.files(operation.after)
            if all(
                _is_same(disk.read_exact(workspace.root / path), after.get(path)) for path in operation.paths
            ):
                journal.record(store, replace(operation, state="done", finished=True))


def _begin(
    store: Store, plan: Plan, waiver: Waiver, undoes: Operation | None, index: Mapping[str, Staged | None]
) -> tuple[Operation, dict[str, Staged | None]]:
    """Save both sides of the plan and say that it has started. Nothing of the user's is touched yet."""
    workspace, repo = store.workspace, store.workspace.repo
    on_disk, staged = current_files(workspace)
    before = store.save(
        "before", plan.summary, _with(on_disk, {c.path: c.before for c in plan.changes}), staged
    )
    after = store.save("after", plan.summary, _with(on_disk, dict(plan.results)), {})
    paths = [change.path for change in plan.changes]
    entries, staged_before, pending = dict(index), {}, {}
    if repo:
        now = staging.read_index(repo, workspace.scope)
        stored = repo.git.has_objects({file.blob for file in plan.stage.values() if file and file.blob})
        for path, file in plan.stage.items():
            flag = now[path].flag.replace("intent-to-add", "") if path in now else ""
            if file and file.blob in stored:
                entries[path] = Staged(
                    0o120000 if file.is_link else 0o100644 | 0o111 * bool(file.mode & 0o100), file.blob, flag
                )
            else:
                entries[path] = staging.entry_for(repo, path, file, flag) if file else None
        if undoes:  # git may have collected a blob that only the old index held
            saved = store.files(undoes.before, "staged")
            for path in saved.keys() & entries.keys():
                staging.entry_for(repo, path, saved[path], filters=False)
        staged_before = {path: now.get(path) for path in entries}
        head = repo.entries(repo.head, workspace.scope) if repo.head else {}
        pending = {path: head[path].blob for path in (*waiver.lines, *paths) if path in head}
        if waiver.lines:
            pending = {path: blob for path, blob in pending.items() if path in waiver.lines}
        if waiver:
            journal.waiver_flag(store).touch()
    new_folders = {f for path in paths for f in _folders_above(path) if not (workspace.root / f).exists()}
    trash = {
        str(i): (c.path, len(c.before.data))
        for i, c in enumerate(plan.changes)
        if c.before and not _is_append(c)
    }
    operation = Operation(
        before.number, plan.summary, "started", before.id, after.id, paths, sorted(new_folders),
        staged_before, trash, waiver, pending, undoes.number if undoes else None,
    )  # fmt: skip
    return journal.record(store, operation), entries


def _write(
    store: Store, number: int, changes: Sequence[Change], private: Sequence[str], done: list[Change]
) -> None:
    root = store.workspace.root
    with _scratch(store, number) as scratch:
        # Every new file is whole on the disk before the first old one is touched.
        for index, change in enumerate(changes):
            if change.after and not _is_append(change):
                files.prepare(scratch / f"{index}.new", change.after)
        for index, change in sorted(enumerate(changes), key=lambda pair: pair[1].after is None):
            path, draft, aside = root / change.path, scratch / f"{index}.new", scratch / str(index)
            if change.path in private and change.after:
                _require_ignored(store.workspace, change.path)
            if change.before and change.after is None:
                files.remove(path, change.before, aside)
            elif change.before and change.after and _is_append(change):
                files.append(path, change.after.data[len(change.before.data) :])
            elif change.before:
                files.replace(draft, path, change.before, aside)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                files.create(draft, path)
            done.append(change)


@contextmanager
def _scratch(store: Store, number: int) -> Iterator[Path]:
    """A folder on memory's own file system, for drafts and replaced files. The latter end up in the trash."""
    trash = journal.trash_of(store, number)
    shutil.rmtree(trash, ignore_errors=True)
    trash.mkdir(parents=True)
    root, layout = store.workspace.root, store.workspace.layout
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


def _roll_back(store: Store, operation: Operation, done: Sequence[Change]) -> None:
    """Put back what was written. If even that fails, the record stays open and the next run says so."""
    root = store.workspace.root
    with suppress(OSError, GuardianError):
        reverse = [reversal(change, disk.read_exact(root / change.path)) for change in reversed(done)]
        _write(store, operation.number + 1, [change for change in reverse if change], (), [])
        _remove_empty(root, operation.new_folders)
        journal.record(store, replace(operation, state="undone"))


def reversal(change: Change, current: File | None) -> Change | None:
    """The change that takes `change` back and keeps what was appended since. None if nothing is to do."""
    before, after = change.before, change.after
    if _is_same(current, before) and (not current or not before or current.mode == before.mode):
        return None
    if _is_same(current, after):
        return Change(change.path, current, before)
    if current and before and after and not current.is_link:
        if current.data.startswith(after.data) and after.data:
            since = current.data[len(after.data) :]
            gap = b"\n" if after.data.endswith(b"\n") and before.data[-1:] not in b"\n\0" else b""
            kept = File(lambda: before.data + gap + since, before.mode)
            return Change(change.path, current, kept, "keeps what was appended since")
        if (
            _is_append(change)
            and after.data.startswith(current.data)
            and current.data.startswith(before.data)
        ):
            return Change(change.path, current, before)  # an append that a kill cut short
    raise GuardianError(f"{change.path} was written to since, and undoing would drop that.")


def _is_same(one: File | None, other: File | None) -> bool:
    return one is other if one is None or other is None else one.data == other.data


def _is_append(change: Change) -> bool:
    before, after = change.before, change.after
    if before is None or after is None or before.mode != after.mode or not stat.S_ISREG(before.mode):
        return False
    return after.data.startswith(before.data)


def _with(on_disk: Mapping[str, File], changed: Mapping[str, File | None]) -> dict[str, File]:
    return {path: file for path, file in {**on_disk, **changed}.items() if file}


def _folders_above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


def _require_plain_folder(root: Path, folder: str) -> None:
    path = root / folder
    if path.is_symlink():
        hint = f"Run Guardian in the real folder, {os.path.realpath(path)}."
        raise GuardianError(f"{folder} is a symbolic link, and Guardian never writes through one.", hint)
    if os.path.lexists(path / ".git"):
        raise GuardianError(
            f"{folder} is a nested repository or a submodule.", f"Run Guardian inside it: guardian -C {path}"
        )
    if path.exists() and not path.is_dir():
        raise GuardianError(
            f"{folder} is a file where a folder belongs.", "Move it away, then run this again."
        )


def _require_ignored(workspace: Workspace, path: str) -> None:
    if workspace.repo:
        staging.exclude(workspace.repo, path)
        if not workspace.repo.ignored_among([path]):
            hint = f"Run `git rm --cached {path}`, and remove any ! rule for it from .gitignore."
            raise GuardianError(f"Git does not ignore {path}, so no credential was written to it.", hint)


def _remove_empty(root: Path, folders: Sequence[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            (root / folder).rmdir()
