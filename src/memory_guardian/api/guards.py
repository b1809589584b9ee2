"""`hook status`: each guard of a memory, and when it last ran."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memory_guardian.api import agent_events, watch
from memory_guardian.api.agents import ADAPTERS
from memory_guardian.api.places import everywhere_if_home, memories_of_user
from memory_guardian.errors import GuardianError
from memory_guardian.git.repo import find_top, open_repo
from memory_guardian.guard import install
from memory_guardian.guard.install import HookStatus
from memory_guardian.guard.observe import Guard
from memory_guardian.guard.refusals import standing_refusals
from memory_guardian.store import records
from memory_guardian.store.records import LastLook, Refusals
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace import disk
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class GuardStatus:
    guard: Guard
    is_on: bool
    #: Where it is installed, or else the command that would switch it on.
    detail: str
    last_ran: datetime | None


@dataclass(frozen=True)
class Guards:
    #: None outside git.
    hooks: HookStatus | None
    guards: tuple[GuardStatus, ...]
    refusals: Refusals | None
    #: The workspaces that the hooks were installed for, and whose folders no longer exist.
    gone: tuple[str, ...]


def guards_at(place: Place) -> Guards:
    """Return the status of each guard for the memories at a place."""
    folder, memories = place.folder.resolve(), list[Workspace]()
    repo = open_repo(folder)
    with suppress(GuardianError):  # report on the hooks even if the settings are broken
        memories = agent_events.memories_of_session(place)
    if not memories and (everywhere := everywhere_if_home(place)).is_everywhere:
        memories = memories_of_user(everywhere)
    if repo is None and not memories:
        raise GuardianError(
            f"{folder} has no memory, and is in no git repository.", "Run this where memory is."
        )
    hooks = install.hook_status(repo) if repo else None
    guards = [_commit_guard(hooks)] if hooks else []
    guards += [_agent_guard(find_top(folder) or folder, memories), _watch_guard(memories)]
    roots = hooks.workspaces if hooks else ()
    gone = [root for root in roots if repo and not (repo.git.folder / root.rpartition(":")[2]).exists()]
    return Guards(
        hooks, tuple(guards), next(filter(None, map(standing_refusals, memories)), None), tuple(gone)
    )


def is_guarded(memories: Sequence[Workspace]) -> bool:
    """Return whether any guard is on for these memories, which share a root."""
    repo, root = memories[0].usable_repo, memories[0].project or memories[0].root
    return (
        bool(repo and install.hook_status(repo).installed)
        or _agent_guard(find_top(root) or root, memories).is_on
        or _watch_guard(memories).is_on
    )


def _commit_guard(hooks: HookStatus) -> GuardStatus:
    if not hooks.installed:
        partly = f" (only {', '.join(hooks.hooks)} is there)" if hooks.hooks else ""
        return GuardStatus(Guard.COMMIT, False, f"guardian hook install{partly}", hooks.last_ran)
    options = [name for name, is_set in (("--mend", hooks.mend), ("--notify", hooks.notify)) if is_set]
    where = (
        f"through {hooks.manager}"
        if hooks.is_in_manager
        else f"in {hooks.folder}, for {', '.join(hooks.workspaces)}"
    )
    return GuardStatus(
        Guard.COMMIT, True, where + (f", with {' and '.join(options)}" if options else ""), hooks.last_ran
    )


def _agent_guard(top: Path, memories: Sequence[Workspace]) -> GuardStatus:
    """Return the status of the agent hook.

    A host with its own workspace or home folder guards only its own memory, so it counts only if one of these
    memories is that host's.
    """
    layouts = {memory.layout.name for memory in memories}
    hosts = {
        name: adapter
        for name, adapter in ADAPTERS.items()
        if name in layouts or not (adapter.has_workspace or adapter.home)
    }
    files = [str(file) for adapter in hosts.values() for file in adapter.installed_in(top)]
    likeliest = next((name for name in hosts if name in layouts), next(iter(hosts)))
    detail = f"in {', '.join(files)}" if files else f"guardian init --agent {likeliest}"
    return GuardStatus(Guard.AGENT, bool(files), detail, _last_ran(memories, Guard.AGENT))


def _watch_guard(memories: Sequence[Workspace]) -> GuardStatus:
    is_on = any(map(watch.is_watched, memories))
    return GuardStatus(
        Guard.WATCH, is_on, "running" if is_on else "guardian watch", _last_ran(memories, Guard.WATCH)
    )


def _last_ran(memories: Sequence[Workspace], guard: Guard) -> datetime | None:
    times = (disk.modified(records.path_of(store_of(memory), LastLook, guard)) for memory in memories)
    return max(filter(None, times), default=None)
