"""`sync`: merge each memory with the remote in a private copy, push, and only then write incoming changes."""

import os
import random
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memory_guardian.api.sync_members import LeftOut, Member, members_of
from memory_guardian.changes.finish import finish
from memory_guardian.changes.uncommitted import keep_open
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.merged import replace_with
from memory_guardian.errors import GuardianError
from memory_guardian.git.repo import find_top
from memory_guardian.memory.findings import Finding, Severity, as_argument
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.tree import File, blob_id
from memory_guardian.store import journal
from memory_guardian.store.journal import Actor
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import store_of
from memory_guardian.sync.bases import Base, Bases, read_bases, save_bases
from memory_guardian.sync.keys import label_of
from memory_guardian.sync.mirror import Fetched, Mirror, PushRejectedError
from memory_guardian.sync.reconcile import Exchange, Held, reconcile
from memory_guardian.sync.settings import SyncSettings, read_sync_settings, save_sync_settings
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace.atomic import ChangedError
from memory_guardian.workspace.discovery import Place

#: How often a sync starts over because another machine pushed first, or an agent wrote meanwhile.
_MOST_ROUNDS = 6


@dataclass(frozen=True)
class HeldNote:
    path: str
    rule: str
    #: The command that deals with the fault.
    command: str


@dataclass(frozen=True)
class Synced:
    """What one memory sends and receives."""

    name: str
    folder: Path
    sent: tuple[str, ...]
    received: tuple[str, ...]
    conflicts: tuple[str, ...]
    held: tuple[HeldNote, ...]
    #: Those of the sent and received notes that are deletions.
    deleted: tuple[str, ...]
    #: The notes that hold a forgotten statement in other words.
    reworded: tuple[str, ...]


@dataclass(frozen=True)
class SyncReport:
    remote: str
    memories: tuple[Synced, ...]
    left_out: tuple[LeftOut, ...]
    #: The projects that the remote has memory of, and that are not on this machine.
    waiting: tuple[str, ...]
    applied: bool = False
    #: Why incoming changes could not be written. The next sync tries again.
    failures: tuple[str, ...] = ()
    way_back: str = ""


@dataclass(frozen=True)
class _Step:
    member: Member
    memory: Memory
    base: Base
    exchange: Exchange


def settings_for(place: Place, remote: str | None, name: str | None) -> SyncSettings:
    """Return the user's settings, with this remote, and with this name for the project at the place."""
    settings = read_sync_settings()
    if remote is not None:
        if not remote.strip() or remote.startswith("-"):
            raise GuardianError(
                f"'{remote}' is not a remote.", "Give a git URL, or a bare repository's path."
            )
        is_path = os.path.isdir(place.folder / remote)
        settings = replace(settings, remote=str((place.folder / remote).resolve()) if is_path else remote)
    if not settings.remote:
        raise GuardianError(
            "No remote has been set.", "Make an empty, private git repository, and run: guardian sync URL"
        )
    project = find_top(place.folder.resolve()) or place.folder.resolve()
    return settings if name is None else with_name(settings, project, name)


def with_name(settings: SyncSettings, project: Path, name: str) -> SyncSettings:
    if not any(map(str.isalnum, name)):
        raise GuardianError(f"'{name}' is not a valid project name.", "Use letters or digits.")
    return replace(settings, names=settings.names | {str(project): name})


def preview(place: Place, settings: SyncSettings) -> SyncReport:
    """Return what a sync would do. Nothing is sent, and no note is written."""
    mirror = Mirror(settings.remote)
    with mirror.locked():
        fetched = mirror.fetch()
        members, left_out = members_of(place, settings, fetched.memories)
        return _report(mirror, fetched, _steps(mirror, fetched, _bases(mirror, fetched), members), left_out)


def sync(place: Place, settings: SyncSettings) -> SyncReport:
    """Exchange all changes with the remote, and remember the settings."""
    mirror, confirmed, done = Mirror(settings.remote), time.time_ns(), list[_Step]()
    with mirror.locked():
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            fetched = mirror.fetch()
            if settings != read_sync_settings():
                save_sync_settings(settings)
            bases, (members, left_out) = (
                _bases(mirror, fetched),
                members_of(place, settings, fetched.memories),
            )
            steps = _steps(mirror, fetched, bases, members)
            try:
                _send(mirror, fetched, bases, steps)
            except PushRejectedError:
                time.sleep(random.uniform(0, 0.5))  # so that two machines do not collide again
                if not rounds_left or mirror.fetch().commit == fetched.commit:
                    raise
                continue
            errors = [_receive(mirror, bases, step, confirmed) for step in steps]
            failures = list(filter(None, errors))
            done += (_unreceived(step) if error else step for step, error in zip(steps, errors, strict=True))
            # Two checkouts of one project share a folder in the remote, and need another round to get each
            # other's changes.
            is_shared = len({member.key for member in members}) < len(members)
            was_overtaken = any(isinstance(error, ChangedError) for error in failures)
            if not was_overtaken and not (is_shared and any(step.exchange.outgoing for step in steps)):
                break
    report = replace(
        _report(mirror, fetched, done, left_out), applied=True, failures=tuple(map(str, failures))
    )
    written = [step.member.workspace for step in done if step.exchange.incoming]
    return replace(report, way_back=written[0].command("undo", alone=False)) if written else report


def _bases(mirror: Mirror, fetched: Fetched) -> Bases:
    """Return the saved merge bases, or none if the remote was emptied or its history replaced.

    Without bases, a note that is missing from the remote is not mistaken for a deletion.
    """
    bases = read_bases(mirror)
    if mirror.descends(fetched.commit, bases.commit):
        return bases
    mirror.drop_old_history()
    return Bases()


def _steps(mirror: Mirror, fetched: Fetched, bases: Bases, members: Sequence[Member]) -> list[_Step]:
    steps, remote = [], dict(fetched.memories)
    for member in members:
        store, base = store_of(member.workspace), bases.memories.get(str(member.workspace.folder), Base())
        base = base.after_undos(store) if base.key == member.key else Base(member.key)
        memory, theirs = member.workspace.on_disk(follow_links=False), remote.get(member.key, {})
        common = {path: mirror.file(blob) for path, blob in base.blobs.items()}
        exchange = reconcile(memory, common, theirs, journal.accepted(store))
        remote[member.key] = {path: file for path, file in {**theirs, **exchange.outgoing}.items() if file}
        steps.append(_Step(member, memory, base, exchange))
    return steps


def _send(mirror: Mirror, fetched: Fetched, bases: Bases, steps: Sequence[_Step]) -> None:
    """Push. The remote then has all of this machine's changes, so the local files are the new base."""
    changes = {f"{s.member.key}/{path}": file for s in steps for path, file in s.exchange.outgoing.items()}
    merged = [
        s.exchange.local[path] for s in steps for path in s.exchange.outgoing if path in s.exchange.local
    ]
    before = replace(bases, memories=dict(bases.memories))
    bases.commit = mirror.push(fetched.commit, changes, merged) if changes else fetched.commit
    for step in steps:
        sent = {path: step.exchange.local.get(path) for path in step.exchange.results}
        bases.memories[str(step.member.workspace.folder)] = _with_files(step.base, sent)
    if bases != before:
        save_bases(mirror, bases)


def _receive(mirror: Mirror, bases: Bases, step: _Step, confirmed: int) -> GuardianError | None:
    """Write what came in and take a snapshot. Return the error that prevented it, if any."""
    workspace, incoming = step.member.workspace, step.exchange.incoming
    base, store = bases.memories[str(workspace.folder)], store_of(workspace)
    lost = [held.path for held in step.exchange.held if held.rule == "lost-content"]
    try:
        if lost and base.snapshot:
            found = (
                Finding("lost-content", Severity.ERROR, path, "", "", since=base.snapshot) for path in lost
            )
            keep_open(workspace, step.memory, found, ())
        if incoming:
            draft = Draft(step.memory)
            for path, file in incoming.items():
                replace_with(draft, path, file.data if file else None, "from another machine")
            operation = finish(workspace, draft, "Sync").write(Actor.COMMAND, confirmed)
            replaced = {str(operation.number): {path: base.blobs.get(path, "") for path in incoming}}
            base = replace(_with_files(base, incoming), replaced=base.replaced | replaced)
        if base != step.base:
            snapshot = take_snapshot(store, "synced")
            bases.memories[str(workspace.folder)] = base if lost else replace(base, snapshot=snapshot.short)
            save_bases(mirror, bases)
    except GuardianError as error:
        return error
    return None


def _unreceived(step: _Step) -> _Step:
    """Return the step as a report must give it when its incoming changes could not be written."""
    local = {path: file for path, file in step.exchange.results.items() if file}
    return replace(step, exchange=replace(step.exchange, local=local))


def _with_files(base: Base, files: dict[str, File | None]) -> Base:
    blobs = base.blobs | {
        path: file.blob or blob_id(file.data) if file else "" for path, file in files.items()
    }
    return replace(base, blobs={path: blob for path, blob in blobs.items() if blob})


def _report(
    mirror: Mirror, fetched: Fetched, steps: Sequence[_Step], left_out: Sequence[LeftOut]
) -> SyncReport:
    rounds: dict[Path, list[_Step]] = {}
    for step in steps:
        rounds.setdefault(step.member.workspace.folder, []).append(step)
    here = {step.member.key for step in steps}
    return SyncReport(
        mirror.remote,
        tuple(map(_synced, rounds.values())),
        tuple(left_out),
        tuple(label_of(key) for key in fetched.memories if key not in here),
    )


def _synced(rounds: Sequence[_Step]) -> Synced:
    workspace, last = rounds[-1].member.workspace, rounds[-1]

    def paths(of: Callable[[Exchange], Collection[str]]) -> tuple[str, ...]:
        return tuple(sorted({path for step in rounds for path in of(step.exchange) if is_markdown(path)}))

    def command(held: Held) -> str:
        if held.rule != "lost-content":
            return workspace.command(
                *(["check"] if held.rule == "unreadable" else ["fix"]), "--select", held.rule
            )
        since = ["--since", last.base.snapshot] if store_of(workspace).find(last.base.snapshot) else []
        return workspace.command("recover", *since, as_argument(held.path))

    return Synced(
        workspace.name,
        workspace.folder,
        paths(lambda exchange: exchange.outgoing),
        paths(lambda exchange: exchange.incoming),
        paths(lambda exchange: exchange.conflicts),
        tuple(HeldNote(held.path, held.rule, command(held)) for held in last.exchange.held),
        paths(lambda one: [path for path, file in (one.outgoing | one.incoming).items() if file is None]),
        paths(lambda exchange: exchange.reworded),
    )
