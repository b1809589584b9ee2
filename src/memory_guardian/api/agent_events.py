"""What the agent hook does before a write, after a batch of calls, and at the start of a session."""

import hashlib
import os
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_guardian import hosts, rules
from memory_guardian.api.reminders import is_reminder_due, without_repeats
from memory_guardian.changes.uncommitted import with_baselines
from memory_guardian.errors import NoMemoryError
from memory_guardian.git.repo import find_top
from memory_guardian.guard.gate import Gate, stamp_of
from memory_guardian.guard.observe import Guard, last_look, observe
from memory_guardian.guard.write import Write, WriteVerdict, judge_write
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.store import records
from memory_guardian.store.records import LastLook
from memory_guardian.store.retention import take_snapshot
from memory_guardian.store.snapshots import SnapshotKind, current_files, store_of
from memory_guardian.workspace import discovery, disk, usage
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace, spelled_out

#: With the hook in both a plugin and the settings, each event arrives twice within so many seconds.
_ECHO_SECONDS = 10


def memories_of_session(place: Place, others: Sequence[str] = (), host: str = "") -> list[Workspace]:
    """Return the project's memories, those that hosts keep for it or for all projects, and `others`.

    With a `host`, add the memory in its home, and leave out what other hosts with a hook keep for themselves.
    """
    found: list[Workspace] = []
    for folder in (place.folder, *map(Path, others)):
        with suppress(NoMemoryError):
            found += (
                discovery.discover(replace(place, folder=folder)).with_siblings() if folder.is_dir() else []
            )
    kept = {folder: name for folder, name in _kept_by_hosts(place).items() if folder.is_dir()}
    found += [discovery.as_layout(place, folder, name, "") for folder, name in kept.items()]
    if home := _home_of(host, place):
        own = discovery.as_layout(place, home, host, hosts.HOSTS[host].usual_folder)
        found = [one for one in found if one.layout.name == host or not _is_private(one)]
        found += [own] if own.folder.is_dir() or store_of(own).path.exists() else []
    return list({memory.folder: memory for memory in reversed(found)}.values())[::-1]


def holder_of(place: Place, file: str, known: Sequence[Workspace] = ()) -> tuple[Workspace, str] | None:
    """The memory that a file is part of, or would be, and the file's path there."""
    full = Path(file).parent.resolve() / Path(file).name

    def holding(memories: Sequence[Workspace]) -> tuple[Workspace, str] | None:
        paths = (
            (one, full.relative_to(one.root).as_posix()) for one in memories if full.is_relative_to(one.root)
        )
        return next(((one, path) for one, path in paths if one.layout.watches(path)), None)

    with suppress(NoMemoryError):
        nearest = next(folder for folder in full.parents if folder.is_dir())
        return holding(known) or holding(discovery.discover(replace(place, folder=nearest)).with_siblings())
    return None


class Session:
    """The memories that an agent reaches from its working folder."""

    def __init__(self, place: Place, gate: Gate, files: Sequence[str] = (), host: str = "") -> None:
        """`files` are those that the event is about."""
        self._place, self._gate = place, gate
        self._stamps = {str(path): stamp_of(str(path)) for path in _discovery_reads(place, host)}
        self._memories = memories_of_session(place, gate.others, host)
        self._holders: dict[str, tuple[Workspace, str]] = {}
        for file in files:
            if holder := holder_of(place, file, self._memories):
                self._holders[file] = holder
                if not any(_is_same(holder[0], one) for one in self._memories):
                    self._memories.append(holder[0])
                    gate.others.append(str(holder[0].folder))

    def snapshot(self, summary: str) -> None:
        """Snapshot whatever has changed, and leave its damage for `news` to report."""
        for memory in self._memories:
            if not self._gate.has(_stamps_of(memory)):
                take_snapshot(store_of(memory), summary)

    def news(self, summary: str) -> list[Finding]:
        """Snapshot whatever has changed, and return the damage that the agent has not been told of."""
        changes = self._observe(summary).items()
        return [f for memory, own in changes if own for f in without_repeats(memory, own, are_all=False)]

    def _observe(self, summary: str) -> dict[Workspace, list[Finding]]:
        found, stamps = {}, dict(self._stamps)
        for memory in self._memories:
            own = _stamps_of(memory)
            if not self._gate.has(own):
                found[memory] = observe(memory, Guard.AGENT, summary)[1]
            stamps |= own
        places = [
            str(one.root / place)
            for one in self._memories
            for place in one.layout.places
            if place or not one.layout.shares_root
        ]
        self._gate.save(
            stamps,
            places,
            [str(records.path_of(store_of(one), LastLook, Guard.AGENT)) for one in self._memories],
        )
        return found

    def standing_damage(self) -> list[Finding]:
        """Return all current damage, even if it was reported before."""
        self._observe("at the start of a session")
        found = []
        for memory in self._memories:
            findings = rules.run(with_baselines(memory, memory.on_disk()), rules.DAMAGE)
            errors = spelled_out(
                memory, (finding for finding in findings if finding.severity is Severity.ERROR)
            )
            found += without_repeats(memory, errors, are_all=True)
        return found

    def overdue_upkeep(self) -> str:
        """Return the `fix` command for a memory whose upkeep is overdue, at most once a week."""
        overdue = [memory for memory in self._memories if is_reminder_due(memory)]
        return overdue[0].command("fix", "--yes", alone=False) if overdue else ""

    def text_of(self, file: str) -> str | None:
        """Return a file's text, which is empty if it does not exist yet, or None if it is not memory."""
        if file not in self._holders:
            return None
        memory, path = self._holders[file]
        old = disk.lazy_file(memory.root / path, memory.config)
        return Note(path, old).text if old else ""

    def judge(self, write: Write) -> WriteVerdict:
        """Return the first objection of any memory to a write whose files are given by their full paths."""
        texts: dict[Workspace, dict[str, str | None]] = {}
        for file, (memory, path) in self._holders.items():
            if file in write.texts:
                texts.setdefault(memory, {})[path] = write.texts[file]
        verdicts = [
            judge_write(memory, replace(write, texts=own, is_intrusion=self._intrudes_on(memory)))
            for memory, own in texts.items()
        ]
        return next((verdict for verdict in verdicts if verdict.findings), WriteVerdict())

    def _intrudes_on(self, memory: Workspace) -> bool:
        """The agent that generates a host's memory works in that folder, and may rewrite it freely."""
        return memory.layout.is_hosts_own and not self._place.folder.resolve().is_relative_to(memory.folder)

    def remember_original(self, text: str) -> None:
        """Where nothing was ever saved, the host's copy of what it has just overwritten is the only one."""
        for memory, path in self._holders.values():
            if not (store := store_of(memory)).snapshots():
                files = current_files(memory)[0] | {path: file_of(text.encode(errors="replace"))}
                with store.locked():
                    store.save(SnapshotKind.AUTOMATIC, f"before a write to {path}", files, {})

    def is_echo(self, event: str) -> bool:
        """Whether this very event and message were handled a moment ago."""
        if not self._memories:
            return False
        digest = hashlib.sha256(event.encode(errors="replace")).hexdigest()[:24]
        with last_look(self._memories[0], Guard.AGENT) as last:
            now = time.time()  # only with the lock held is it later than the twin's
            recent = {said: when for said, when in last.said.items() if 0 <= now - when < _ECHO_SECONDS}
            records.write(
                store_of(self._memories[0]), replace(last, said={digest: now} | recent), Guard.AGENT
            )
        return digest in recent


def record_read(place: Place, file: str) -> None:
    """Note that the agent has read this file, if it is a note."""
    if (holder := holder_of(place, file)) and holder[0].layout.holds(holder[1]):
        usage.record_read(*holder)


def write_appends(session: str) -> bool:
    """Whether a host's write tool appends to the file in the session with this id."""
    return any(host.adapter.appends_in(session) for host in hosts.HOSTS.values() if host.adapter)


def _is_same(one: Workspace, other: Workspace) -> bool:
    return one.folder == other.folder


def _home_of(host: str, place: Place) -> Path | None:
    """Return the folder from which this host takes its hooks, if that is in the user's home."""
    adapter = hosts.HOSTS[host].adapter if host else None
    return adapter.home(place.folder.resolve()).resolve() if adapter and adapter.home else None


def _is_private(memory: Workspace) -> bool:
    """Whether a host that has a hook of its own keeps this memory in the user's home."""
    host = hosts.HOSTS[memory.layout.name]
    return bool(host.adapter) and host.is_home(memory.root)


def _kept_by_hosts(place: Place) -> dict[Path, str]:
    shared = {
        folder.resolve(): name for name, host in hosts.HOSTS.items() for folder in host.shared_memories()
    }
    return discovery.project_memories(place.folder.resolve()) | shared


def _discovery_reads(place: Place, host: str) -> set[Path]:
    """The folders in which a new name could make memory appear for this place."""
    top = find_top(place.folder.resolve()) or place.folder.resolve()
    read = {top / CONFIG_FILE, *_kept_by_hosts(place)}
    if home := _home_of(host, place):
        read.add(home / hosts.HOSTS[host].usual_folder)
    listing = disk.listing(top)

    def recording(folder: str) -> Collection[str]:
        read.add(top / folder)
        return listing(folder)

    hosts.detect(recording)
    return read


def _stamps_of(memory: Workspace) -> dict[str, list[int] | None]:
    walk = disk.walk(memory.root, memory.layout, memory.config, follow_links=True)
    paths = (
        os.path.join(memory.root, path)
        for path in (*walk.files, *walk.folders, *memory.layout.scope, CONFIG_FILE)
    )
    return {path: stamp_of(path) for path in map(os.path.normpath, paths)}
