"""`search`: the passages that best answer a query, from every memory at a place."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from memory_guardian.api.places import memories_here_and_everywhere
from memory_guardian.changes.past import Progress, each_with_its_notes, renames_in, steps_of
from memory_guardian.errors import GuardianError
from memory_guardian.memory.findings import as_argument
from memory_guardian.search import embedding, lost, origins, ranking, semantic
from memory_guardian.search.ranking import Result
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace

_LOST_RESULTS = 5


@dataclass(frozen=True)
class Found:
    results: tuple[Result, ...]
    #: Whether semantic search was used, as well as keyword search.
    semantic: bool


@dataclass(frozen=True)
class LostResult(Result):
    """A search result in removed text. Its date is the day of the removal."""

    rev: str
    recover: str


def search(
    place: Place,
    query: str,
    limit: int | None = None,
    *,
    by_meaning: bool = False,
    with_origins: bool = False,
    progress: semantic.Progress = iter,
    notify: Callable[[str], None] = lambda _: None,
) -> Found:
    """Search every memory at a place. Without a `limit`, return as many results as fit the token budget.

    An existing semantic index is always used.
    """
    query = _checked(query)
    memories = {workspace: workspace.on_disk() for workspace in memories_here_and_everywhere(place)}
    if by_meaning:
        embedding.require_extra()
    by_vector = {
        w for w in memories if by_meaning or (w.semantic_index.exists() and embedding.is_available())
    }
    rankings = {
        workspace: ranking.search(
            workspace,
            memory,
            query,
            limit,
            by_meaning=workspace in by_vector,
            progress=progress,
            notify=notify,
        )
        for workspace, memory in memories.items()
    }
    best = ranking.best_of(rankings, query, limit)
    results = [
        _shown(*pair, place) for pair in (origins.traced(best, memories, query) if with_origins else best)
    ]
    budget = next(iter(memories)).config.budget.search
    return Found(tuple(results if limit else ranking.within(results, budget)), bool(by_vector))


def search_lost(place: Place, query: str, limit: int | None = None, progress: Progress = iter) -> Found:
    """Search the text that is only in commits and snapshots. Each result has a command that restores it."""
    query, results = _checked(query), []
    for workspace in memories_here_and_everywhere(place):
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
            result = LostResult(one.path, line, end_line, score, text, heading, day, one.rev, way_back)
            results.append(_shown(workspace, result, place))
    return Found(tuple(sorted(results, key=lambda result: -result.score)[: limit or _LOST_RESULTS]), False)


def _shown(workspace: Workspace, result: Result, place: Place) -> Result:
    """Return the result with its path as reports display it and, under --all, its project's name."""
    return replace(
        result,
        path=workspace.shown(result.path),
        project=workspace.name if place.is_everywhere else "",
    )


def _checked(query: str) -> str:
    if not query.strip():
        raise GuardianError("The query is empty.", 'Give some words: guardian search "backup schedule"')
    return query.encode(errors="replace").decode()
