"""`watch`: guard memory by watching its files, which works with any host."""

import gc
import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import date
from threading import Event

from memory_guardian.analysis.caps import cut_paths
from memory_guardian.changes.finish import finish
from memory_guardian.edits.draft import Draft
from memory_guardian.errors import GuardianError
from memory_guardian.guard import mend
from memory_guardian.guard.observe import Guard, observe
from memory_guardian.guard.rollout import cut_files, record_rollout, roll_out
from memory_guardian.guard.watch import quiet_moments
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.memory import Memory
from memory_guardian.store.journal import Actor
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.paths import folders_above
from memory_guardian.workspace import disk
from memory_guardian.workspace.workspace import Workspace

_GIT_WAIT_SECONDS = 10


@dataclass(frozen=True)
class News:
    """What the watcher found and did after one change to a memory."""

    #: The remaining damage, the logs that were merged back, and any error from checking or repairing.
    findings: tuple[Finding, ...] = ()
    mended: tuple[str, ...] = ()
    trouble: str = ""
    #: The files that had old records moved out, since the host would have cut them.
    rolled: tuple[str, ...] = ()


def watch(
    memories: Sequence[Workspace], *, may_mend: bool, today: Callable[[], date], stop: Event
) -> Iterator[News]:
    """Check memory each time writes to it pause, and yield the result, until `stop` is set.

    Git's index and HEAD are never changed.
    """
    with _only_watcher(memories):
        last_trouble = ""
        for turn, _ in enumerate(quiet_moments(lambda: _watched(memories), stop)):
            for memory in memories:
                news = look(memory.reopened(today()), may_mend=may_mend, is_first=not turn)
                yield replace(news, trouble="") if news.trouble == last_trouble else news
                last_trouble = news.trouble
            gc.collect()  # which also ends the git processes of this round


def is_watched(workspace: Workspace) -> bool:
    """Return whether a watcher is running on this memory."""
    if not store_of(workspace).path.exists():
        return False
    try:
        with _only_watcher([workspace]):
            return False
    except GuardianError:
        return True


@contextmanager
def _only_watcher(memories: Sequence[Workspace]) -> Iterator[None]:
    with ExitStack() as locks:
        try:
            for memory in memories:
                locks.enter_context(store_of(memory).locked("lock-watching", seconds=0.2))
        except GuardianError:
            raise GuardianError(
                "This memory is being watched already.", "Stop the other `guardian watch` first."
            ) from None
        yield


def look(workspace: Workspace, *, may_mend: bool, is_first: bool = False) -> News:
    """Check what has changed since the last check and, with `may_mend`, repair what can be repaired."""
    found: list[Finding] = []
    try:
        _wait_for_git(workspace)
        change, found = observe(workspace, Guard.WATCH, "seen by watch")
        lost = [finding.path for finding in found if finding.rule == "lost-content" and may_mend]
        logs, draft = mend.log_losses(workspace, Guard.WATCH, change, lost), Draft(change.memory)
        mend.keep_both(draft, logs.accidents)
        draft.held = lost
        rolled = roll_out(
            workspace, draft, _overgrown(workspace, change.memory, is_first) if may_mend else ()
        )
        if logs.accidents or rolled:
            summary = "Merge an overwritten log back" if logs.accidents else "Move old records out"
            finish(workspace, draft, summary).write(Actor.GUARD)
            record_rollout(workspace, draft, rolled)
    except (GuardianError, OSError) as error:
        return News(tuple(found), trouble=str(error))
    settled = {("lost-content", loss.note.path) for loss in (*logs.accidents, *logs.meant)}
    settled |= {("not-loaded", path) for path in rolled if path not in cut_paths(draft.memory)}
    return News(
        tuple(finding for finding in found if (finding.rule, finding.path) not in settled),
        tuple(dict.fromkeys(loss.note.path for loss in logs.accidents)),
        rolled=tuple(rolled),
    )


def _overgrown(workspace: Workspace, memory: Memory, is_first: bool) -> list[str]:
    """Return the files that the host cuts. One that git has just checked out is left as git wrote it."""
    paths, repo = cut_files(memory), workspace.usable_repo
    if not paths or repo is None:
        return paths
    written = memory.differs_from(workspace.at_commit(repo.head))
    return [] if repo.unfinished_action else [path for path in paths if is_first or path in written]


def _wait_for_git(workspace: Workspace) -> None:
    """Wait a limited time for git to release its index lock.

    In the middle of a checkout, the files are from one branch while HEAD is still on another.
    """
    repo, deadline = workspace.usable_repo, time.monotonic() + _GIT_WAIT_SECONDS
    while repo and (repo.git_dir / "index.lock").exists() and time.monotonic() < deadline:
        time.sleep(0.1)


def _watched(memories: Sequence[Workspace]) -> dict[str, Collection[str] | None]:
    """Return the folders to watch, each with the names that matter in it, or None if all do.

    Memory's own folders are watched whole. A folder above them is watched only for names that lead to memory.
    """
    whole, leading = set(), dict[str, set[str]]()
    for memory in memories:
        try:
            found: Collection[str] = disk.walk(
                memory.root, memory.layout, memory.config, follow_links=True
            ).folders
        except GuardianError:  # `look` reports the error
            found = memory.layout.places
        whole |= {os.path.normpath(memory.root / folder) for folder in found}
        for path in filter(None, memory.layout.scope):
            for step in (memory.root / above for above in (*folders_above(path), path)):
                leading.setdefault(str(step.parent), set()).add(step.name)
    folders: dict[str, Collection[str] | None] = {**leading, **dict.fromkeys(whole)}
    if not any(map(os.path.isdir, folders)):
        raise GuardianError(
            f"{memories[0].root} is gone.", "Make the folder again, and run `guardian recover` there."
        )
    return {folder: names for folder, names in folders.items() if os.path.isdir(folder)}
