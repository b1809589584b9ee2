"""Read a memory's files from the disk, from git's index or from a commit."""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial

from memory_guardian.git.paths import OutOfSight, out_of_sight
from memory_guardian.git.repo import SUBMODULE, Entry
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.tree import File, Tree
from memory_guardian.text.paths import folders_above, is_markdown
from memory_guardian.workspace import disk
from memory_guardian.workspace.git_history import history_of
from memory_guardian.workspace.site import Site


@dataclass(frozen=True, eq=False)
class TreeReader:
    site: Site
    layout: Layout

    @cached_property
    def out_of_sight(self) -> OutOfSight:
        repo = self.site.usable_repo
        return out_of_sight(repo, self.layout.scope) if repo else OutOfSight()

    def on_disk(self, *, follow_links: bool) -> Tree:
        """Return the files as they are now, ignored ones included."""
        site, layout = self.site, self.layout
        walk = disk.walk(site.root, layout, site.config, follow_links=follow_links)
        return Tree(
            walk.files,
            walk.folders,
            cache(lambda: [path for path in site.markdown_files if not layout.watches(path)]),
            self._is_there_or_out_of_sight,
            cache(lambda: site.usable_repo.ignored_among(walk.files) if site.usable_repo else set()),
            history_of(site, layout),
            self._neighbours,
            lambda: site.scripts,
            cache(self._filter_of),
            cache(self._ignores_folder),
            changed_outside=partial(self._changed_outside, ()),
        )

    def _filter_of(self, path: str) -> str:
        repo = self.site.usable_repo
        [name] = repo.git.attributes(repo.full(path), ("filter",)) if repo else ["unset"]
        return "" if name in ("unspecified", "unset") else name

    def _ignores_folder(self, folder: str) -> bool:
        repo = self.site.usable_repo
        return bool(repo and repo.ignored_among([posixpath.join(folder, "new-note.md")]))

    @cached_property
    def _watches(self) -> Callable[[str], bool]:
        """`layout.watches`, cached because successive commits have mostly the same paths."""
        return cache(self.layout.watches)

    @cached_property
    def _entries(self) -> Callable[[str, tuple[str, ...]], dict[str, Entry]]:
        """`repo.entries`, cached because the staged files are read as changes on top of HEAD's."""
        return lru_cache(maxsize=2)(self.site.require_repo("Reading history").entries)

    def in_git(self, commit: str | None, staged: Mapping[str, Entry | None] | None) -> Tree:
        """Return a commit's files, with any `staged` entries on top. None is the state before any commit."""
        repo = self.site.require_repo("Reading history")

        def entries(paths: list[str]) -> dict[str, Entry]:
            merged = {**(self._entries(commit, tuple(paths)) if commit else {}), **(staged or {})}
            return {path: entry for path, entry in merged.items() if entry}

        @cache
        def everything() -> frozenset[str]:
            paths = set(entries([""]))
            return frozenset(paths | _folders_of(paths))

        @cache
        def outside() -> Collection[str]:
            ignored = repo.listed(self.layout.places, "-oi", "--exclude-standard")
            return [path for path in (*everything(), *ignored) if is_markdown(path) and path not in files]

        def exists(path: str) -> bool:
            # A path that git ignores, or that lies outside the root, is in no commit, so check the disk.
            beyond_git = self.site.exists(path) and path not in everything()
            return (
                path in everything()
                or bool(self.out_of_sight.submodule_of(path))
                or (beyond_git and (path.startswith("..") or bool(repo.ignored_among([path]))))
            )

        files = {
            path: self.site.file_in_git(path, entry)
            for path, entry in entries(self.layout.scope).items()
            if entry.mode != SUBMODULE and self._watches(path)
        }
        side = (commit or repo.empty_tree) if staged is None else "--cached"
        return Tree(
            files,
            _folders_of(files),
            outside,
            exists,
            history=history_of(self.site, self.layout, commit),
            commit=(commit or "") if staged is None else "",
            changed_outside=partial(self._changed_outside, (side,)),
        )

    def _changed_outside(self, side: Sequence[str], base: str) -> dict[str, tuple[File | None, File]]:
        """Return the old and new version of each Markdown file outside memory that changed since `base`.

        `side` selects the new version: a commit, git's index or, if it is empty, the disk. Paths are from the
        top of the repository.
        """
        repo = self.site.usable_repo
        if repo is None or not base:
            return {}

        def version(entry: Entry | None) -> File | None:
            return entry and File(partial(repo.git.blob, entry.blob, self.site.config.limits.file_bytes))

        found = {d.path: (version(d.old), version(d.new)) for d in repo.markdown_differences(base, *side)}
        if not side:
            untracked = repo.git.fields("ls-files", "-zo", "--exclude-standard", "--", ":(icase)*.md")
            olds = dict.fromkeys(untracked) | {path: old for path, (old, _) in found.items()}
            found = {
                p: (old, disk.lazy_file(repo.git.folder / p, self.site.config)) for p, old in olds.items()
            }
        return {
            path: (old, new)
            for path, (old, new) in found.items()
            if new
            and not (path.startswith(repo.prefix) and self.layout.watches(path.removeprefix(repo.prefix)))
        }

    def _neighbours(self) -> dict[str, File]:
        near = (path for path in self.site.markdown_files if "/" not in path or path.endswith("/SKILL.md"))
        paths = [path for path in near if not self.layout.watches(path)]
        return {
            path: file for path in paths if (file := disk.lazy_file(self.site.root / path, self.site.config))
        }

    def _is_there_or_out_of_sight(self, path: str) -> bool:
        """Whether the path is on disk, or hidden by a sparse checkout or an uninitialised submodule."""
        if self.site.exists(path):
            return True
        unseen = self.out_of_sight
        return path in unseen.sparse or bool(
            (folder := unseen.submodule_of(path)) and not self.site.exists(f"{folder}/.git")
        )


def _folders_of(paths: Collection[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths}
    return {folder for parent in parents for folder in folders_above(f"{parent}/")}
