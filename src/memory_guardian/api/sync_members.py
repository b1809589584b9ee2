"""Which of the user's memories take part in `sync`, and why the others do not."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from pathlib import Path

from memory_guardian.api.places import memory_in_home
from memory_guardian.git.repo import find_top
from memory_guardian.hosts import HOSTS
from memory_guardian.sync.keys import home_key, label_of, project_key
from memory_guardian.sync.settings import SyncSettings
from memory_guardian.workspace import discovery
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace


class Reason(StrEnum):
    """Why a memory is not synced."""

    IN_A_REPOSITORY = auto()
    #: Its project has no remote URL, and has been given no name.
    UNNAMED = auto()
    PROJECT_GONE = auto()
    #: Its host generates it, and would write over whatever arrived.
    GENERATED = auto()


@dataclass(frozen=True)
class LeftOut:
    name: str
    #: Its project's folder or, without a project, its own.
    folder: Path
    reason: Reason


@dataclass(frozen=True)
class Member:
    workspace: Workspace
    #: Its folder in the remote.
    key: str


def members_of(
    place: Place, settings: SyncSettings, remote_keys: Collection[str]
) -> tuple[list[Member], list[LeftOut]]:
    """Return the memories to sync, including empty ones that the remote will fill, and those left out."""
    members, left_out = dict[Path, Member](), list[LeftOut]()
    for root, layout in discovery.all_of_user().items():
        memory = memory_in_home(place, root, layout)
        key, reason = _key_of(memory, settings), _reason_against(memory)
        if key and not reason:
            members[root] = Member(memory, key)
        else:
            left_out.append(LeftOut(memory.name, memory.project or root, reason or Reason.UNNAMED))
    if set(remote_keys) - {member.key for member in members.values()} or find_top(place.folder.resolve()):
        for memory in _empty_memories(place, settings, remote_keys):
            if (key := _key_of(memory, settings)) in remote_keys and not _reason_against(memory):
                members.setdefault(memory.root, Member(memory, key))
    home = Path.home().resolve()
    shown = (
        replace(one, workspace=replace(one.workspace, shown_as=f"{root.as_posix()}/", covered_from=home))
        for root, one in members.items()
    )
    return list(shown), left_out


def _key_of(memory: Workspace, settings: SyncSettings) -> str:
    host = memory.layout.name
    return project_key(host, memory.project, settings) if memory.project else home_key(host, memory.root)


def _reason_against(memory: Workspace) -> Reason | None:
    host, repo = HOSTS[memory.layout.name], memory.usable_repo
    if memory.layout.is_hosts_own:
        return Reason.GENERATED
    if repo and repo.listed(memory.layout.places):
        return Reason.IN_A_REPOSITORY
    is_projects = host.is_home(memory.root) and memory.root.name == "memory"
    return Reason.PROJECT_GONE if is_projects and not memory.project else None


def _empty_memories(
    place: Place, settings: SyncSettings, remote_keys: Collection[str]
) -> Iterator[Workspace]:
    """Yield each memory that a host on this machine could have, for a project or for itself."""
    here = find_top(place.folder.resolve())
    known = [
        *filter(None, [here]),
        *map(Path, settings.names),
        *(p for h in HOSTS.values() for p in h.projects()),
    ]
    for project in filter(Path.is_dir, dict.fromkeys(known)):
        for root, layout in discovery.project_memories(project).items():
            yield replace(discovery.as_layout(place, root, layout, ""), project=project)
    for layout, host in HOSTS.items():
        own = (label_of(key) for key in remote_keys if key.startswith(f"{layout}/own+"))
        for root in (*filter(Path.is_dir, host.homes()), *filter(None, map(host.home_named, own))):
            yield memory_in_home(place, root.resolve(), layout)
