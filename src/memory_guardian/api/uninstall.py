"""`uninstall`: find all that Guardian has set up, here or anywhere, and remove it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from memory_guardian.api import agents
from memory_guardian.api.agents import AgentRemoval
from memory_guardian.api.places import memories_at
from memory_guardian.errors import GitError, GuardianError
from memory_guardian.git.repo import Repo, find_top, open_repo
from memory_guardian.guard import install, merge_driver, schedule, upkeep
from memory_guardian.guard.gate import gates_folder
from memory_guardian.hosts import HOSTS
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace import folders
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.set_up_places import set_up_places
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Uninstall:
    """What would be removed, waiting for someone to confirm it."""

    #: The repositories that have the git hooks or the merge driver.
    repos: tuple[Repo, ...]
    agents: AgentRemoval
    schedules: tuple[Path, ...]
    #: The folders of snapshots, and with --purge those of indexes and other records too.
    stores: tuple[Path, ...]
    purges: bool
    #: What the owner must remove, such as a plugin or a line in the crontab.
    steps: tuple[str, ...]
    memories: tuple[Workspace, ...]

    @property
    def is_empty(self) -> bool:
        return not (self.repos or self.agents.changes or self.schedules or (self.purges and self.stores))


def propose_uninstall(place: Place, *, purge: bool) -> Uninstall:
    """Return what to remove for the project at a place or, with --all, for every known project."""
    here = place.folder.resolve()
    memories = _memories(replace(place, is_everywhere=False))
    tops = [find_top(here) or here, *(memory.root for memory in memories if not memory.project)]
    if place.is_everywhere:
        memories += _memories(place)
        tops += [*set_up_places(), *(memory.project or memory.root for memory in memories)]
        tops += (project for host in HOSTS.values() for project in host.projects())
    tops = [top for top in dict.fromkeys(tops) if top.is_dir()]
    repos = list({repo.common_dir: repo for repo in filter(None, map(_repo_of, tops))}.values())
    statuses = {repo: install.hook_status(repo) for repo in repos}
    removal = agents.propose_removal(*tops, of_user=place.is_everywhere)
    jobs = (
        [None] if place.is_everywhere else [*tops, *(memory.project for memory in memories if memory.project)]
    )
    schedules = tuple(dict.fromkeys(path for folder in jobs for path in schedule.installed_files(folder)))
    steps = [*removal.steps]
    steps += (
        f"Remove Guardian's lines from {s.manager}'s settings in {r.git.folder}."
        for r, s in statuses.items()
        if s.is_in_manager
    )
    if not schedules and any(upkeep.upkeep_of(memory).scheduled for memory in memories):
        steps.append("If you added the weekly job to your crontab or the Task Scheduler, remove it there.")
    if not place.is_everywhere and agents.propose_removal(*tops, of_user=True) != removal:
        steps.append("Guardian is also in your user-level settings. See: guardian uninstall --all")
    return Uninstall(
        tuple(r for r, s in statuses.items() if install.has_scripts(r) or merge_driver.is_installed(r)),
        removal,
        schedules,
        tuple(path for path in dict.fromkeys(_stores(place, repos, memories, purge)) if path.exists()),
        purge,
        tuple(steps),
        tuple(memories),
    )


def uninstall(removal: Uninstall) -> None:
    agents.apply_removal(removal.agents)
    for repo in removal.repos:
        install.uninstall(repo)
        merge_driver.uninstall(repo)
    schedule.uninstall(removal.schedules)
    for memory in removal.memories:
        upkeep.update(memory, scheduled="")
    for folder in removal.stores if removal.purges else ():
        folders.remove(folder)


def _memories(place: Place) -> list[Workspace]:
    """Return the memories at a place, or none on an error, so that broken settings cannot block removal."""
    with suppress(GuardianError):
        return memories_at(place)
    return []


def _repo_of(folder: Path) -> Repo | None:
    with suppress(GitError):
        return open_repo(folder)
    return None


def _stores(
    place: Place, repos: Sequence[Repo], memories: Sequence[Workspace], purge: bool
) -> Iterator[Path]:
    yield from (repo.common_dir / "guardian" for repo in repos)
    if not purge:
        yield from (store_of(memory).path for memory in memories if memory.usable_repo is None)
    elif place.is_everywhere:
        yield from (folders.user_state(""), folders.cache_root(), folders.user_settings(""))
        yield Path(gates_folder()).parent  # on Windows and macOS, it is outside the cache folder
    else:
        yield from (folder for memory in memories for folder in (memory.state_folder, memory.cache_folder))
