"""Plan `forget`: remove the chosen statements, and record them so that nothing brings them back."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from urllib.parse import unquote

from memory_guardian.edits.archive import delete, move_sessions
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.merged import replace_with
from memory_guardian.forgetting.mentions import Mention, Why
from memory_guardian.forgetting.query import Query
from memory_guardian.memory import reviewed
from memory_guardian.memory.cutting import cut_out, has_statements
from memory_guardian.memory.forgotten import HEADER, Forgotten, digest_of, forgotten_in, sketch_line
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import words

#: A line with fewer words, such as "Status: done", may be valid elsewhere, so is forgotten only in its note.
_FEWEST_WORDS = 5


def forget_into(draft: Draft, query: Query, chosen: Sequence[Mention]) -> Forgotten:
    """Remove the chosen statements as the first step of a draft, and return the record of them."""
    start = draft.start
    numbers: dict[str, set[int]] = {}
    for mention in chosen:
        numbers.setdefault(mention.path, set()).update(mention.numbers)
    edited = [start.documents[path] for path, own in numbers.items() if own]
    for note in edited:
        replace_with(draft, note.path, cut_out(note, numbers[note.path]), "forgotten")
    emptied = {n.path for n in edited if not has_statements(draft.note(n.path))} - {
        *start.layout.single_files
    }
    trial = draft.copy()
    delete(trial, sorted(emptied))
    # A note that a sentence still links to stays, so that no dead link stops the next commit.
    texts = [note.text for note in trial.memory.long_term]
    emptied = {path for path in emptied if not any(f"{start.documents[path].name})" in t for t in texts)}
    draft.remarks += _unlinked(start, draft.memory)
    named = {one.path for one in chosen if one.why is Why.NAME} - emptied
    delete(draft, sorted(emptied))
    places = move_sessions(draft, {path: renamed(start.layout, query, path) for path in sorted(named)})
    _update_reviews(draft, edited, places, emptied)
    lines = sorted(_record_lines(draft, query, chosen, places))
    path = start.layout.forgotten_file
    if new := [line for line in lines if line not in draft.note(path).lines]:
        draft.append(path, [*([] if draft.file(path) else [HEADER]), *new], "so that nothing brings it back")
    return forgotten_in(lines)


def _unlinked(before: Memory, after: Memory) -> Iterator[str]:
    """Yield a warning for each note outside memory's folders whose last link is among the forgotten lines."""
    texts = [note.text for path, note in after.documents.items() if path in after.layout.single_files]
    for path in before.layout.loose_notes:
        if path in after.notes and not any(after.notes[path].name in unquote(text) for text in texts):
            yield f"No loaded file will link to {path}, so it stops being memory. To keep it, add a link."


def renamed(layout: Layout, query: Query, path: str) -> str:
    folder = f"{layout.folder}/" if path.startswith(f"{layout.folder}/") else ""
    return folder + query.out_of_path(path.removeprefix(folder))


def _update_reviews(
    draft: Draft, edited: Sequence[Note], places: Mapping[str, str], deleted: Collection[str]
) -> None:
    """Update the review records: edited logs stay reviewed, and renamed or deleted paths are dropped."""
    layout, gone = draft.start.layout, {*places, *deleted}
    for record, start in ((layout.reviewed_file, 65), (layout.unreviewed_file, 0)):
        lines = enumerate(draft.note(record).lines, 1)
        if stale := {number: line for number, line in lines if line[start:] in gone}:
            moved = {
                n: [line[:start] + places[line[start:]]]
                for n, line in stale.items()
                if line[start:] in places
            }
            draft.replace_lines(record, dict.fromkeys(stale, ()) | moved)
    logs = [n for n in edited if draft.start.is_reviewed(n) and n.path not in deleted]
    if logs:
        now = [draft.note(places.get(note.path, note.path)) for note in logs]
        draft.write(layout.reviewed_file, reviewed.with_sessions(draft.file(layout.reviewed_file), now))


def _record_lines(
    draft: Draft, query: Query, chosen: Sequence[Mention], places: Mapping[str, str]
) -> set[str]:
    after = draft.memory
    staying = frozenset().union(*(note.plain_set for note in after.documents.values()))
    removed = {(one.path, plain) for one in chosen for plain in one.plain}
    changed = filter(None, map(draft.start.documents.get, after.differs_from(draft.start)))
    removed |= {(note.path, plain) for note in changed for plain in note.plain_set}
    lines = {
        sketch_line(words.plain(" ".join(one.plain)), query.plain) for one in chosen if one.why is Why.WORDS
    }
    for path, plain in removed:
        is_telling = query.matches(plain) or words.word_count(plain) >= _FEWEST_WORDS
        if plain and plain not in draft.note(places.get(path, path)).plain_set:
            lines.add(f"line {digest_of(plain, '' if is_telling and plain not in staying else path)}")
    forgotten = forgotten_in(lines)
    for note in after.documents.values() if forgotten.sketches else ():
        for block in note.structure.statements if query.matches(note.text) else ():
            plain = words.plain(" ".join(note.plain_lines[block.line - 1 : block.end_line]))
            lines.add(f"keep {digest_of(plain)}" if forgotten.resembled_by(plain) else "")
    return lines - {""}
