"""Build a plan step by step, each step on top of the ones before."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from memory_guardian.edits.plan import Change, Plan, lines_of
from memory_guardian.errors import UnprotectedMoveError
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import REGULAR, File, file_of, same_bytes
from memory_guardian.memory.waiver import Removal
from memory_guardian.text.paths import ignore_rule
from memory_guardian.text.splice import Edit, append, raw_lines, splice


class Draft:
    """Memory with pending changes that are not yet written to disk.

    A step that drops or rewrites a line must declare it with `give_up`, or use `replace_lines`. Writing a
    file does not declare anything, and a plan that loses an undeclared line is refused.
    """

    def __init__(
        self, start: Memory, held: Collection[str] = (), needed: Collection[tuple[str, str]] = ()
    ) -> None:
        self.start = start
        #: The sections, by path and title, that a reviewer says the agent needs. They are the last to move.
        self.needed = needed
        #: Notes that must not be changed or moved: symlinks, and notes whose lost text is not yet restored.
        self.held = held
        self.remarks: list[str] = []
        #: These become the fields of the same names in the plan.
        self.accepts: list[Removal] = []
        self.stage: dict[str, File | None] = {}
        #: The sections that leave a loaded file, each as that file's path and the section's title.
        self.unloaded: list[tuple[str, str]] = []
        self._changes: dict[str, Change] = {}
        self._given_up: list[str] = []
        self._ignored: list[str] = []
        self._memory: Memory | None = start

    @property
    def memory(self) -> Memory:
        """All of memory as the steps so far leave it. For one file, `file` and `note` are quicker."""
        if self._memory is None:
            changed = self.start.with_files((path, c.after) for path, c in self._changes.items())
            self._memory = replace(changed, baselines=self.start.baselines)
        return self._memory

    def take_in(self, path: str, file: File | None) -> None:
        """Register the current content of a file outside memory, such as the config, so it can be changed."""
        self._changes[path] = Change(path, file, file)

    def file(self, path: str) -> File | None:
        """The file that the steps so far leave at this path."""
        return self._changes[path].after if path in self._changes else self.start.tree.files.get(path)

    def note(self, path: str) -> Note:
        """The note at this path, which is empty where there is no file."""
        return self.start.note_of(path, self.file(path) or file_of(b""))

    def is_free(self, path: str) -> bool:
        """Whether a new file can take this path, even on a disk that ignores letter case."""
        folded = path.casefold()
        is_taken = folded in self.start.view(_folded_paths) or folded in map(str.casefold, self._changes)
        return not is_taken and not self.start.tree.exists(path)

    def free_path(self, wanted: str) -> str:
        """The wanted path of a note, or the first of NAME-2.md, NAME-3.md and so on that is free."""
        (stem, ending), path, number = posixpath.splitext(wanted), wanted, 1
        while not self.is_free(path):
            number += 1
            path = f"{stem}-{number}{ending}"
        return path

    def put(self, path: str, file: File | None, reason: str = "", moved_from: str = "") -> None:
        """Set the file at this path, or remove it if `file` is None."""
        earlier = self._changes.get(path) or Change(path, self.start.tree.files.get(path), None)
        reasons = dict.fromkeys(filter(None, (*earlier.reason.split("; "), reason)))
        self._changes[path] = Change(
            path, earlier.before, file, "; ".join(reasons), moved_from or earlier.moved_from
        )
        self._memory = None

    def write(self, path: str, data: bytes, reason: str = "") -> None:
        """Give a file new content. One that exists keeps its mode."""
        current = self.file(path)
        self.put(path, file_of(data, current.mode if current else REGULAR), reason)

    def edit(self, path: str, edits: Iterable[Edit], reason: str = "") -> None:
        """Change some lines of a file."""
        self.write(path, splice(self.note(path).file.data, edits), reason)

    def append(self, path: str, lines: Sequence[str], reason: str = "", *, gap: bool = False) -> None:
        """Add lines at the end of a file, which is made if it is not there."""
        self.write(path, append(self.note(path).file.data, lines, gap=gap), reason)

    def replace_lines(self, path: str, new: Mapping[int, Sequence[str]], reason: str = "") -> None:
        """Replace or delete the lines with these numbers, and declare the old lines as removed on purpose."""
        old = raw_lines(self.note(path).file.data)
        self.give_up(old[number - 1] for number in new)
        self.edit(path, (Edit(number - 1, number, lines) for number, lines in new.items()), reason)

    def rewrite_lines(self, path: str, lines: Sequence[str], reason: str) -> None:
        """Replace a file's lines one for one, and declare the changed lines as removed on purpose."""
        pairs = enumerate(zip(raw_lines(self.note(path).file.data), lines, strict=True), 1)
        if changed := {number: [new] for number, (old, new) in pairs if old != new}:
            self.replace_lines(path, changed, reason)

    def move(self, path: str, target: str, reason: str = "") -> None:
        """Give a file another path."""
        earlier = self._changes.get(path)
        self.put(
            target,
            self.file(path),
            reason or (earlier.reason if earlier else ""),
            (earlier and earlier.moved_from) or path,
        )
        self.put(path, None)

    def set_aside(self, path: str, file: File | None, reason: str = "") -> None:
        """Replace or remove a whole file, and declare all its lines as removed on purpose."""
        self.give_up(lines_of(self.file(path)))
        self.put(path, file, reason)

    def give_up(self, lines: Iterable[str]) -> None:
        """Declare that one copy of each of these lines is removed on purpose."""
        self._given_up += lines

    def ignore(self, path: str, reason: str) -> None:
        """Add a file to the .gitignore in its folder."""
        folder, name = posixpath.split(path)
        rules = posixpath.join(folder, ".gitignore")
        if ignore_rule(name) not in lines_of(self.file(rules)):
            self.append(rules, [ignore_rule(name)], reason)
        self._ignored.append(path)

    def protect_like(self, source: str, target: str) -> None:
        """Make git ignore `target` if it ignores `source`. Raise if `target` lacks the source's filter."""
        self.require_same_filter(source, target)
        if self.is_ignored(source) and not self.is_ignored(target):
            self.ignore(target, "ignored text stays ignored")

    def require_same_filter(self, source: str, target: str) -> None:
        """Raise if git stores the source through a filter, such as git-crypt, and the target without it."""
        if (name := self.start.tree.filter_of(source)) and self.start.tree.filter_of(target) != name:
            raise UnprotectedMoveError(
                f"git's filter {name} covers {source}, but not {target}.",
                "Apply the filter to both in .gitattributes.",
            )

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores this file, or will."""
        return path in self._ignored or path in self.start.tree.ignored()

    def copy(self) -> "Draft":
        """A draft on which further steps can be tried."""
        trial = Draft(self.start, self.held, self.needed)
        trial.adopt(self)
        return trial

    def adopt(self, other: "Draft") -> None:
        """Replace this draft's steps with those of another draft that has the same start."""
        self.remarks, self._given_up, self._ignored = [*other.remarks], [*other._given_up], [*other._ignored]
        self._changes, self._memory = dict(other._changes), other.memory
        self.accepts, self.stage, self.unloaded = [*other.accepts], dict(other.stage), [*other.unloaded]

    def changed_since(self, earlier: "Draft") -> list[Change]:
        """Return the changes made since this draft was copied from `earlier`."""
        own = (change for path, change in self._changes.items() if change is not earlier._changes.get(path))
        return [replace(change, before=earlier.file(change.path)) for change in own]

    def plan(self, summary: str) -> Plan:
        """Return a plan of the effective changes, in the order in which their files were first touched."""
        return Plan(
            summary,
            tuple(change for change in self._changes.values() if not _is_idle(change)),
            tuple(self._given_up),
            tuple(self.accepts),
            dict(self.stage),
            private=(self.start.layout.credentials_file,),
            secrets=(self.start.known_secrets,),
            ignored=tuple(self._ignored),
            remarks=tuple(dict.fromkeys(self.remarks)),
        )


def _is_idle(change: Change) -> bool:
    before, after = change.before, change.after
    if before is None or after is None:
        return before is after
    return before.mode == after.mode and same_bytes(before, after)


def _folded_paths(memory: Memory) -> set[str]:
    return set(map(str.casefold, memory.tree.files))
