"""Where a result came from: who wrote it and when, its source log, and the other places that say the same."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from memory_guardian.analysis.similarity import Statement, say_the_same, sentences, statements
from memory_guardian.changes.past import UNCOMMITTED
from memory_guardian.git.blame import last_change
from memory_guardian.memory.findings import Location
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.search.ranking import Result
from memory_guardian.text import markers, words
from memory_guardian.text.hidden import visible
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class TracedResult(Result):
    """A result with its origin. Its `copies` are all the other places that say the same."""

    #: The commit that last changed it, or "uncommitted", with its author and day. Empty outside git.
    rev: str = ""
    author: str = ""
    written: datetime.date | None = None
    #: For a promoted fact, the log that it came from.
    source: str = ""


def traced(
    found: Sequence[tuple[Workspace, Result]], memories: Mapping[Workspace, Memory], query: str
) -> list[tuple[Workspace, Result]]:
    """Return each result with its origin. A message of a ChatGPT export has none."""
    notes = [memories[workspace].notes.get(result.path) for workspace, result in found]
    claims = [_claims(note, pair[1], query) if note else [] for note, pair in zip(notes, found, strict=True)]
    places = _places_that_say({claim for own in claims for claim in own}, memories)
    results: list[tuple[Workspace, Result]] = []
    for (workspace, result), note, own in zip(found, notes, claims, strict=True):
        itself = {Location(workspace.shown(result.path), n) for n in range(result.line, result.end_line + 1)}
        copies = {*result.copies, *(place for claim in own for place in places[claim])} - itself
        ordered = tuple(sorted(copies, key=lambda place: (place.path, place.line or 0)))
        with_copies = TracedResult(**vars(replace(result, copies=ordered)))
        results.append((workspace, _with_origin(with_copies, workspace, note) if note else with_copies))
    return results


def _with_origin(result: TracedResult, workspace: Workspace, note: Note) -> TracedResult:
    repo, result = workspace.usable_repo, replace(result, source=_source_log(note, result.line))
    change = last_change(repo, note.path, result.line, result.end_line) if repo and repo.head else None
    if change is None:
        return result
    if not change.commit.strip("0"):
        return replace(result, rev=UNCOMMITTED)
    return replace(result, rev=change.commit, author=visible(note.masked(change.author)), written=change.day)


def _source_log(note: Note, line: int) -> str:
    """Return the log that `promote` took the fact on this line from, or the empty string."""
    blocks = [block for block in note.structure.blocks if block.line <= line]
    # A table or a fence has its mark on the line above it.
    for block in reversed(blocks[-2:] if line in note.promoted_lines else blocks[-1:]):
        if mark := markers.SOURCE.search(note.text_of(block.line, block.end_line)):
            return note.masked(mark[1])
    return ""


def _claims(note: Note, result: Result, query: str) -> list[Statement]:
    """Return the statements and sentences in a result that share the most words with the query."""
    wanted = words.terms(words.plain(query))
    inside = (
        s for s in statements(note) if s.block.line <= result.end_line and result.line <= s.block.end_line
    )
    shared = {one: len(wanted & terms) for one, terms in _with_terms(inside)}
    most = max(shared.values(), default=0)
    return [one for one, count in shared.items() if count == most]


def _places_that_say(
    claims: Iterable[Statement], memories: Mapping[Workspace, Memory]
) -> dict[Statement, list[Location]]:
    """Return for each claim every place that says it, verbatim or reworded."""
    sought = [(claim, words.terms(claim.plain)) for claim in claims]
    places: dict[Statement, list[Location]] = {claim: [] for claim, _ in sought}
    for workspace, memory in memories.items():
        similarity = memory.config.duplicates.similarity
        for note in memory.documents.values():
            likely = [(claim, wanted) for claim, wanted in sought if _has_most(note.terms, wanted)]
            for other, terms in _with_terms(statements(note)) if likely else ():
                for claim, wanted in likely:
                    if _has_most(terms, wanted) and say_the_same(claim, other, similarity):
                        places[claim].append(Location(workspace.shown(note.path), other.block.line))
    return places


def _with_terms(found: Iterable[Statement]) -> list[tuple[Statement, frozenset[str]]]:
    """Return each statement, and each of its sentences, with its terms."""
    return [(part, words.terms(part.plain)) for one in found for part in (one, *sentences(one))]


def _has_most(terms: frozenset[str], wanted: frozenset[str]) -> bool:
    return 2 * len(terms & wanted) >= len(wanted)
