"""`init --agent`: add the agent hook and the skill to a host, and remove them again."""

import hashlib
import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from memory_guardian.api import init
from memory_guardian.api.agent_events import memories_of_session
from memory_guardian.errors import GitError, GuardianError, NoMemoryError
from memory_guardian.git import staging
from memory_guardian.git.repo import find_top, open_repo
from memory_guardian.hosts import HOSTS
from memory_guardian.hosts.entries import SAFE_COMMANDS, has_server, with_entries, without_entries
from memory_guardian.hosts.host import Adapter, Kit
from memory_guardian.hosts.settings_text import SettingsFile, edited, settings_in
from memory_guardian.store import settings_undo
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.paths import ignore_rule
from memory_guardian.workspace import atomic, discovery, disk, folders
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.set_up_places import remember_place

ADAPTERS: dict[str, Adapter] = {name: host.adapter for name, host in HOSTS.items() if host.adapter}
_GUARDIAN = (sys.executable, "-P", "-m", "memory_guardian")
_SKILL = "templates/claude-code/skills/memory-guardian/SKILL.md"
#: The SHA-256 of each earlier release's skill. A copy that nobody has edited is replaced.
_RELEASED_SKILLS = (
    "4c1ef124f9c99146f933a774ae195b0d4b50192b85e566a692a45e2539d6d609",
    "3a503798d52c3a07224bcafbf9c52966ff59e7744ba1fd67a52750179af7d467",
)
#: The folders that setting up may create. Each is removed with the last file in it.
_CREATED_FOLDERS = ("memory-guardian", "skills", "guardian-plugin", ".claude", ".codex", ".gemini", ".hermes")


@dataclass(frozen=True)
class FileChange:
    """One file's bytes before and after, where None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    says: str


@dataclass(frozen=True)
class AgentSetup:
    """What `init --agent` would write, waiting for someone to confirm it."""

    place: Place
    host: str
    #: The top of the project, the workspace or the host's folder that is set up.
    top: Path
    changes: tuple[FileChange, ...]
    #: The settings files that get Guardian's entries, and the files that git should ignore.
    settings: tuple[SettingsFile, ...]
    private: tuple[Path, ...]
    next_step: str


@dataclass(frozen=True)
class AgentRemoval:
    """What would take Guardian out of the hosts, waiting for someone to confirm it."""

    changes: tuple[FileChange, ...]
    #: A sentence for each thing that the owner must remove, such as a plugin.
    steps: tuple[str, ...]


def propose_setup(place: Place, host: str) -> AgentSetup:
    """Return the changes that add whatever the host lacks, or has in an older version."""
    adapter, files = ADAPTERS[host], dict[Path, tuple[bytes | None, str]]()
    top = find_top(place.folder.resolve()) or place.folder.resolve()
    if adapter.has_workspace:
        workspace = init.workspace_to_set_up(_workspace_place(place, host), host)
        top, place = workspace.root, replace(place, folder=workspace.root)
        files = {
            top / path: (data, "memory's layers") for path, data in init.missing_files(workspace).items()
        }
    elif adapter.home:
        top = adapter.home(place.folder.resolve()).resolve()
    hook = (*_GUARDIAN, "hook", "agent", *([host] if adapter.home else []))
    setup = adapter.setup(top, Kit(hook, _safe_commands(place), folders.bundled(f"templates/{host}")))
    skill = _read(setup.skill)
    if skill is None or _is_unedited_skill(skill):
        files[setup.skill] = (folders.bundled(_SKILL).read_bytes(), "the skill")
    for file, (entries, says) in setup.entries.items():
        files[file.path] = (edited(file, _read(file.path), partial(with_entries, entries=entries)), says)
    files.update(setup.files)
    changes = (FileChange(path.resolve(), _read(path), *new) for path, new in files.items())
    needed = tuple(change for change in changes if change.before != change.after)
    return AgentSetup(place, host, top, needed, tuple(setup.entries), tuple(setup.private), setup.next_step)


def mcp_advice(host: str, root: Path) -> str:
    """Return how to serve the memory at this root to the host over MCP. It is empty if that is set up."""
    step = HOSTS[host].mcp_step
    footprints = (HOSTS[host].user_footprint(), HOSTS[host].project_footprint(root))
    if step is None or any(has_server(settings_in(file)) for one in footprints for file in one.settings):
        return ""
    # A host may not have the user's PATH, so the program is given in full.
    program = shutil.which("guardian") or shutil.which("guardian", path=sysconfig.get_path("scripts"))
    command = (program,) if program else _GUARDIAN
    extra = "" if find_spec("mcp") else "install Guardian's `mcp` extra and "
    return f"To give the agent Guardian's tools, {extra}{step((*command, 'mcp'), root)}"


def apply_setup(setup: AgentSetup) -> int:
    """Write the changes, snapshot each memory that the hook guards, and return the number of those."""
    originals = {file: _stripped(file) for file in setup.settings}
    _write(setup.changes)
    remember_place(setup.top)
    for file, original in originals.items():
        settings_undo.record(file.path.resolve(), original, _stripped(file))
    for path in setup.private:
        if repo := open_repo(path.parent):
            staging.exclude(repo, path.name)
    memories = memories_of_session(setup.place, host=setup.host)
    for memory in memories:
        take_snapshot(store_of(memory), "the agent hook was set up")
    return len(memories)


def propose_removal(*tops: Path, of_user: bool = False) -> AgentRemoval:
    """Return the changes that remove Guardian's hooks, permissions, skills and MCP servers from every host.

    They cover the projects and workspaces with these top folders. With `of_user`, or where one of those is
    the home folder, they also cover the user's own settings.
    """
    roots = [top.resolve() for top in tops]
    footprints = [host.project_footprint(root) for host in HOSTS.values() for root in roots]
    if of_user or Path.home().resolve() in roots:
        footprints += [host.user_footprint() for host in HOSTS.values()]
    changes, steps = list[FileChange](), [step for one in footprints for step in one.steps]
    for file in (file for one in footprints for file in one.settings):
        try:
            changes += _settings_removal(file)
        except GuardianError as error:
            steps.append(f"{error} Remove Guardian's entries from it by hand.")
    for path in (path for one in footprints for path in one.skills):
        if (skill := _read(path)) and _is_unedited_skill(skill):
            changes.append(FileChange(path.resolve(), skill, None, "the skill"))
        elif skill:
            steps.append(f"{path} was edited, so it is kept. Delete it if you no longer need it.")
    own = (path for one in footprints for path in one.files if path.is_file())
    changes += [FileChange(path.resolve(), _read(path), None, "the plugin") for path in own]
    return AgentRemoval(tuple({one.path: one for one in changes}.values()), tuple(dict.fromkeys(steps)))


def apply_removal(removal: AgentRemoval) -> None:
    """Write the changes, and remove the folders that they leave empty."""
    _write(removal.changes)
    for change in removal.changes:
        settings_undo.discard(change.path)
        with suppress(OSError):  # a folder that is not empty
            folder = change.path.parent
            while folder.name in _CREATED_FOLDERS:
                folder.rmdir()
                folder = folder.parent


def _write(changes: Sequence[FileChange]) -> None:
    if stale := [change.path for change in changes if _read(change.path) != change.before]:
        raise atomic.ChangedError(stale[0])
    for change in changes:
        if change.after is None:
            change.path.unlink()
        elif change.before is None:
            atomic.write_new(change.path, change.after)
        else:
            atomic.write_whole(change.path, change.after, change.path.stat().st_mode)


def _settings_removal(file: SettingsFile) -> Iterator[FileChange]:
    path, before = file.path.resolve(), _read(file.path)
    if before and b"guardian" in before and (stripped := _stripped(file)) != before:
        after = settings_undo.restored(path, stripped)
        yield FileChange(path, before, after, "Guardian's hooks, permissions and MCP server")
        if after is None:
            yield from _exclusion_removal(path)


def _stripped(file: SettingsFile) -> bytes | None:
    return edited(file, _read(file.path), without_entries)


def _exclusion_removal(path: Path) -> Iterator[FileChange]:
    """Yield the change that takes this file out of git's info/exclude, if it is listed there."""
    with suppress(GitError):
        if repo := open_repo(path.parent):
            file, rule = repo.git_path("info/exclude"), os.fsencode(ignore_rule(repo.full(path.name))) + b"\n"
            if rule in (lines := (_read(file) or b"").splitlines(keepends=True)):
                rest = b"".join(line for line in lines if line != rule)
                yield FileChange(file, b"".join(lines), rest, f"the line that ignores {path.name}")


def _is_unedited_skill(data: bytes) -> bool:
    return (
        hashlib.sha256(data).hexdigest() in _RELEASED_SKILLS or data == folders.bundled(_SKILL).read_bytes()
    )


def _workspace_place(place: Place, host: str) -> Place:
    """Return the workspace to set up. Outside any memory or project, that is the host's own."""
    folder = place.folder.resolve()
    homes = [home.resolve() for home in HOSTS[host].homes() if home.is_dir()]
    if own := next((home for home in homes if folder.is_relative_to(home)), None):
        return replace(place, folder=own, is_named=True)
    if not place.is_named and folder != Path.home().resolve():
        with suppress(NoMemoryError):
            return replace(place, folder=discovery.discover(place).root)
    if place.is_named or (folder != Path.home().resolve() and (not homes or find_top(folder))):
        return place
    if not homes:
        raise NoMemoryError(
            f"No workspace of {host} was found.", f"Name its folder: guardian init DIR --agent {host}"
        )
    return replace(place, folder=homes[0], is_named=True)


def _safe_commands(place: Place) -> list[str]:
    """Return the commands to allow, including `recover` as the hints spell it for each memory."""
    kept = discovery.project_memories(place.folder.resolve())
    memories = [
        *memories_of_session(place),
        *(discovery.as_layout(place, *pair, "") for pair in kept.items()),
    ]
    starts = dict.fromkeys(memory.command() for memory in memories)
    return [f"guardian {command}" for command in SAFE_COMMANDS] + [
        f"{start} recover --lost *" for start in starts if start != "guardian"
    ]


def _read(path: Path) -> bytes | None:
    return disk.read_bytes(path) if path.exists() else None
