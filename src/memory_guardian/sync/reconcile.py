"""Work out what one memory sends and receives, from its files here, in the remote and at the base. No I/O."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from memory_guardian.analysis.damage import find_losses
from memory_guardian.edits.merged import other_version, their_lines
from memory_guardian.memory.forgotten import Forgotten, read_forgotten
from memory_guardian.memory.layout import Layout, Role
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.reviewed import is_record
from memory_guardian.memory.tree import File, file_of, same_bytes
from memory_guardian.memory.waiver import Waiver
from memory_guardian.merge.notes import merge, merge_copy, with_both
from memory_guardian.text.paths import inner_path, is_markdown, why_unportable
from memory_guardian.text.secrets import without_tokens

Files = Mapping[str, File]


@dataclass(frozen=True)
class Held:
    """A note that is neither sent nor changed until its problem is fixed."""

    path: str
    #: The id of the rule that reports the problem.
    rule: str


@dataclass(frozen=True)
class Exchange:
    #: The synced files by path: local, remote, and the result that both sides should have.
    local: Files
    remote: Files
    results: Mapping[str, File | None] = field(default_factory=dict)
    held: tuple[Held, ...] = ()
    #: The notes in which both sides changed one statement.
    conflicts: tuple[str, ...] = ()
    #: The notes in which a statement resembles a forgotten one. That is a guess, so the statement stays.
    reworded: tuple[str, ...] = ()

    @property
    def outgoing(self) -> dict[str, File | None]:
        return {
            path: file for path, file in self.results.items() if not same_bytes(file, self.remote.get(path))
        }

    @property
    def incoming(self) -> dict[str, File | None]:
        return {
            path: file for path, file in self.results.items() if not same_bytes(file, self.local.get(path))
        }


def is_synced(layout: Layout, path: str) -> bool:
    """Whether this path is a note or a Guardian record. Credentials and other files are never synced."""
    is_safe = inner_path(path) == path and not why_unportable(path)
    return is_safe and (is_markdown(path) or is_record(path)) and layout.holds(path)


def reconcile(memory: Memory, base: Files, remote: Files, accepted: Waiver) -> Exchange:
    """Merge each file. `accepted` has the intended losses, which may be sent."""
    links = {path for path, file in memory.tree.files.items() if file.is_link}
    local, base, remote = (
        {path: file for path, file in files.items() if is_synced(memory.layout, path) and path not in links}
        for files in (memory.tree.files, base, remote)
    )
    differing = [
        path for path in sorted({*local, *remote}) if not same_bytes(local.get(path), remote.get(path))
    ]
    changed_here = [path for path in differing if not same_bytes(local.get(path), base.get(path))]
    held = _held(memory, base, changed_here, accepted)
    if held and not any(map(is_markdown, local)):  # memory was wiped, so fill it as on a new machine
        return reconcile(memory, {}, remote, accepted)
    results: dict[str, File | None] = {path: local.get(path) for path in {*local, *base} - {*differing}}
    conflicts = []
    for path in (path for path in differing if all(one.path != path for one in held)):
        results[path], other = _merged(memory, path, base.get(path), local.get(path), remote.get(path))
        if other:
            kept_at, text = other_version(memory.layout, path, other)
            results[kept_at] = file_of(text)
            conflicts.append(path)
    forgotten = read_forgotten(results.get(memory.layout.forgotten_file))
    arriving = [
        path for path, file in results.items() if forgotten and not same_bytes(file, remote.get(path))
    ]
    results |= {
        path: forgotten.out_of_file(path, results[path]) for path in {*differing, *arriving} & {*results}
    }
    reworded = [path for path in differing if _rewords_forgotten(forgotten, path, results.get(path))]
    return Exchange(local, remote, results, tuple(held), tuple(conflicts), tuple(reworded))


def _rewords_forgotten(forgotten: Forgotten, path: str, file: File | None) -> bool:
    if not (forgotten.sketches and file and is_markdown(path)):
        return False
    note = Note(path, file)
    statements = (" ".join(note.plain_of(block.numbers)) for block in note.structure.statements)
    return any(map(forgotten.resembled_by, statements))


def _held(memory: Memory, base: Files, changed: list[str], accepted: Waiver) -> list[Held]:
    """Return the changed notes that would spread a credential, damage or an unintended loss."""
    held = [
        Held(path, rule) for path in changed if path in memory.tree.files and (rule := _fault(memory, path))
    ]
    # Text that moved into a held note is not sent, so its removal from another note must wait too.
    sent = memory.with_files((one.path, base.get(one.path)) for one in held)
    before = memory.with_files((path, base.get(path)) for path in changed)
    meant = Waiver(tuple(replace(removal, versions=frozenset()) for removal in accepted.removals))
    losses = find_losses(Baseline(before, "", meant), sent) if changed else []
    return [*held, *(Held(loss.note.path, "lost-content") for loss in losses if not loss.is_slight)]


def _fault(memory: Memory, path: str) -> str:
    note = memory.note_of(path, memory.tree.files[path])
    if note.why_unreadable:
        return "unreadable"
    if note.unsilenced_secrets or without_tokens(path) != path:
        return "secret"
    return "conflict-marker" if note.conflicts else ""


def _merged(
    memory: Memory, path: str, base: File | None, local: File | None, remote: File | None
) -> tuple[File | None, list[str]]:
    """Return the merged file, and the remote's lines that could not be merged into it."""
    if same_bytes(local, base):
        return remote, []
    if same_bytes(remote, base):
        return local, []
    if local is None or remote is None:  # an edit wins over a removal
        return local or remote, []
    base = base if base and base.is_readable else None  # `forget --purge` empties the mirror
    old, ours, theirs = (Note(path, file) for file in (base or file_of(b""), local, remote))
    result = merge(path, old.file.data, local.data, remote.data) if base or is_record(path) else None
    result = result or merge_copy(ours, theirs, [old])
    if result is None:
        return local, theirs.lines
    if memory.layout.role_of(path) is Role.SESSION:  # a log keeps both versions
        return file_of(result.data(with_both)), []
    return file_of(result.data()), their_lines(result.disputes)
