"""Read and set exact entries in git's index, and commit chosen paths."""

import os
import stat
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from memory_guardian.git.command import nul_separated
from memory_guardian.git.history import TRAILER
from memory_guardian.git.repo import Repo
from memory_guardian.memory.tree import File
from memory_guardian.text.paths import ignore_rule


class Staged(NamedTuple):
    mode: int
    blob: str
    #: "assume-unchanged", "skip-worktree", "intent-to-add" or nothing.
    flag: str = ""


def read_index(repo: Repo, scope: list[str]) -> dict[str, Staged]:
    """The entries of git's index at or below these paths."""
    found = {}
    known = {
        *(repo.entries(repo.head, scope) if repo.head else ()),
        *(d.path for d in repo.staged_differences),
    }
    for row in repo.git.fields("ls-files", "-svz", "--", *repo.specs(scope)):
        facts, _, full = row.partition("\t")
        tag, mode, blob, _ = facts.split()
        path = full.removeprefix(repo.prefix)
        flag = "skip-worktree" if tag in "Ss" else "assume-unchanged" if tag.islower() else ""
        found[path] = Staged(int(mode, 8), blob, flag if path in known else "intent-to-add")
    return found


def entries_for(
    repo: Repo, files: Mapping[str, File | None], index: Mapping[str, Staged]
) -> dict[str, Staged | None]:
    """Return index entries for these files, keeping their flags from `index`. None means removal."""
    stored = repo.git.has_objects({file.blob for file in files.values() if file and file.blob})
    entries: dict[str, Staged | None] = {}
    for path, file in files.items():
        flag = index[path].flag.replace("intent-to-add", "") if path in index else ""
        if file and file.blob in stored:
            entries[path] = Staged(_git_mode(file), file.blob, flag)
        else:
            entries[path] = entry_for(repo, path, file, flag) if file else None
    return entries


def _git_mode(file: File) -> int:
    return 0o120000 if file.is_link else 0o100755 if file.mode & stat.S_IXUSR else 0o100644


def entry_for(repo: Repo, path: str, file: File, flag: str = "", *, filters: bool = True) -> Staged:
    """Write a file to git's object store as `git add` would, and return its index entry."""
    how = f"--path={repo.full(path)}" if filters and not file.is_link else "--no-filters"
    return Staged(_git_mode(file), repo.git.text("hash-object", "-w", "--stdin", how, stdin=file.data), flag)


def write_index(repo: Repo, entries: Mapping[str, Staged | None]) -> None:
    """Set these entries in git's index. None removes one."""
    if not entries:
        return
    nothing = Staged(0, "0" * len(repo.empty_tree))
    exact = {
        path: entry if entry and entry.flag != "intent-to-add" else nothing for path, entry in entries.items()
    }
    rows = [f"{entry.mode:o} {entry.blob}\t{repo.full(path)}" for path, entry in exact.items()]
    repo.git.run("update-index", "-z", "--index-info", stdin=nul_separated(rows))
    repo.git.run("update-index", "-q", "--ignore-missing", "--unmerged", "--refresh", ok=(0, 1))
    for path, entry in entries.items():
        if entry and entry.flag == "intent-to-add":
            repo.git.run("add", "-fN", "--", *repo.specs([path]), ok=(0, 128))
        elif entry and entry.flag:
            repo.git.run("update-index", f"--{entry.flag}", "--", repo.full(path))
    # During `git commit -- PATH`, a hook gets a temporary index. The real one is index.lock, so update it
    # too.
    lock, is_temporary = repo.git_dir / "index.lock", "next-index" in os.environ.get("GIT_INDEX_FILE", "")
    if is_temporary and not repo.git.index and lock.exists():
        write_index(replace(repo, git=replace(repo.git, index=lock)), entries)


def commit_only(repo: Repo, paths: Collection[str], subject: str, allows: Collection[str]) -> str | None:
    """Commit only these paths, leaving other staged changes. Return the short id, or None if unchanged."""
    options = ("--cached", "--name-only", "-z", "--no-renames")
    differing = repo.git.fields("diff-index", *options, repo.head or repo.empty_tree, "--")
    wanted = {repo.full(path) for path in paths}
    specs = [f":(literal){path}" for path in differing if path in wanted]
    if not specs:
        return None
    message = "\n\n".join([subject, "\n".join(f"{TRAILER}: {rule}" for rule in sorted(allows))]).strip()
    from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
    repo.git.run("commit", "--quiet", "--only", "-m", message, *from_stdin, stdin=nul_separated(specs))
    return repo.git.text("rev-parse", "--short", "HEAD")


def exclude(repo: Repo, path: str) -> None:
    """Ignore a path through info/exclude, which still applies if an older .gitignore is checked out."""
    file = repo.git_path("info/exclude")
    pattern = ignore_rule(repo.full(path))
    old = file.read_bytes() if file.exists() else b""
    if os.fsencode(pattern) not in old.splitlines():
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as output:
            gap = b"\n" if old and not old.endswith(b"\n") else b""
            output.write(gap + os.fsencode(pattern) + b"\n")
