"""`log`: what changed in memory, from commits and snapshots."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from memory_guardian.api.places import memories_holding, that_know
from memory_guardian.changes.past import steps_of
from memory_guardian.git import history
from memory_guardian.memory.findings import INTERNAL
from memory_guardian.memory.memory import Memory
from memory_guardian.recovery.events import Search
from memory_guardian.recovery.log import NoteChange, changes_in
from memory_guardian.store.snapshots import store_of
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace

_WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Log:
    #: Newest first.
    changes: tuple[NoteChange, ...]
    since: str
    #: The prefix for commands on these memories, such as "guardian -C DIR".
    command: str = field(default="", repr=False, metadata=INTERNAL)


def log(place: Place, typed: Sequence[str] = (), since: str | None = None) -> Log:
    """Return the changes to the `typed` paths, or to all notes.

    Without `since`, it covers the past week or, if that had no changes, the week before the last change.
    """
    chosen = that_know(memories_holding(place, typed), since)
    since = since or max(last_week(workspace, paths) for workspace, paths in chosen)
    changes: dict[tuple[str, str, int], NoteChange] = {}  # memories at one root share their instruction files
    for workspace, paths in chosen:
        for change in changes_of(workspace, workspace.on_disk(), since, paths):
            if (key := (change.rev, change.path, change.lost)) not in changes or change.loaded:
                changes[key] = change
    newest_first = sorted(changes.values(), key=lambda change: change.date, reverse=True)
    return Log(tuple(newest_first), since, chosen[0][0].command(alone=len(chosen) == 1))


def changes_of(workspace: Workspace, now: Memory, since: str, paths: Sequence[str] = ()) -> list[NoteChange]:
    """Return one memory's changes, with their paths as reports display them."""
    is_in_git = bool(workspace.repo and workspace.repo.head) and not store_of(workspace).find(since)
    shown = workspace.shown
    return [
        replace(change, path=shown(change.path), moved_from=change.moved_from and shown(change.moved_from))
        for change in changes_in(steps_of(workspace, now, since), now, Search(paths), is_in_git=is_in_git)
    ]


def last_week(workspace: Workspace, paths: Sequence[str] = ()) -> str:
    """Return the day a week ago or, if nothing changed since, a week before the last change."""
    repo = workspace.repo
    commits = (
        history.commits(repo, ["HEAD"], paths or workspace.layout.scope, "-1") if repo and repo.head else []
    )
    days = [commit.authored.date() for commit in commits] or [
        s.taken.date() for s in store_of(workspace).snapshots()
    ]
    latest = max(days, default=workspace.today)
    return str((workspace.today if latest >= workspace.today - _WEEK else latest) - _WEEK)
