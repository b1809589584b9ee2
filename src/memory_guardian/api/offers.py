"""The guards that `init` can offer: those that suit a user's memories and are not set up yet."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memory_guardian.api.agent_events import memories_of_session
from memory_guardian.api.agents import ADAPTERS
from memory_guardian.api.places import memory_in_home
from memory_guardian.errors import GuardianError
from memory_guardian.git.repo import find_top
from memory_guardian.guard.install import hook_status
from memory_guardian.guard.observe import Guard
from memory_guardian.hosts import HOSTS
from memory_guardian.workspace import discovery
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Offer:
    guard: Guard
    workspace: Workspace
    #: Where it would be set up, and for the agent hook, in which host.
    folder: Path
    host: str = ""


def memories_to_guard(place: Place) -> list[Workspace]:
    """Return the memories at a place and, unless a folder was named, those in the user's home."""
    if place.is_named:
        with suppress(GuardianError):
            return discovery.discover(place).with_siblings()
        return []
    found = {memory.folder: memory for memory in memories_of_session(place)}
    for root, layout in discovery.all_of_user().items():
        with suppress(GuardianError):
            memory = memory_in_home(place, root, layout)
            found.setdefault(root / memory.layout.folder, memory)
    return list(found.values())


def offers_for(memories: Sequence[Workspace]) -> list[Offer]:
    """Return the guards to offer, at most one for each repository and for each host's hook settings."""
    offers = (offer for memory in memories for offer in _offers(memory))
    return list({(offer.guard, offer.folder, offer.host): offer for offer in offers}.values())


def lacks_hooks(workspace: Workspace) -> bool:
    """Return whether the commit hooks could be installed for this workspace, but are not."""
    repo = workspace.usable_repo
    return bool(repo and not HOSTS[workspace.layout.name].replaces_hooks and not hook_status(repo).installed)


def suits_mcp_instead(memory: Workspace) -> bool:
    """Whether its host has no agent hook. A memory that all projects share gets no server of its own."""
    host = HOSTS[memory.layout.name]
    return host.adapter is None and not host.is_home(memory.root)


def _offers(memory: Workspace) -> Iterator[Offer]:
    host = HOSTS[memory.layout.name]
    folder = _folder_for_agent_hook(memory)
    if folder and not ADAPTERS[host.name].installed_in(folder):
        yield Offer(Guard.AGENT, memory, folder, host.name)
    if lacks_hooks(memory):
        yield Offer(Guard.COMMIT, memory, memory.root)
    elif not folder and (host.replaces_hooks or not memory.usable_repo):
        yield Offer(Guard.WATCH, memory, memory.root)


def _folder_for_agent_hook(memory: Workspace) -> Path | None:
    """Return where to set the agent hook up, or None if the host has none or this is only a backup."""
    host = HOSTS[memory.layout.name]
    if host.adapter is None:
        return None
    if host.adapter.home:
        home = host.adapter.home(memory.root).resolve()
        return home if memory.root.is_relative_to(home) else None
    if host.is_home(memory.root):  # it is guarded from there for every project
        return Path.home()
    return memory.root if host.adapter.has_workspace else find_top(memory.root) or memory.root
