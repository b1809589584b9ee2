"""Ask git how it treats a path (sparse, submodule or filtered), and what content it stores for it.

Other modules must not guess this from the disk or from a blob's bytes.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memory_guardian import shell
from memory_guardian.errors import GitError, GuardianError, UnreadableError
from memory_guardian.git.repo import SUBMODULE, Repo
from memory_guardian.memory.tree import File, blob_id
from memory_guardian.text.paths import is_within

_CONVERTING = ("filter", "working-tree-encoding")


@dataclass(frozen=True)
class OutOfSight:
    """The tracked paths whose content is unavailable: outside a sparse checkout, or in a submodule."""

    #: Files that a sparse checkout leaves out.
    sparse: frozenset[str] = frozenset()
    submodules: tuple[str, ...] = ()

    def submodule_of(self, path: str) -> str:
        return next((folder for folder in self.submodules if is_within(path, folder)), "")

    def require_in_sight(self, paths: Iterable[str], repo: Repo) -> None:
        """Raise if a path is outside the sparse checkout or in a submodule, where its content is unknown."""
        for path in paths:
            if path in self.sparse:
                wanted = os.path.dirname(repo.full(path)) or repo.full(path)
                hint = f"Run: git sparse-checkout add {shell.quote(wanted)}"
                raise GuardianError(f"Git tracks {path}, but this sparse checkout leaves it out.", hint)
            if folder := self.submodule_of(path):
                hint = f"Run `git submodule update --init`, and then Guardian inside {folder}."
                raise GuardianError(f"{folder} is a submodule.", hint)


def out_of_sight(repo: Repo, scope: Sequence[str]) -> OutOfSight:
    """Return the sparse files and the submodules at or below these paths."""
    sparse, submodules = set(), []
    for row in repo.git.fields("ls-files", "-stz", "--", *repo.specs(scope)):
        facts, _, full = row.partition("\t")
        tag, mode, *_ = facts.split()
        if int(mode, 8) == SUBMODULE:
            submodules.append(full.removeprefix(repo.prefix))
        elif tag == "S" and not os.path.lexists(repo.git.folder / full):
            sparse.add(full.removeprefix(repo.prefix))
    return OutOfSight(frozenset(sparse), tuple(submodules))


def content_of(repo: Repo, path: str, blob: str, limit: int) -> bytes:
    """Return a blob's content as it would be checked out, undoing any clean filter such as encryption."""
    data = repo.git.blob(blob, limit)
    if set(repo.git.attributes(repo.full(path), _CONVERTING)) <= {"unspecified", "unset"}:
        return data
    try:
        return repo.git.run("cat-file", "--filters", f"--path={repo.full(path)}", blob)
    except GitError:
        raise UnreadableError("cannot be read, because its filter in .gitattributes fails") from None


def holds(repo: Repo, path: str, blob: str, file: File | None) -> bool:
    """Return whether git would store this file at this path as `blob`. An empty `blob` means no file."""
    if not blob or file is None:
        return not blob and file is None
    if blob_id(file.data, len(blob)) == blob:
        return True
    how = "--no-filters" if file.is_link else f"--path={repo.full(path)}"
    return repo.git.text("-c", "core.safecrlf=false", "hash-object", "--stdin", how, stdin=file.data) == blob
