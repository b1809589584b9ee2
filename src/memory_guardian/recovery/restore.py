"""Plan `recover --to`: make memory, or some of it, exactly what it was in a commit or a snapshot."""

import os
import stat
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from memory_guardian.changes.moments import state_named
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.index import reindex
from memory_guardian.edits.plan import Plan
from memory_guardian.errors import GuardianError, UnreadableError
from memory_guardian.git import staging
from memory_guardian.git.repo import Entry
from memory_guardian.git.staging import Staged
from memory_guardian.memory.tree import File, file_of, same_bytes
from memory_guardian.store.snapshots import store_of
from memory_guardian.text import wording
from memory_guardian.text.paths import is_within
from memory_guardian.workspace.workspace import Workspace

_Value = TypeVar("_Value")


def plan_restore(workspace: Workspace, rev: str, paths: Sequence[str], *, mend_index: bool) -> Plan:
    """Plan to restore these paths, or all of memory, to `rev`, and to stage the result.

    An instruction file is restored only if `paths` names it.
    """
    layout, repo = workspace.layout, workspace.repo

    def chosen(files: Mapping[str, _Value]) -> dict[str, _Value]:
        return {
            path: value
            for path, value in files.items()
            if path in paths
            or (layout.holds(path) and (not paths or any(is_within(path, named) for named in paths)))
        }

    name, files, is_commit = _target(workspace, state_named(workspace, rev))
    target = chosen(files)
    for path in paths or [""]:
        if not any(is_within(held, path) for held in target):
            hint = f"`{workspace.command('recover')}` names the last good state."
            raise GuardianError(f"{name} has no {path or 'memory'}.", hint)
    draft = Draft(workspace.on_disk(follow_links=False))
    on_disk = chosen(draft.start.tree.files)
    if layout.credentials_file in on_disk:  # it only grows, so today's has every older value
        target.pop(layout.credentials_file, None)
    index = chosen(staging.read_index(repo, workspace.layout.scope)) if repo else {}
    for files_by_path in (target, index, on_disk) if draft.start.forgotten else ():
        files_by_path.pop(layout.forgotten_file, None)
    restored = _as_checked_out(workspace, target, on_disk) if is_commit else dict(target)
    cleaned = {
        p: new for p, old in restored.items() if (new := draft.start.forgotten.out_of_file(p, old)) is not old
    }
    target, restored = ({p: f for p, f in (own | cleaned).items() if f} for own in (target, restored))
    if cleaned:
        draft.remarks.append(
            f"Text that `guardian forget` removed from {wording.count(len(cleaned), 'note')} is not restored."
        )
    spellings = spellings_on_disk(target, on_disk, lambda path: os.path.lexists(workspace.root / path))
    for wanted, file in sorted(restored.items()):
        path = spellings.get(wanted, wanted)
        if path in workspace.trees.out_of_sight.sparse:
            continue  # it is restored in git's index alone
        if not same_bytes(on_disk.get(path), file) or on_disk[path].mode != file.mode:
            draft.set_aside(path, file)
    added_since = sorted(index.keys() - target.keys() - {layout.credentials_file})
    for path in sorted({*added_since} - {*spellings.values()}):
        draft.set_aside(path, None, "added since")
    stage = dict.fromkeys(added_since) | _to_stage(workspace, target, index, is_commit)

    staying = sorted(on_disk.keys() - target.keys() - index.keys() - {*spellings.values()})
    if staying:
        draft.remarks.append(f"Untracked or ignored, and left as they are: {wording.listed(staying, 20)}")
    if mend_index and layout.index and (not paths or layout.index in draft.start.notes):
        as_it_was = draft.file(layout.index)
        # The staged index must not point to a note that no commit will hold.
        reindex(draft, leave_out=[path for path in staying if repo and not draft.is_ignored(path)])
        if repo and draft.file(layout.index) is not as_it_was and not repo.ignored_among([layout.index]):
            stage[layout.index] = draft.file(layout.index)
    plan = draft.plan(f"Restore {wording.listed(paths) or 'memory'} to {name}")
    return replace(plan, stage=stage, is_exact=True, is_from_history=is_commit)


def spellings_on_disk(
    wanted: Collection[str], on_disk: Collection[str], exists: Callable[[str], bool]
) -> dict[str, str]:
    """Map each wanted path to its spelling on disk, where the file system ignores case or Unicode form."""

    def folded(path: str) -> str:
        return unicodedata.normalize("NFC", path).casefold()

    others = {folded(path): path for path in on_disk if path not in wanted}
    return {
        path: others[folded(path)]
        for path in wanted
        if path not in on_disk and folded(path) in others and exists(path)
    }


def _to_stage(
    workspace: Workspace, target: Mapping[str, File], index: Mapping[str, Staged], is_commit: bool
) -> dict[str, File | None]:
    """Return the restored files that differ from git's index. From a snapshot, only tracked files count."""
    repo = workspace.repo
    if repo is None:
        return {}
    ignored = repo.ignored_among(target)
    in_head = repo.entries(repo.head, workspace.layout.scope) if repo.head else {}
    staged = {
        path: workspace.site.file_in_git(path, Entry(entry.mode, entry.blob)) for path, entry in index.items()
    }
    return {
        path: file
        for path, file in sorted(target.items())
        if path not in ignored and (is_commit or path in index or path in in_head)
        if not same_bytes(file, staged.get(path))
    }


def _target(workspace: Workspace, rev: str) -> tuple[str, Mapping[str, File], bool]:
    store, repo = store_of(workspace), workspace.repo
    if snapshot := store.find(rev):
        return f"snapshot {snapshot.short}", store.files(snapshot.id), False
    if repo is None:
        raise GuardianError(
            f"'{rev}' is not a snapshot, and this memory is not in git.",
            f"`{workspace.command('snapshot', 'list')}` shows them.",
        )
    commit = repo.require_commit(rev)
    return f"commit {commit[:12]}", workspace.at_commit(commit).tree.files, True


def _as_checked_out(
    workspace: Workspace, target: Mapping[str, File], on_disk: Mapping[str, File]
) -> dict[str, File]:
    """Return the files as a checkout would write them.

    A file that is already on disk keeps its permissions, since git records only the executable bit.
    """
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
