"""`init --agent`: put the agent hook and the skill into a host, and take a first snapshot."""

import hashlib
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from memory_guardian.api import init
from memory_guardian.api.agent_events import memories_of_session
from memory_guardian.errors import NoMemoryError
from memory_guardian.git import staging
from memory_guardian.git.repo import find_top, open_repo
from memory_guardian.hosts import HOSTS
from memory_guardian.hosts.host import Adapter, Kit
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace import atomic, discovery, disk, folders
from memory_guardian.workspace.discovery import Place

ADAPTERS: dict[str, Adapter] = {name: host.adapter for name, host in HOSTS.items() if host.adapter}
_SKILL = "templates/claude-code/skills/memory-guardian/SKILL.md"
#: The SHA-256 of each earlier release's skill. A copy that nobody has edited is replaced.
_RELEASED_SKILLS = (
    "4c1ef124f9c99146f933a774ae195b0d4b50192b85e566a692a45e2539d6d609",
    "3a503798d52c3a07224bcafbf9c52966ff59e7744ba1fd67a52750179af7d467",
)
#: These read, or only put text back.
_SAFE = (
    *("check", "check *", "status", "explain *", "log", "log *", "search *"),
    *("recover", "recover --lost *", "fix --dry-run", "promote --format brief", "audit --format brief"),
)


@dataclass(frozen=True)
class FileChange:
    path: Path
    before: bytes | None
    after: bytes
    says: str


@dataclass(frozen=True)
class AgentSetup:
    """What `init --agent` would write, waiting for someone to confirm it."""

    place: Place
    changes: tuple[FileChange, ...]
    private: tuple[Path, ...]
    next_step: str


def propose_setup(place: Place, host: str) -> AgentSetup:
    """Only what is missing, or out of date."""
    adapter, files = ADAPTERS[host], dict[Path, tuple[bytes, str]]()
    top = find_top(place.folder.resolve()) or place.folder.resolve()
    if adapter.has_workspace:
        workspace = init.workspace_to_set_up(_workspace_place(place, host), host)
        top, place = workspace.root, replace(place, folder=workspace.root)
        files = {
            top / path: (data, "memory's layers") for path, data in init.missing_files(workspace).items()
        }
    hook = (sys.executable, "-P", "-m", "memory_guardian", "hook", "agent")
    setup = adapter.setup(top, Kit(hook, _safe_commands(place), folders.bundled(f"templates/{host}")))
    skill = _read(setup.skill)
    if skill is None or hashlib.sha256(skill).hexdigest() in _RELEASED_SKILLS:
        files[setup.skill] = (folders.bundled(_SKILL).read_bytes(), "the skill")
    changes = (
        FileChange(path.resolve(), _read(path), *new) for path, new in (files | dict(setup.files)).items()
    )
    return AgentSetup(
        place, tuple(c for c in changes if c.before != c.after), tuple(setup.private), setup.next_step
    )


def apply_setup(setup: AgentSetup) -> int:
    """Write it, and return the number of memories of which there now is a snapshot."""
    for change in setup.changes:
        if _read(change.path) != change.before:
            raise atomic.ChangedError(change.path)
        if change.before is None:
            atomic.write_new(change.path, change.after)
        else:
            atomic.write_whole(change.path, change.after, change.path.stat().st_mode)
    for path in setup.private:
        if repo := open_repo(path.parent):
            staging.exclude(repo, path.name)
    memories = memories_of_session(setup.place)
    for memory in memories:
        take_snapshot(store_of(memory), "the agent hook was set up")
    return len(memories)


def _workspace_place(place: Place, host: str) -> Place:
    """Away from any memory and project, the host's own workspace is meant."""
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
    """With each start that Guardian's own hints have for this project's memories."""
    kept = discovery.project_memories(place.folder.resolve())
    memories = [
        *memories_of_session(place),
        *(discovery.as_layout(place, *pair, "") for pair in kept.items()),
    ]
    starts = dict.fromkeys(memory.command() for memory in memories)
    return [f"guardian {command}" for command in _SAFE] + [
        f"{start} recover --lost *" for start in starts if start != "guardian"
    ]


def _read(path: Path) -> bytes | None:
    return disk.read_bytes(path) if path.exists() else None
