"""Find the workspace: from a folder upward as git does, then wherever else its memory may be."""

import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import islice
from pathlib import Path

from memory_guardian.model import hosts, wording
from memory_guardian.model.config import CONFIG_FILE, Config, parse_config
from memory_guardian.model.encoding import decode
from memory_guardian.model.errors import GitError, GuardianError, NoMemoryError
from memory_guardian.model.globs import is_within
from memory_guardian.model.hosts import Listing
from memory_guardian.model.layout import PROJECT_FILES, Layout, is_markdown
from memory_guardian.model.overrides import configured, layouts_for
from memory_guardian.storage import disk, folders, host_settings
from memory_guardian.storage.repo import Repo, find_top, open_repo
from memory_guardian.storage.workspace import Workspace

_TRIED = "MEMORY.md, memory/, sessions/, permanent/, .claude/memory/, .serena/memories/ and memory-bank/"
_NOT_NOTES = (*PROJECT_FILES, "agents", "claude")
#: Written beside the snapshots of memory outside git, so that it is still found once it has been wiped.
LAYOUT_RECORD = "layout"


def discover(start: Path, today: date, *, named: bool = False, rev: str | None = None) -> Workspace:
    """A folder that the user `named` is memory if it holds notes. `rev` also looks into that commit."""
    if not os.path.isdir(start):
        raise GuardianError(f"{start} is not a folder.", "Name the folder that holds the agent's memory.")
    start = start.resolve()
    above = next(_upward(start, today, rev), None)
    if above and (not named or above.root == start or contains(above, start)):
        return above
    as_notes = (_vault, _any_markdown) if named else (_vault,)
    guesses = as_notes if above else (_from_history, _project_memory, _wiped, *as_notes, _lone_sessions)
    for guess in guesses:
        if found := guess(start, today):
            return found
    if above:
        return above
    below = [
        name
        for name in sorted(disk.listing(start)(""))[:200]
        if name.endswith("/") and _is_root(start / name)
    ]
    hint = (
        f"There is memory in {wording.listed(below)}: add `-C {below[0]}` after `guardian`." if below else ""
    )
    raise NoMemoryError(
        f"No agent memory was found. Tried {_TRIED} in {start} and above it, "
        f"and {host_settings.claude_memory_of(start)}.",
        hint
        or "Name a folder of notes (`guardian check DIR`, `guardian -C DIR ...`), or run `guardian init`.",
    )


def workspace_at(
    root: Path, today: date, *, inside: Path | None = None, rev: str | None = None
) -> Workspace | None:
    """The memory whose root is exactly this folder. Among several, the one that `inside` is in."""
    config = read_config(root)
    layouts = layouts_for(config, _with_commit(root, rev) if rev else disk.listing(root))
    if layouts and not rev and layouts[0].name == "claude-code" and not layouts[0].folder:
        # A lone MEMORY.md may be all that is left of another layout.
        layouts = layouts_for(config, _with_commit(root, "HEAD"))
    if not layouts:
        return None
    path = inside.relative_to(root).as_posix() if inside else "."
    chosen = next(
        (layout for layout in layouts if layout.folder and is_within(path, layout.folder)), layouts[0]
    )
    return _workspace(
        root, chosen, config, today, tuple(layout for layout in layouts if layout is not chosen)
    )


def with_siblings(workspace: Workspace) -> list[Workspace]:
    return [workspace, *(replace(workspace, layout=layout, others=()) for layout in workspace.others)]


def all_of_user() -> dict[Path, str]:
    """The root and layout of every Claude Code and OpenClaw memory of this user."""
    roots = {folder.resolve(): "claude-code" for folder in host_settings.claude_memories()}
    roots |= {folder.resolve(): "openclaw" for folder in host_settings.openclaw_workspaces()}
    return {root: name for root, name in roots.items() if next(disk.markdown_below(root, 2), None)}


def as_layout(root: Path, name: str, today: date, folder: str | None = None) -> Workspace:
    config = read_config(root)
    layout = hosts.named(config.text("layout") or name, disk.listing(root), folder)
    return _workspace(root, configured(layout, config), config, today)


def read_config(root: Path) -> Config:
    path = root / CONFIG_FILE
    if not os.path.lexists(path):
        if os.path.lexists(root / ".guardian.yml"):
            raise GuardianError(f"{root / '.guardian.yml'} is not read.", f"Rename it to {CONFIG_FILE}.")
        return Config()
    try:
        text, flaw = decode(disk.read_bytes(path))
    except OSError as error:
        raise GuardianError(f"{path} cannot be read: {error.strerror}.", "Mend it, or remove it.") from None
    if flaw and flaw.severe:
        raise GuardianError(f"{path}:{flaw.line or 1}: it {flaw.cause}.", "Save it as UTF-8, or remove it.")
    return parse_config(text, str(path))


def _workspace(
    root: Path, layout: Layout, config: Config, today: date, others: tuple[Layout, ...] = ()
) -> Workspace:
    if layout.name == "openclaw":
        layout = host_settings.with_openclaw_caps(layout, root, config)
    return Workspace(root, layout, config, today, others)


def _folders_upward(start: Path) -> list[Path]:
    top = find_top(start)
    return [folder for folder in (start, *start.parents) if top is None or folder.is_relative_to(top)]


def _upward(start: Path, today: date, rev: str | None) -> Iterator[Workspace]:
    chain = _folders_upward(start)
    for index, folder in enumerate(chain):
        if _is_claude_folder(folder):
            yield as_layout(folder, "claude-code", today, "")
        found = workspace_at(folder, today, inside=start, rev=rev)
        # Memory in the home folder is no project's own.
        is_home_above = folder == Path.home() and folder != start
        if found is None or (is_home_above and not contains(found, start)):
            continue
        if not os.path.exists(folder / CONFIG_FILE):
            # What looks like a workspace may be the memory folder of one above it.
            inner = found
            for parent in chain[index + 1 : index + 5]:
                outer = workspace_at(parent, today, inside=start, rev=rev)
                if outer and _owns(outer, inner):
                    found = outer
        yield found


def _owns(outer: Workspace, inner: Workspace) -> bool:
    if outer.layout.name == "claude-code" and (find_top(outer.root) is None or not outer.layout.folder):
        has_the_only_index = outer.layout.main == "MEMORY.md" and inner.layout.main != "MEMORY.md"
        return outer.layout.folder.startswith(".claude") or has_the_only_index
    return contains(outer, inner.root)


def contains(workspace: Workspace, folder: Path) -> bool:
    return folder.is_relative_to(workspace.root) and workspace.layout.enters(
        folder.relative_to(workspace.root).as_posix()
    )


def _is_claude_folder(folder: Path) -> bool:
    """One of the folders in Claude Code's home, which are its memory even before they have an index."""
    home = host_settings.claude_home().resolve()
    return folder.parent == home / "agent-memory" or (
        folder.name == "memory" and folder.parent.parent == home / "projects"
    )


def _is_root(folder: Path) -> bool:
    return os.path.exists(folder / CONFIG_FILE) or bool(hosts.detect(disk.listing(folder)))


def _with_commit(root: Path, rev: str) -> Listing:
    """The names on the disk together with those in a commit."""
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


def _from_history(start: Path, today: date) -> Workspace | None:
    """Memory that was deleted whole, on the disk or in a recent commit."""
    repo = _repo_if_usable(start)
    if repo is None or repo.head is None:
        return None
    markers = (":(glob,icase)**/MEMORY.md", ":(glob)**/memor*/**/*.md", ":(glob)**/sessions/*.md")
    deletions = repo.git.text(
        "log", "-3", "--diff-filter=D", "--no-renames", "--format=%H^", "HEAD", "--", *markers
    )
    candidates = (_upward(start, today, rev) for rev in ("HEAD", *deletions.split()))
    return next((found for upward in candidates for found in upward), None)


def _project_memory(start: Path, today: date) -> Workspace | None:
    for folder in [start] if find_top(start) else [start, *start.parents[:3]]:
        memory = host_settings.claude_memory_of(folder)
        if os.path.isdir(memory) and (folder == start or folder != Path.home()):
            return as_layout(memory.resolve(), "claude-code", today, "")
    return None


def _wiped(start: Path, today: date) -> Workspace | None:
    for folder in ("", "memory", "memory-bank", ".serena/memories", ".claude/memory"):
        with suppress(OSError):
            name = (folders.state_folder(start, folder) / "snapshots.git" / LAYOUT_RECORD).read_text().strip()
            return as_layout(start, name, today, folder) if name in hosts.LAYOUT_NAMES else None
    return None


def _vault(start: Path, today: date) -> Workspace | None:
    """basic-memory leaves no marker but the `permalink` in its notes."""
    sample = list(islice(disk.markdown_below(start, 2, 2_000), 30))
    marked = 0
    for path in sample:
        with suppress(OSError):
            head = disk.read_bytes(start / path)[:2_000] if os.path.isfile(start / path) else b""
            marked += head.startswith(b"---") and b"\npermalink: " in head and b"\npermalink: /" not in head
    return as_layout(start, "notes", today) if marked * 2 > len(sample) else None


def _any_markdown(start: Path, today: date) -> Workspace | None:
    paths = disk.markdown_below(start, 8)
    has_notes = any(
        not path.startswith("sessions/") and path[:-3].lower() not in _NOT_NOTES for path in paths
    )
    return as_layout(start, "notes", today) if has_notes else None


def _lone_sessions(start: Path, today: date) -> Workspace | None:
    has_logs = any(is_markdown(name) or name.endswith("/") for name in disk.listing(start)("sessions"))
    return (
        as_layout(start, "aget", today)
        if has_logs and next(disk.markdown_below(start / "sessions", 3), None)
        else None
    )
