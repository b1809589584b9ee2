"""The checks that must pass before anything is written."""

import os

from memory_guardian import INSIDE_A_REVIEWER, shell
from memory_guardian.edits.plan import Plan, require_declared
from memory_guardian.errors import GuardianError, UnreadableError
from memory_guardian.git import staging
from memory_guardian.git.spelling import as_on_disk
from memory_guardian.memory.note import Note
from memory_guardian.text.paths import folders_above
from memory_guardian.workspace.workspace import Workspace


def require_safe(workspace: Workspace, plan: Plan) -> None:
    """Raise if the plan could not be written or could not be undone. Call it before asking to confirm."""
    if os.environ.get(INSIDE_A_REVIEWER):
        raise GuardianError("Guardian writes nothing from inside a reviewer.", "Only answer the brief.")
    if workspace.repo:
        if not _only_resolves_conflicts(plan):
            workspace.repo.require_no_git_operation()
        workspace.trees.out_of_sight.require_in_sight(
            (change.path for change in plan.changes), workspace.repo
        )
    for folder in {folder for change in plan.changes for folder in folders_above(change.path)}:
        _require_plain_folder(workspace, folder)
    for change in plan.changes:
        _require_plain_file(workspace, change.path, may_be_link=bool(change.before and change.before.is_link))
        if change.before is None:
            _require_distinct_name(workspace, change.path)
        for file in filter(None, (change.before, change.after)):
            try:
                _ = file.data
            except UnreadableError as error:
                raise GuardianError(
                    f"{change.path} {error.cause}.", "Nothing was written. Name other paths."
                ) from None
    require_declared(plan)


def _only_resolves_conflicts(plan: Plan) -> bool:
    """Whether the plan only takes conflict markers out, or puts them back. That is safe during a merge."""
    is_edit = bool(plan.changes) and not plan.stage and not plan.is_exact
    return is_edit and all(
        change.before
        and change.after
        and any(Note("", file).conflicts for file in (change.before, change.after))
        for change in plan.changes
    )


def obstacle(workspace: Workspace, path: str) -> str:
    """Return why a note cannot be written at this path, or the empty string."""
    try:
        if workspace.repo:
            workspace.trees.out_of_sight.require_in_sight([path], workspace.repo)
        for folder in folders_above(path):
            _require_plain_folder(workspace, folder)
        _require_plain_file(workspace, path, may_be_link=False)
    except GuardianError as error:
        return error.cause
    return ""


def _require_plain_file(workspace: Workspace, path: str, *, may_be_link: bool) -> None:
    full = workspace.root / path
    if path.startswith("/") or {"..", ".git"} & set(path.lower().split("/")):
        raise GuardianError(f"{path} lies outside the workspace.", "Nothing was written.")
    if full.is_symlink() and not may_be_link:
        hint = f"Run Guardian in the folder that holds {os.path.realpath(full)}."
        raise GuardianError(f"{path} is a symbolic link, and Guardian never writes through one.", hint)
    if not full.is_symlink() and full.exists() and not full.is_file():
        raise GuardianError(
            f"{full} is a folder or a device where a file belongs.", "Move it away, then retry."
        )


def _require_distinct_name(workspace: Workspace, path: str) -> None:
    """Windows and macOS take names that differ only in letter case for one file."""
    full = workspace.root / path
    if full.exists() and (listed := as_on_disk(full)).name != full.name:
        raise GuardianError(
            f"{path} cannot be made, because this disk takes it for {listed}.",
            f"If they are one note, rename that file to {full.name}. If not, give it another name.",
        )


def _require_plain_folder(workspace: Workspace, folder: str) -> None:
    path = workspace.root / folder
    if path.is_symlink():
        hint = f"Run Guardian in the real folder, {os.path.realpath(path)}."
        raise GuardianError(f"{folder} is a symbolic link, and Guardian never writes through one.", hint)
    is_hosts_scratch_repository = workspace.layout.is_hosts_own and folder == workspace.layout.folder
    if os.path.lexists(path / ".git") and not is_hosts_scratch_repository:
        raise GuardianError(
            f"{folder} is a nested repository or a submodule.",
            f"Run Guardian inside it: guardian -C {shell.quote(str(path))}",
        )
    if path.exists() and not path.is_dir():
        raise GuardianError(f"{folder} is a file where a folder belongs.", "Move it away, then retry.")


def require_ignored(workspace: Workspace, path: str) -> None:
    """Add the file to git's excludes, and raise if git still does not ignore it, as it holds credentials."""
    if workspace.repo:
        staging.exclude(workspace.repo, path)
        if not workspace.repo.ignored_among([path]):
            hint = f"Run `git rm --cached {shell.quote(path)}`, and remove any ! rule for it from .gitignore."
            raise GuardianError(f"Git does not ignore {path}, so no credential was written to it.", hint)
