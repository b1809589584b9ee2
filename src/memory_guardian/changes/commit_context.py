"""Detect what kind of commit is being made. Git does not tell a hook about --amend or a clean merge."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from memory_guardian.git.repo import Repo, is_in_hook
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace.workspace import Workspace

_TAKES_A_VALUE = re.compile(r"-[a-z]*[mFcCt]|--(?:message|file|author|date|trailer)")
_ANCESTORS = 8


def touches_memory(workspace: Workspace) -> bool:
    """Return whether the staged change could alter any finding. For most commits it cannot."""
    repo = workspace.require_repo("--staged")
    differences = repo.staged_differences
    watched = any(
        workspace.layout.watches(d.path) or (d.new is None and is_markdown(d.path)) for d in differences
    )
    return watched or bool(merged_commits(repo)) or is_amending()


def merged_commits(repo: Repo) -> list[str]:
    """Return the commits that are being merged into HEAD, if any."""
    with suppress(OSError):
        return (repo.git_dir / "MERGE_HEAD").read_text().split()
    # During a clean merge there is no MERGE_HEAD yet, only these variables.
    names = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return [name for name in names if name != repo.head and repo.commit_of(name)]


def is_amending() -> bool:
    """Whether the git command that runs this hook was given --amend."""
    if not is_in_hook():
        return False
    for arguments in _ancestors():
        if arguments and Path(arguments[0]).name in ("git", "git.exe"):
            options = arguments[: arguments.index("--")] if "--" in arguments else arguments
            pairs = pairwise(options)
            return any(
                word.startswith("--am")
                and "--amend".startswith(word)
                and not _TAKES_A_VALUE.fullmatch(before)
                for before, word in pairs
            )
    return False


def _ancestors() -> Iterator[list[str]]:
    """Yield the command lines of this process's ancestors, nearest first."""
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process().parents()[:_ANCESTORS]:
            yield process.cmdline()


def untracked_notes(workspace: Workspace) -> list[str]:
    """Return the notes that git neither tracks nor ignores."""
    paths = workspace.require_repo("A commit").listed(workspace.layout.scope, "-o", "--exclude-standard")
    return [path for path in paths if is_markdown(path) and workspace.layout.holds(path)]
