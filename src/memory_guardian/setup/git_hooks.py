"""Install and remove the git hooks, keeping and running any that were there."""

import os
import re
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import memory_guardian
from memory_guardian.model.errors import GuardianError
from memory_guardian.storage import files, folders
from memory_guardian.storage.repo import Repo

HOOKS = ("pre-commit", "pre-merge-commit", "commit-msg")
_MARK = "# memory-guardian hook, format 1"
_KEPT = ".before-guardian"
_MADE_FOLDER = ".made-by-guardian"
_LEFTHOOK_FILES = (
    "lefthook.yml",
    "lefthook.yaml",
    ".lefthook.yml",
    ".lefthook.yaml",
    "lefthook.toml",
    "lefthook.json",
)


@dataclass(frozen=True)
class HookStatus:
    installed: bool
    folder: Path
    #: Those of Guardian's hooks that are in place and executable.
    hooks: tuple[str, ...]
    #: Earlier hooks that they run first.
    chained: tuple[str, ...]
    #: The workspaces that they check, from the top of the repository.
    workspaces: tuple[str, ...]
    #: "husky" or "lefthook", where one of them owns the hooks.
    manager: str | None


def hook_status(repo: Repo) -> HookStatus:
    folder = repo.git_path("hooks")
    ours = {name: path for name in HOOKS if (path := _ours(folder, name))}
    live = tuple(name for name, path in ours.items() if os.access(path, os.X_OK))
    chained = tuple(name for name in HOOKS if os.path.lexists(folder / f"{name}{_KEPT}"))
    roots = _roots(next(iter(ours.values()))) if ours else []
    return HookStatus(live == HOOKS, folder, live, chained, tuple(roots), _manager(repo, folder))


def install(repo: Repo, root: str) -> None:
    status = hook_status(repo)
    folder, roots = status.folder, list(dict.fromkeys([*status.workspaces, root]))
    if os.path.lexists(folder) and not folder.is_dir():
        raise GuardianError(
            f"core.hooksPath is {folder}, which turns hooks off.", "Run: git config --unset core.hooksPath"
        )
    foreign = [name for name in HOOKS if os.path.lexists(folder / name) and not _ours(folder, name)]
    for name in foreign:
        if name in status.chained:
            raise GuardianError(
                f"Both {folder / name} and {name}{_KEPT} are other tools' hooks.",
                "Merge them, or remove one.",
            )
    if not folder.exists():
        files.write_new(folder / _MADE_FOLDER, b"")
    for name in HOOKS:
        if name in foreign:
            os.rename(folder / name, folder / f"{name}{_KEPT}")
        files.write_whole(_ours(folder, name) or folder / name, _script(name, roots), 0o100755)


def uninstall(repo: Repo) -> bool:
    folder = repo.git_path("hooks")
    ours = {name: path for name in HOOKS if (path := _ours(folder, name))}
    for name, path in ours.items():
        path.unlink()
        if os.path.lexists(kept := folder / f"{name}{_KEPT}"):
            os.rename(kept, path)
    with suppress(OSError):
        (folder / _MADE_FOLDER).unlink()
        folder.rmdir()
    return bool(ours)


def manager_lines(manager: str, root: str) -> list[str]:
    """What to add by hand where another tool writes the hooks and would write over ours."""
    folder = shlex.quote(root.rpartition(":")[2])
    check = "guardian check --staged" + (f" {folder}" if root != "." else "")
    trailer = f"guardian hook run commit-msg {shlex.quote(root)}"
    if manager == "husky":
        return [f"# .husky/{HOOKS[0]} and .husky/{HOOKS[1]}", check, "# .husky/commit-msg", f'{trailer} "$1"']
    commands = (check, check, trailer + " {1}")
    rows = (
        (f"{name}:", "  commands:", "    guardian:", f"      run: {run}")
        for name, run in zip(HOOKS, commands, strict=True)
    )
    return ["# lefthook.yml", *(line for row in rows for line in row)]


def _script(name: str, roots: list[str]) -> bytes:
    text = folders.bundled("hooks/pre-commit").read_text(encoding="utf-8")
    values = {
        "hook": name,
        "python": sys.executable,
        "package": memory_guardian.__file__,
        "roots": "\t".join(roots),
    }
    return os.fsencode(
        re.sub(r"(?m)^(hook|python|package|roots)=.*$", lambda m: f"{m[1]}={shlex.quote(values[m[1]])}", text)
    )


def _text(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes()[:20_000])
    return ""


def _ours(folder: Path, name: str) -> Path | None:
    """The pre-commit framework moves a hook that it finds to NAME.legacy, and runs it there."""
    return next((path for path in (folder / name, folder / f"{name}.legacy") if _MARK in _text(path)), None)


def _roots(script: Path) -> list[str]:
    found = re.search(r"(?m)^roots=(.*)$", _text(script))
    return shlex.split(found[1])[0].split("\t") if found else []


def _manager(repo: Repo, folder: Path) -> str | None:
    existing = "" if _ours(folder, "pre-commit") else _text(folder / "pre-commit")
    if ".husky" in folder.parts or "husky" in existing:
        return "husky"
    return (
        "lefthook"
        if "lefthook" in existing or any((repo.git.folder / n).exists() for n in _LEFTHOOK_FILES)
        else None
    )
