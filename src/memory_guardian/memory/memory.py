"""Memory as one value: a tree of files, read through a layout, on a given day."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, TypeVar, cast

from memory_guardian.memory import reviewed
from memory_guardian.memory.forgotten import Forgotten
from memory_guardian.memory.known_secrets import NONE_KNOWN, KnownSecrets
from memory_guardian.memory.layout import Layout, Role
from memory_guardian.memory.misdated import misdated
from memory_guardian.memory.note import Note
from memory_guardian.memory.settings import Config
from memory_guardian.memory.strays import Stray
from memory_guardian.memory.tree import File, Tree, same_bytes
from memory_guardian.memory.verdicts import Untrue
from memory_guardian.memory.waiver import Waiver
from memory_guardian.text.dates import date_of_path, find_date
from memory_guardian.text.paths import folders_above, is_markdown

_View = TypeVar("_View")


@dataclass(frozen=True, eq=False)
class Baseline:
    """An earlier state that text may have been lost from."""

    memory: "Memory"
    #: The revision to pass to `recover --since`; empty for a snapshot.
    rev: str
    #: The changes since this state that were accepted as intentional.
    waiver: Waiver = field(default_factory=Waiver)
    #: If this baseline is one side of a merge: memory at the merge base.
    parted: "Memory | None" = None
    #: The day of the commit that deleted all of this memory, if one did.
    deleted_on: date | None = None


@dataclass(frozen=True, eq=False)
class Memory:
    tree: Tree
    layout: Layout
    config: Config
    today: date
    baselines: tuple[Baseline, ...] = ()
    #: When set, rules that look at one note at a time look only at these.
    focus: Collection[str] | None = None
    has_semantic_index: Callable[[], bool] = lambda: False
    known_secrets: KnownSecrets = field(default=NONE_KNOWN, repr=False)
    #: For memory on disk: the credentials saved in snapshots, by name. Commits never contain them.
    former_credentials: Callable[[], Mapping[str, str]] | None = field(default=None, repr=False)
    #: Memory folders of projects that no longer exist, which may belong to this project.
    strays: Callable[[], Sequence[Stray]] = field(default=tuple, repr=False)
    #: For memory on disk: the audit verdicts that nobody has applied or dismissed, with their notes.
    open_verdicts: Callable[[], Sequence[tuple[Note, Untrue]]] = field(default=tuple, repr=False)
    #: The lines forgotten as of today, even if this is an earlier state of memory.
    forgotten: Forgotten = field(default_factory=Forgotten, repr=False)
    #: True to hide forgotten lines when reading notes. Earlier states are read this way.
    hides_forgotten: bool = False
    #: Notes by path and blob, shared between the states of one workspace so that each is parsed once.
    parsed: dict[tuple[str, str | File], Note] = field(default_factory=dict, repr=False)

    @cached_property
    def documents(self) -> dict[str, Note]:
        """The notes and the host's instruction files."""
        files = self.tree.files.items()
        return {
            path: self.note_of(path, file)
            for path, file in sorted(files)
            if is_markdown(path) and not file.is_link
        }

    @cached_property
    def notes(self) -> dict[str, Note]:
        """The Markdown files that are memory, by path."""
        return {
            path: note for path, note in self.documents.items() if note.role_by_path is not Role.INSTRUCTIONS
        }

    @property
    def examined(self) -> list[Note]:
        """The notes that a rule should look at: all of them, or those in `focus`."""
        return [note for path, note in self.notes.items() if self.examines(path)]

    @property
    def examined_documents(self) -> list[Note]:
        """The notes and instruction files that a rule should look at: all, or those in `focus`."""
        return [note for path, note in self.documents.items() if self.examines(path)]

    @property
    def long_term(self) -> list[Note]:
        return [note for note in self.notes.values() if note.is_long_term]

    @property
    def sessions(self) -> list[Note]:
        return [note for note in self.notes.values() if note.role_by_path is Role.SESSION]

    @cached_property
    def reviewed(self) -> frozenset[str]:
        """The fingerprints of the sessions that `promote` has reviewed."""
        return reviewed.fingerprints(self.tree.files.get(self.layout.reviewed_file))

    @cached_property
    def misdated(self) -> dict[str, date]:
        """The day on which each session with a wrong date in its name was evidently written."""
        return misdated(self.sessions, self.tree.history, self.today)

    @cached_property
    def _views(self) -> dict[object, object]:
        return {}

    @cached_property
    def _expected(self) -> dict[object, Callable[[], object]]:
        return {}

    def expect(self, results: Mapping[Any, Callable[[], object]]) -> None:
        """Register functions that supply views computed elsewhere, for `view` to call instead of building."""
        self._expected.update(results)

    def view(self, build: Callable[["Memory"], _View]) -> _View:
        """Return `build(self)`, cached, so that rules share results such as the link graph."""
        if build not in self._views:
            self._views[build] = self._expected.pop(build, lambda: build(self))()
        return cast(_View, self._views[build])

    def examines(self, path: str) -> bool:
        return self.focus is None or path in self.focus

    def note_of(self, path: str, file: File) -> Note:
        """This file as a note. The same bytes at the same path give the same note."""
        key = (path, file.blob or file)
        if key not in self.parsed:
            note = Note(path, file, self.layout.role_of(path), self.known_secrets, self.layout.host_lines)
            self.parsed[key] = self.forgotten.out_of(note) if self.hides_forgotten else note
        return self.parsed[key]

    def date_of(self, note: Note) -> date | None:
        """Return a session's date, from its name, its frontmatter, git or its modification time.

        A clone or a `touch` can therefore change the date only of a file that git does not track.
        """
        written = (
            self.misdated.get(note.path)
            or date_of_path(note.path)
            or find_date(note.frontmatter.first("date", "created", "created_at"))
        )
        if written:
            return written
        if authored := self.tree.history.authored().get(note.path):
            return authored.date()
        return None if note.file.modified is None else date.fromtimestamp(note.file.modified)

    def age_of(self, note: Note) -> int:
        """Days since the note's date."""
        return (self.today - (self.date_of(note) or self.today)).days

    def stale_sessions(self) -> list[Note]:
        """The sessions past `limits.stale_days`, oldest first."""
        ages = {note: self.age_of(note) for note in self.sessions}
        limit = self.config.limits.stale_days
        return sorted((note for note, age in ages.items() if age > limit), key=lambda note: -ages[note])

    def archived_unreviewed(self) -> list[Note]:
        """The sessions that were archived without a review, and still have had none."""
        listed = reviewed.unreviewed_paths(self.tree.files.get(self.layout.unreviewed_file))
        return [note for path, note in self.notes.items() if path in listed and not self.is_reviewed(note)]

    def backlog(self) -> list[Note]:
        """The sessions that are stale, or were archived without a review. Oldest first."""
        return sorted(
            (*self.archived_unreviewed(), *self.stale_sessions()), key=lambda note: -self.age_of(note)
        )

    def is_reviewed(self, note: Note) -> bool:
        return bool(self.reviewed) and note.fingerprint in self.reviewed

    def at(self, tree: Tree) -> "Memory":
        """The same workspace in another state."""
        return replace(self, tree=tree, baselines=(), focus=None)

    def with_files(self, changes: Iterable[tuple[str, File | None]]) -> "Memory":
        """Memory as it would be with these files written, or removed. A folder goes with its last file."""
        changed = dict(changes)
        files = {path: file for path, file in {**self.tree.files, **changed}.items() if file is not None}
        touched = {folder for path in changed for folder in folders_above(path)}
        filled = (
            touched.intersection(folder for path in files for folder in folders_above(path))
            if touched
            else set()
        )
        folders = {*self.tree.folders} - touched | filled
        existed = self.tree.exists

        def exists(path: str) -> bool:
            return changed[path] is not None if path in changed else existed(path)

        return self.at(replace(self.tree, files=files, folders=folders, exists=exists))

    def differs_from(self, other: "Memory") -> list[str]:
        """Return the paths of the documents that differ between the two states, or exist in only one."""
        ours, theirs = self.documents, other.documents
        files, other_files = self.tree.files, other.tree.files
        return [
            path
            for path in sorted({*ours, *theirs})
            if not same_bytes(files.get(path), other_files.get(path))
        ]
