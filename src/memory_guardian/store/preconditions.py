"""What must hold before anything is written."""

import os
from pathlib import Path

from memory_guardian.edits.plan import Plan, require_declared
from memory_guardian.errors import GuardianError, UnreadableError
from memory_guardian.git import staging
from memory_guardian.text.paths import folders_above, inner_path
from memory_guardian.workspace import disk
from memory_guardian.workspace.workspace import Workspace


def require_safe(workspace: Workspace, plan: Plan) -> None:
    """Refuse, before any question is asked, what could not be written or could not be undone."""
    if workspace.repo:
        workspace.repo.require_no_git_operation()
    for change in plan.changes:
        if inner_path(change.path.replace("\\", "_").replace("~", "_").replace(":", "_")) is None:
            raise GuardianError(f"{change.path} lies outside the workspace.", "Nothing was written.")
        for folder in folders_above(change.path):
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
    require_declared(plan)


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


def require_ignored(workspace: Workspace, path: str) -> None:
    if workspace.repo:
        staging.exclude(workspace.repo, path)
        if not workspace.repo.ignored_among([path]):
            hint = f"Run `git rm --cached {path}`, and remove any ! rule for it from .gitignore."
            raise GuardianError(f"Git does not ignore {path}, so no credential was written to it.", hint)
