"""Merge two versions of a note, or of one of Guardian's records, and check the result."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memory_guardian.memory.note import Note
from memory_guardian.memory.reviewed import is_record
from memory_guardian.memory.tree import file_of
from memory_guardian.merge.combine import Combiner, three_way
from memory_guardian.merge.pairing import is_long
from memory_guardian.merge.statements import Kind, Statement, tree_of, with_paths
from memory_guardian.text.dates import date_of_path
from memory_guardian.text.decoding import utf8
from memory_guardian.text.markdown import HTML_ELEMENT
from memory_guardian.text.splice import Edit, raw_lines, splice

_LABEL_END = re.compile(r"(?:[:：]\W{0,2}|^\*\*.{1,80}\*\*)$")


class Dispute(NamedTuple):
    """A statement that both sides changed. A side that removed it has no lines."""

    ours: list[str]
    theirs: list[str]
    is_frontmatter: bool = False


@dataclass(frozen=True)
class Merge:
    parts: tuple[str | Dispute, ...]
    #: Our side's bytes. The result uses their encoding and line endings.
    original: bytes

    @property
    def disputes(self) -> list[Dispute]:
        return [part for part in self.parts if isinstance(part, Dispute)]

    def data(self, settle: Callable[[Dispute], Sequence[str]] = lambda dispute: dispute.ours) -> bytes:
        """The merged file, with the lines that `settle` gives in place of each dispute."""
        lines = [line for part in self.parts for line in ([part] if isinstance(part, str) else settle(part))]
        return splice(self.original, [Edit(0, len(raw_lines(self.original)), lines)])


def with_markers(dispute: Dispute, size: int = 7) -> list[str]:
    """The dispute between conflict markers, as git writes them."""
    return [f"{'<' * size} ours", *dispute.ours, "=" * size, *dispute.theirs, f"{'>' * size} theirs"]


def with_both(dispute: Dispute) -> list[str]:
    """Return both sides' lines. In frontmatter, theirs are commented out, since a field has one value."""
    return [*dispute.ours, *(f"# {line}" if dispute.is_frontmatter else line for line in dispute.theirs)]


def merge(path: str, base: bytes, ours: bytes, theirs: bytes, *, is_base_known: bool = True) -> Merge | None:
    """Merge two versions of a file. Return None if the file as a whole cannot be merged safely."""
    # The sides are taken in the order of their bytes, so that the result does not depend on which is ours.
    old, first, second = (Note(path, file_of(data)) for data in (base, *sorted((ours, theirs))))
    if any(note.why_unreadable or note.conflicts for note in (old, first, second)):
        return None
    parts = (
        _record_parts(old, first, second)
        if is_record(path)
        else _note_parts(old, first, second, is_base_known)
    )
    if parts is None:
        return None
    if ours > theirs:
        parts = [p if isinstance(p, str) else p._replace(ours=p.theirs, theirs=p.ours) for p in parts]
    return Merge(tuple(parts), ours or theirs)


def merge_copy(note: Note, copy: Note, earlier: Iterable[Note]) -> Merge | None:
    """Merge a copy with no known base into a note. The note keeps all of its lines.

    A line of the copy that is in the note's `earlier` versions, but no longer in the note, is not restored.
    """
    removed = {line for version in earlier for line in version.lines}.difference(note.lines)
    removed |= {line.removeprefix("# ") for line in note.lines[: note.frontmatter_lines] if line[:1] == "#"}
    root, _ = tree_of(copy)
    _drop(root, {line for line in removed if line.strip()})
    news = utf8("\n".join(root.all_lines()) + "\n")
    return merge(note.path, b"", note.file.data, news, is_base_known=False)


def _drop(parent: Statement, lines: set[str]) -> None:
    for child in parent.children:
        _drop(child, lines)
    parent.children = [one for one in parent.children if one.children or not lines.issuperset(one.lines)]


def _record_parts(base: Note, ours: Note, theirs: Note) -> list[str | Dispute]:
    removed = set(base.lines) - (set(ours.lines) & set(theirs.lines))
    return [line for line in dict.fromkeys((*ours.lines, *theirs.lines)) if line not in removed]


def _note_parts(base: Note, ours: Note, theirs: Note, is_base_known: bool) -> list[str | Dispute] | None:
    (old, old_end), (own, own_end), (other, other_end) = map(tree_of, (base, ours, theirs))
    is_created = not old.children
    is_strict = is_base_known and not date_of_path(ours.path)  # a log keeps both sides' events
    if is_strict and (
        _are_two_documents(own, other) if is_created else _files_one_statement_twice(old, own, other)
    ):
        return None
    is_list_of_entries = "§" in (*ours.lines, *theirs.lines)
    combiner = Combiner(not is_created, ["§"] if is_list_of_entries else [""])
    end = three_way(old_end, own_end, other_end) or []
    parts = [*_parts(combiner.combined(old, own, other)), *end]
    return parts if _is_sound(Merge(tuple(parts), b""), (old, own, other), combiner.reworded) else None


def _files_one_statement_twice(base: Statement, ours: Statement, theirs: Statement) -> bool:
    """Whether both sides added a long statement, one of them under an old heading and the other elsewhere."""
    old = set(with_paths(base))
    old_paths, old_texts = {(), *((*path, text) for path, text in old)}, {text for _, text in old}
    own, other = (
        {text: path for path, text in with_paths(side) if text not in old_texts and is_long(text)}
        for side in (ours, theirs)
    )
    places = ({own[text], other[text]} for text in own.keys() & other.keys())
    return any(len(paths) > 1 and paths & old_paths for paths in places)


def _are_two_documents(ours: Statement, theirs: Statement) -> bool:
    """Whether each side wrote prose of its own. Two lists can be joined, but two essays cannot."""

    def prose(parent: Statement) -> set[str]:
        own = {child.text for child in parent.children if child.kind in (Kind.PROSE, Kind.OTHER)}
        return own.union(*map(prose, parent.children))

    is_list_of_entries = any("§" in child.gap for side in (ours, theirs) for child in side.children)
    return not is_list_of_entries and bool(prose(ours) - prose(theirs) and prose(theirs) - prose(ours))


def _parts(statement: Statement) -> Iterator[str | Dispute]:
    yield from statement.gap
    if statement.rival is None:
        yield from statement.lines
    else:
        yield Dispute(statement.lines, statement.rival, statement.kind is Kind.FIELD)
    for child in statement.children:
        yield from _parts(child)


def _reads_as_before(result: Statement, versions: Sequence[Statement]) -> bool:
    """Whether each item keeps its label, each row its columns, and each HTML element its closing tag."""
    base, ours, theirs = (_open_tags(root) for root in versions)
    known = {pair for root in versions for pair in _with_contexts(root)}
    return _open_tags(result) == ours + theirs - base and known.issuperset(_with_contexts(result))


def _with_contexts(parent: Statement) -> Iterator[tuple[object, str]]:
    """Yield each list item with the label above it, such as "Forbidden:", and each row with its width."""
    for child in parent.children:
        if child.kind is Kind.ROW:
            yield parent.lines[0].count("|"), child.text
        elif child.kind is Kind.ITEM:
            yield child.lead_in if _LABEL_END.search(child.lead_in) else "", child.text
        yield from _with_contexts(child)


def _open_tags(root: Statement) -> int:
    return sum(-1 if slash else 1 for slash in HTML_ELEMENT.findall(root.whole_text))


def _is_sound(result: Merge, versions: Sequence[Statement], reworded: Mapping[str, str]) -> bool:
    """Reparse the result, and check that no statement is lost, revived, duplicated or misplaced."""

    def counted(root: Statement) -> Counter[tuple[tuple[str, ...], str]]:
        return Counter(
            (tuple(reworded.get(above, above) for above in path), text) for path, text in with_paths(root)
        )

    base, ours, theirs = map(counted, versions)
    settled = (result.data(lambda dispute: dispute.ours), result.data(lambda dispute: dispute.theirs))
    results = [tree_of(Note("", file_of(data)))[0] for data in settled]
    as_ours, as_theirs = map(counted, results)
    if not result.disputes and not _reads_as_before(results[0], versions):
        return False
    for key in {*base, *ours, *theirs, *as_ours, *as_theirs}:
        changes = (ours[key] - base[key], theirs[key] - base[key])
        # Where both sides made the same kind of change, it may be one change or two.
        once = max(changes, key=abs) if changes[0] * changes[1] > 0 else sum(changes)
        least, most = sorted((base[key] + once, max(0, base[key] + sum(changes))))
        if max(as_ours[key], as_theirs[key]) < least or min(as_ours[key], as_theirs[key]) > most:
            return False
    return True
