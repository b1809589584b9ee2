"""Install and remove the git hooks, keeping and running any that were there."""

import os
import re
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import memory_guardian
from memory_guardian.errors import GuardianError
from memory_guardian.git.repo import Repo
from memory_guardian.workspace import atomic, disk, folders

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
    ".config/lefthook.yml",
    ".config/lefthook.yaml",
)
_RUNS_GUARDIAN = re.compile(r"(?m)^[^#\n]*guardian (?:check --staged|hook run pre-commit)")
_RAN = "guardian-hook-ran"


@dataclass(frozen=True)
class HookOptions:
    """The hook's options. They are stored in the hook script, because an agent can edit the config."""

    mend: bool = False
    notify: str = ""

    @classmethod
    def from_environment(cls) -> "HookOptions":
        return cls(bool(os.environ.get("GUARDIAN_MEND")), os.environ.get("GUARDIAN_NOTIFY", ""))


@dataclass(frozen=True)
class HookStatus:
    installed: bool
    folder: Path
    #: The Guardian hooks that are installed and executable.
    hooks: tuple[str, ...]
    #: The pre-existing hooks that Guardian's hooks run first.
    chained: tuple[str, ...]
    #: The workspaces that the hooks check, as paths from the top of the repository.
    workspaces: tuple[str, ...]
    #: "husky" or "lefthook", where one of them owns the hooks.
    manager: str | None
    #: Whether that tool's settings run Guardian.
    is_in_manager: bool = False
    mend: bool = False
    notify: str = ""
    last_ran: datetime | None = None


def hook_status(repo: Repo) -> HookStatus:
    """Return the state of Guardian's hooks in this repository."""
    folder = repo.git_path("hooks")
    ours = {name: path for name in HOOKS if (path := _ours(folder, name))}
    live = tuple(name for name, path in ours.items() if os.access(path, os.X_OK))
    chained = tuple(name for name in HOOKS if os.path.lexists(folder / f"{name}{_KEPT}"))
    script = _text(next(iter(ours.values()))) if ours else ""
    roots, manager = filter(None, _setting(script, "roots").split("\t")), _manager(repo, folder)
    settings = (_text(repo.git.folder / name) for name in (".husky/pre-commit", *_LEFTHOOK_FILES))
    is_in_manager = any(_RUNS_GUARDIAN.search(text) for text in settings)
    return HookStatus(
        live == HOOKS or is_in_manager,
        folder,
        live,
        chained,
        tuple(roots),
        manager,
        is_in_manager,
        bool(_setting(script, "mend")),
        _setting(script, "notify"),
        disk.modified(repo.git_dir / _RAN),
    )


def note_run(repo: Repo) -> None:
    """Record that the hook has run, for `hook status`."""
    with suppress(OSError):
        (repo.git_dir / _RAN).touch()


def has_scripts(repo: Repo) -> bool:
    """Whether any of Guardian's hooks is there, executable or not."""
    folder = repo.git_path("hooks")
    return any(_ours(folder, name) for name in HOOKS)


def install(repo: Repo, root: str, options: HookOptions) -> None:
    """Write the hooks so that they also guard the workspace at `root`."""
    status = hook_status(repo)
    folder, roots = status.folder, list(dict.fromkeys([*status.workspaces, root]))
    if os.path.lexists(folder) and not folder.is_dir():
        raise GuardianError(
            f"core.hooksPath is {folder}, which turns hooks off.", "Run: git config --unset core.hooksPath"
        )
    foreign = [name for name in HOOKS if os.path.lexists(_slot(folder, name)) and not _ours(folder, name)]
    for name in foreign:
        if name in status.chained:
            raise GuardianError(
                f"Both {folder / name} and {name}{_KEPT} are other tools' hooks.",
                "Merge them, or remove one.",
            )
    if not folder.exists():
        atomic.write_new(folder / _MADE_FOLDER, b"")
    for name in HOOKS:
        path = _ours(folder, name) or _slot(folder, name)
        if name in foreign:
            os.rename(path, folder / f"{name}{_KEPT}")
        atomic.write_whole(path, _script(name, roots, options), 0o100755)


def uninstall(repo: Repo) -> bool:
    """Remove Guardian's hooks and restore those that they replaced. Return False if there were none."""
    folder = repo.git_path("hooks")
    ours = {name: path for name in HOOKS if (path := _ours(folder, name))}
    for name, path in ours.items():
        path.unlink()
        if os.path.lexists(kept := folder / f"{name}{_KEPT}"):
            os.rename(kept, path)
    for trace in (repo.git_dir / _RAN, *repo.git_dir.glob("guardian-pending-*")):
        trace.unlink(missing_ok=True)
    with suppress(OSError):
        (folder / _MADE_FOLDER).unlink()
        folder.rmdir()
    return bool(ours)


def manager_lines(manager: str, root: str, options: HookOptions) -> list[str]:
    """Return the lines to add by hand to husky's or lefthook's config. Both would overwrite our hooks."""
    variables = ["GUARDIAN_MEND=yes"] if options.mend else []
    variables += [f"GUARDIAN_NOTIFY={shlex.quote(options.notify)}"] if options.notify else []
    check = " ".join([*variables, f"guardian hook run pre-commit {shlex.quote(root)}"])
    trailer = f"guardian hook run commit-msg {shlex.quote(root)}"
    if manager == "husky":
        return [f"# .husky/{HOOKS[0]} and .husky/{HOOKS[1]}", check, "# .husky/commit-msg", f'{trailer} "$1"']
    commands = (check, check, trailer + " {1}")
    rows = (
        (f"{name}:", "  commands:", "    guardian:", f"      run: {run}")
        for name, run in zip(HOOKS, commands, strict=True)
    )
    return ["# lefthook.yml", *(line for row in rows for line in row)]


def _script(name: str, roots: list[str], options: HookOptions) -> bytes:
    text = folders.bundled("hooks/pre-commit").read_text(encoding="utf-8")
    values = {
        "hook": name,
        "python": sys.executable,
        "package": memory_guardian.__file__,
        "roots": "\t".join(roots),
        "mend": "yes" if options.mend else "",
        "notify": options.notify,
    }
    return os.fsencode(
        re.sub(
            r"(?m)^(hook|python|package|roots|mend|notify)=.*$",
            lambda m: f"{m[1]}={shlex.quote(values[m[1]])}",
            text,
        )
    )


def _text(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes()[:20_000])
    return ""


def _slot(folder: Path, name: str) -> Path:
    """Return the path for a hook. If the pre-commit framework owns NAME, it runs ours from NAME.legacy."""
    return folder / (f"{name}.legacy" if "generated by pre-commit" in _text(folder / name) else name)


def _ours(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.legacy") if _MARK in _text(path)), None)


def _setting(script: str, name: str) -> str:
    found = re.search(rf"(?m)^{name}=((?:'[^']*'|\"'\"|[^\s'])*)$", script)
    return "".join(shlex.split(found[1])) if found else ""


def _manager(repo: Repo, folder: Path) -> str | None:
    existing = "" if _ours(folder, "pre-commit") else _text(folder / "pre-commit")
    # In a fresh clone, husky's or lefthook's hooks are not installed yet, but would replace ours later.
    if ".husky" in folder.parts or "husky" in existing or (repo.git.folder / ".husky").is_dir():
        return "husky"
    return (
        "lefthook"
        if "lefthook" in existing or any((repo.git.folder / n).exists() for n in _LEFTHOOK_FILES)
        else None
    )
