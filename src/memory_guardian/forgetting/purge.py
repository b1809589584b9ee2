"""Remove forgotten text from a snapshot store: its snapshots, its journal and its trash.

Each step leaves the store consistent. Snapshots are rewritten last, so that a rerun after an interruption
still finds the text.
"""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from memory_guardian.forgetting.plan import renamed
from memory_guardian.forgetting.query import Query
from memory_guardian.memory.forgotten import Forgotten, read_forgotten
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import File, file_of
from memory_guardian.memory.waiver import Removal, Waiver
from memory_guardian.store import journal
from memory_guardian.store.journal import Operation
from memory_guardian.store.rewrite import replace_snapshots, rewritten
from memory_guardian.store.snapshots import Store
from memory_guardian.text.paths import is_markdown
from memory_guardian.text.splice import Edit, splice
from memory_guardian.workspace import disk
from memory_guardian.workspace.atomic import write_whole


@dataclass(frozen=True)
class Purge:
    query: Query
    forgotten: Forgotten
    #: The notes that stay in memory although their names contain the words.
    kept_names: Collection[str]
    #: Filled while the store is rewritten: the new path of each renamed file, and each new fingerprint.
    paths: dict[str, str] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)

    def path_of(self, layout: Layout, path: str) -> str:
        is_fixed = path in self.kept_names or path in layout.single_files or not is_markdown(path)
        if not is_fixed and (new := renamed(layout, self.query, path)) != path:
            self.paths[path] = new
        return self.paths.get(path, path)

    def summary_of(self, summary: str) -> str:
        return self.query.out_of(summary) if self.query.matches(summary) else summary

    def file_of(self, path: str, file: File) -> File | None:
        """Return the file without the forgotten text. A non-Markdown file loses each matching line."""
        if is_markdown(path):
            if (new := self.forgotten.out_of_file(path, file)) and new is not file:
                self.fingerprints[Note(path, file).fingerprint] = Note(path, new).fingerprint
            return new
        note = Note(path, file)
        is_text = not (note.why_unreadable or file.is_link or path.endswith(".forgotten"))
        lines = enumerate(note.lines if is_text and self.query.matches(note.text) else (), 1)
        edits = [Edit(number - 1, number, ()) for number, line in lines if self.query.matches(line)]
        return file_of(splice(file.data, edits), file.mode) if edits else file


def purge_store(store: Store, purge: Purge) -> None:
    layout = store.workspace.layout
    with store.locked():
        operations = journal.operations(store)
        for operation in operations:
            for path in operation.paths:
                purge.path_of(layout, path)
            if _has_forgotten_it(store, operation, purge):
                journal.forget(store, operation)
        commits = rewritten(store, partial(purge.path_of, layout), purge.file_of, purge.summary_of)
        for operation in journal.operations(store):
            journal.record(store, _purged(store, operation, purge))
        numbers = {str(operation.number) for operation in operations}
        for folder in (one for one in store.path.glob("trash/*") if one.name not in numbers):
            shutil.rmtree(folder)  # drafts that a rollback left
        rename_in_records(store.path.glob("**/*.json"), purge.paths)
        replace_snapshots(store, commits)


def rename_in_records(files: Iterable[Path], paths: Mapping[str, str]) -> None:
    """Replace each old path with its new one in Guardian's JSON records."""
    for file in list(files) if paths else ():
        old = new = file.read_text(encoding="utf-8", errors="replace")
        for path, target in paths.items():
            new = new.replace(json.dumps(path), json.dumps(target))
        if new != old:
            write_whole(file, new.encode())


def _has_forgotten_it(store: Store, operation: Operation, purge: Purge) -> bool:
    """Whether this operation is a `forget` of the purged text. Undoing it now would only drop its record."""
    record = store.workspace.layout.forgotten_file
    if record not in operation.paths:
        return False
    before, after = (
        read_forgotten(store.files(side).get(record)) for side in (operation.before, operation.after)
    )
    return not purge.forgotten.digests.isdisjoint(before.digests ^ after.digests)


def _purged(store: Store, operation: Operation, purge: Purge) -> Operation:
    """Purge the operation's trash, and return its record without the text."""
    trash = dict(operation.trash)
    for copy in journal.trash_of(store, operation.number).glob("*"):
        path, size = trash.get(copy.name, ("note.md", 0))
        if (old := disk.read_exact(copy)) and (new := purge.file_of(path, old)) is not old:
            write_whole(copy, data := new.data if new else b"")
            trash[copy.name] = (path, len(data) if size == old.size else size)
    removals = tuple(
        Removal(
            one.path,
            frozenset(line for line in one.lines if not purge.forgotten.holds(one.path, line)),
            one.versions | {purge.fingerprints.get(version, version) for version in one.versions},
        )
        for one in operation.waiver.removals
    )
    waiver = Waiver(
        removals, frozenset(one for one in operation.waiver.findings if not purge.query.matches(one))
    )
    folders = [folder for folder in operation.new_folders if not purge.query.matches(folder)]
    summary = purge.summary_of(operation.summary)
    return replace(operation, summary=summary, trash=trash, waiver=waiver, new_folders=folders)
