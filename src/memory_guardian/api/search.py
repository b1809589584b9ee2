"""`search`: the passages that best answer a query."""

from collections.abc import Callable
from dataclasses import dataclass

from memory_guardian.api.places import memories_at
from memory_guardian.changes.past import Progress, each_with_its_notes, renames_in, steps_of
from memory_guardian.errors import GuardianError
from memory_guardian.memory.findings import as_argument
from memory_guardian.search import embedding, lost, ranking, semantic
from memory_guardian.workspace.discovery import Place, discover

_LOST_RESULTS = 5


@dataclass(frozen=True)
class Found:
    results: tuple[ranking.Result, ...]
    #: Whether meaning was searched, as well as words.
    semantic: bool


@dataclass(frozen=True)
class LostResult(ranking.Result):
    """Its date is the day on which the text went."""

    rev: str
    recover: str


def search(
    place: Place,
    query: str,
    limit: int | None = None,
    *,
    by_meaning: bool = False,
    progress: semantic.Progress = iter,
    notify: Callable[[str], None] = lambda _: None,
) -> Found:
    """Without a `limit`, as many results as fit the token budget.

    An existing semantic index is always used.
    """
    query, workspace = _checked(query), discover(place)
    if by_meaning:
        embedding.require_extra()
    by_meaning = by_meaning or (workspace.semantic_index.exists() and embedding.is_available())
    results = ranking.search(workspace, query, limit, by_meaning=by_meaning, progress=progress, notify=notify)
    return Found(tuple(results), by_meaning)


def search_lost(place: Place, query: str, limit: int | None = None, progress: Progress = iter) -> Found:
    """Text that only commits and snapshots still hold, each result with the command that brings it back."""
    query, results = _checked(query), []
    for workspace in memories_at(place):
        now = workspace.on_disk()
        removed = (
            lost.Removed(step.rev, path, passage)
            for step, before, after in each_with_its_notes(steps_of(workspace, now, None), now, progress)
            for path in before.documents.keys() - renames_in(step).keys()
            for passage in lost.removed_passages(
                before.documents[path], after.documents.get(path), now, query, str(step.date)
            )
        )
        for one, score in lost.best(removed, query, limit or _LOST_RESULTS):
            line, end_line, heading, text, day = one.passage
            way_back = workspace.command("recover", "--lost", "--only", one.rev[:12], as_argument(one.path))
            results.append(LostResult(one.path, line, end_line, score, text, heading, day, one.rev, way_back))
    return Found(tuple(sorted(results, key=lambda result: -result.score)[: limit or _LOST_RESULTS]), False)


def _checked(query: str) -> str:
    if not query.strip():
        raise GuardianError("The query is empty.", 'Give some words: guardian search "backup schedule"')
    return query.encode(errors="replace").decode()
