"""Find the workspace, by searching upward from a folder as git does, and then in other likely places."""

import os
import posixpath
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import islice
from pathlib import Path

from memory_guardian import hosts, shell
from memory_guardian.errors import GitError, GuardianError, NoMemoryError
from memory_guardian.git.repo import Repo, find_top, open_repo
from memory_guardian.hosts import aget, notes
from memory_guardian.hosts.host import Listing
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.memory.layout import PROJECT_FILES, Layout
from memory_guardian.memory.settings import Config
from memory_guardian.text import wording
from memory_guardian.workspace import disk, folders
from memory_guardian.workspace.overrides import configured, layouts_for
from memory_guardian.workspace.settings import committed_config, parsed_if_sound, read_config
from memory_guardian.workspace.site import Site
from memory_guardian.workspace.workspace import Workspace

_TRIED = "MEMORY.md, memory/, sessions/, permanent/, .claude/memory/, .serena/memories/ and memory-bank/"
_NOT_NOTES = (*PROJECT_FILES, "agents", "claude")
_DELETED_MEMORY = (
    ":(glob,icase)**/MEMORY.md",
    ":(glob)**/memor*/**/*.md",
    ":(glob)**/sessions/*.md",
    f":(glob)**/{CONFIG_FILE}",
)
_MOST_SUBFOLDERS = 200
_DEEPEST_MEMORY_FOLDER = 4
_VAULT_SAMPLE = 30


@dataclass(frozen=True)
class Place:
    """The folder and date that a command runs with, and how to find memory from there."""

    #: The folder that the search for memory starts in.
    folder: Path
    today: date
    #: The folder from which the commands that Guardian prints will be run.
    caller: Path
    #: True if the user named the folder as memory. It then counts as memory if it holds any notes.
    is_named: bool = False
    #: True if the user only asked to start in the folder. It then counts as memory only as a last resort.
    is_entered: bool = False
    #: A layout to read the folder with, instead of searching.
    layout: str = ""
    #: True if the command is about to fill a project's memory, so that memory need not exist yet.
    expects_memory: bool = False
    #: True to cover every memory of this user, wherever the folder is.
    is_everywhere: bool = False


def discover(place: Place, rev: str | None = None) -> Workspace:
    """Return the memory that a place belongs to. With `rev`, also search the files of that commit."""
    if not os.path.isdir(place.folder):
        raise GuardianError(
            f"{place.folder} is not a folder.", "Name the folder that holds the agent's memory."
        )
    place = replace(place, folder=place.folder.resolve())
    start = place.folder
    if place.layout:
        if place.layout not in hosts.HOSTS:
            raise GuardianError(
                f"There is no layout '{place.layout}'.", f"Use one of {', '.join(hosts.HOSTS)}."
            )
        return as_layout(place, start, place.layout, is_named=True)
    above = _upward(place, rev)
    if above and (not place.is_named or above.root == start or contains(above, start)):
        return above
    as_notes = (_vault, _any_markdown) if place.is_named else (_vault,)
    guesses = (
        as_notes if above else (_below, _from_history, _project_memory, _wiped, *as_notes, _lone_sessions)
    )
    found = next(filter(None, (guess(place) for guess in guesses)), above)
    if (
        found is None and place.is_entered and find_top(start) != start
    ):  # never assume that a whole repository is notes
        found = _any_markdown(place)
    if found is None:
        raise _no_memory(start)
    return found


def workspace_at(place: Place, root: Path, rev: str | None = None) -> Workspace | None:
    """Return the memory whose root is exactly this folder. Among several, prefer the one the place is in."""
    config = read_config(root)
    layouts = layouts_for(config, _with_commit(root, rev) if rev else disk.listing(root))
    if layouts and not rev and layouts[0].is_marked_by_index and not layouts[0].folder:
        # A lone MEMORY.md may be all that is left of another layout.
        layouts = layouts_for(config, _with_commit(root, "HEAD"))
    if (
        rev
        and not layouts
        and (committed := parsed_if_sound(root, committed_config(_repo_if_usable(root), rev)))
    ):
        config, layouts = committed, layouts_for(committed, _with_commit(root, rev))
    return _among(place, root, config, layouts)


def as_set_before(workspace: Workspace, base: str, tip: str | None) -> list[Workspace]:
    """Return the memories at this root under the settings of `base`, if the settings have changed since.

    They are compared with the settings of `tip` or, without one, those on disk. The list is empty if they are
    the same. Settings that git does not track are the user's own, and always apply.
    """
    root, repo = workspace.root, workspace.repo
    on_disk = disk.read_exact(root / CONFIG_FILE)
    before = committed_config(repo, base)
    after = committed_config(repo, tip) if tip else on_disk and on_disk.data
    if before == after or (before is None and not tip and repo and not repo.listed([CONFIG_FILE])):
        return []
    config = Config() if before is None else parsed_if_sound(root, before)
    if config is None or config == workspace.config:
        return []
    place = Place(root, workspace.today, workspace.site.caller)
    if workspace.is_named:
        return [replace(workspace, site=replace(workspace.site, config=config))]
    found = _among(place, root, config, layouts_for(config, _with_commit(root, base)))
    return found.with_siblings() if found else []


def _among(place: Place, root: Path, config: Config, found: Sequence[Layout]) -> Workspace | None:
    if not found:
        return None
    layouts = [configured(layout, root, config) for layout in found]
    inside = (one for one in layouts if one.folder and place.folder.is_relative_to(root / one.folder))
    chosen = next(inside, layouts[0])
    others = tuple(layout for layout in layouts if layout is not chosen)
    return Workspace(Site(root, config, place.today, place.caller), chosen, others)


def as_layout(
    place: Place, root: Path, name: str, folder: str | None = None, *, is_named: bool = False
) -> Workspace:
    """Return the folder read with the named layout, unless its own settings name another."""
    config = read_config(root)
    layout = configured(hosts.named(config.layout or name, disk.listing(root), folder), root, config)
    return Workspace(Site(root, config, place.today, place.caller), layout, is_named=is_named)


def all_of_user() -> dict[Path, str]:
    """Return the root and layout of every memory that a host keeps in this user's home."""
    roots = {folder.resolve(): name for name, host in sorted(hosts.HOSTS.items()) for folder in host.homes()}
    return {root: name for root, name in roots.items() if next(disk.markdown_below(root, 2), None)}


def project_memories(folder: Path) -> dict[Path, str]:
    """Return the folder and layout of each host's memory for the project that contains this folder."""
    top = find_top(folder) or folder
    return {kept.resolve(): name for name, host in hosts.HOSTS.items() if (kept := host.project_memory(top))}


def contains(workspace: Workspace, folder: Path) -> bool:
    """Whether this memory's notes can lie in the folder."""
    root = workspace.root
    return folder.is_relative_to(root) and workspace.layout.enters(folder.relative_to(root).as_posix())


def _upward(place: Place, rev: str | None) -> Workspace | None:
    """Return the nearest memory at or above the place, but not above the top of its repository."""
    start, top = place.folder, find_top(place.folder)
    chain = [folder for folder in (start, *start.parents) if top is None or folder.is_relative_to(top)]
    for index, folder in enumerate(chain):
        for name, host in hosts.HOSTS.items():
            if host.is_home(folder):
                return as_layout(place, folder, name, "")
        found = workspace_at(place, folder, rev)
        # Memory in the home folder does not belong to the projects below it.
        is_home_above = folder == Path.home() and folder != start
        if found is None or (is_home_above and not contains(found, start)):
            continue
        if os.path.exists(folder / CONFIG_FILE):
            return found
        if found.layout.is_hosts_own and folder.parent in map(
            Path.resolve, hosts.HOSTS[found.layout.name].homes()
        ):
            # The host makes and deletes a repository in its memory folder, which must not move the root.
            return workspace_at(place, folder.parent) or found
        # What looks like a workspace may be the memory folder of one above it.
        outer = (workspace_at(place, parent, rev) for parent in chain[index + 1 :][:_DEEPEST_MEMORY_FOLDER])
        return [found, *(other for other in outer if other and _owns(other, found))][-1]
    return None


def _owns(outer: Workspace, inner: Workspace) -> bool:
    """Whether the inner workspace is only a folder of the outer one."""
    is_weak = outer.layout.is_marked_by_index and (find_top(outer.root) is None or not outer.layout.folder)
    if is_weak:
        return outer.layout.main == "MEMORY.md" and inner.layout.main != "MEMORY.md"
    return contains(outer, inner.root)


def _no_memory(start: Path) -> NoMemoryError:
    def is_root(folder: Path) -> bool:
        return os.path.exists(folder / CONFIG_FILE) or bool(hosts.detect(disk.listing(folder)))

    names = sorted(disk.listing(start)(""))[:_MOST_SUBFOLDERS]
    hint = (
        "Name a folder of notes (`guardian check DIR`, `guardian --layout notes ...`), "
        "or run `guardian init`."
    )
    if below := [name for name in names if name.endswith("/") and is_root(start / name)]:
        hint = f"There is memory in {wording.listed(below)}: add `-C {below[0]}` after `guardian`."
    elsewhere = " and ".join(map(str, project_memories(start)))
    return NoMemoryError(
        f"No agent memory was found. Tried {_TRIED} in {start} and above it, and {elsewhere}.", hint
    )


def _with_commit(root: Path, rev: str) -> Listing:
    """Return a listing of the names on disk together with those in a commit."""
    on_disk, repo = disk.listing(root), _repo_if_usable(root)
    commit = repo.commit_of(rev) if repo else None

    @cache
    def committed(folder: str) -> Collection[str]:
        parent, name = posixpath.split(folder)
        if repo and commit and (not folder or f"{name}/" in committed(parent)):
            return repo.names_in(commit, folder)
        return ()

    return lambda folder: {*on_disk(folder), *committed(folder)}


def _repo_if_usable(root: Path) -> Repo | None:
    with suppress(GitError):
        return open_repo(root)
    return None


def _from_history(place: Place) -> Workspace | None:
    """Find memory that was entirely deleted, on disk or in a recent commit."""
    repo = _repo_if_usable(place.folder)
    if repo is None or repo.head is None:
        return None
    options = ("-3", "--diff-filter=D", "--no-renames", "--format=%H^")
    before_deletions = repo.git.text("log", *options, "HEAD", "--", *_DELETED_MEMORY).split()
    return next(filter(None, (_upward(place, rev) for rev in ("HEAD", *before_deletions))), None)


def _project_memory(place: Place) -> Workspace | None:
    """Find the memory that a host keeps for this project, outside the project's folder."""
    start = place.folder
    above = [] if find_top(start) else [folder for folder in start.parents[:3] if folder != Path.home()]
    for folder in (start, *above):
        for kept, name in project_memories(folder).items():
            if os.path.isdir(kept):
                return replace(as_layout(place, kept, name, ""), project=find_top(folder) or folder)
    top = find_top(start) or start
    for kept, name in project_memories(start).items():  # a project that has moved has none yet
        if place.expects_memory or any(hosts.HOSTS[name].strays(top)):
            return replace(as_layout(place, kept, name, ""), project=top)
    return None


def _below(place: Place) -> Workspace | None:
    """Find the workspace below a host's home folder or a backup of it. Raise if there are several."""
    found = [
        workspace
        for name, host in hosts.HOSTS.items()
        for pattern in host.below
        for root in sorted(place.folder.glob(pattern))
        if root.is_dir() and (workspace := workspace_at(place, root)) and workspace.layout.name == name
    ]
    if found[1:]:
        folders = [str(workspace.root.relative_to(place.folder)) for workspace in found]
        hint = f"Add `-C {shell.quote(folders[0])}` after `guardian`, or run: guardian check --all"
        raise NoMemoryError(f"There is memory in {wording.listed(folders)}.", hint)
    return found[0] if found else None


def _wiped(place: Place) -> Workspace | None:
    """Find memory outside git that was deleted, and survives only in snapshots."""
    for folder in dict.fromkeys((*(host.usual_folder for host in hosts.HOSTS.values()), ".claude/memory")):
        with suppress(OSError):
            record = folders.state_folder(place.folder, folder) / "snapshots.git" / folders.LAYOUT_RECORD
            name = record.read_text().strip()
            return as_layout(place, place.folder, name, folder) if name in hosts.HOSTS else None
    return None


def _vault(place: Place) -> Workspace | None:
    """Detect a basic-memory vault. Its only marker is the `permalink` field in its notes."""
    sample = [
        place.folder / path for path in islice(disk.markdown_below(place.folder, 2, 2_000), _VAULT_SAMPLE)
    ]
    is_vault = sum(map(_has_permalink, sample)) * 2 > len(sample)
    return as_layout(place, place.folder, notes.HOST.name) if is_vault else None


def _has_permalink(path: Path) -> bool:
    """Return whether the frontmatter has a permalink. One starting with a slash is a static site's."""
    with suppress(OSError):
        head = disk.read_bytes(path)[:2_000] if os.path.isfile(path) else b""
        return head.startswith(b"---") and b"\npermalink: " in head and b"\npermalink: /" not in head
    return False


def _any_markdown(place: Place) -> Workspace | None:
    paths = disk.markdown_below(place.folder, 8)
    if any(not path.startswith("sessions/") and path[:-3].lower() not in _NOT_NOTES for path in paths):
        return as_layout(place, place.folder, notes.HOST.name, is_named=True)
    return None


def _lone_sessions(place: Place) -> Workspace | None:
    has_logs = next(disk.markdown_below(place.folder / "sessions", 3), None)
    return as_layout(place, place.folder, aget.HOST.name) if has_logs else None
