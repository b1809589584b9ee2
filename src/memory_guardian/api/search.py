"""`search`: the passages that best answer a query."""

from collections.abc import Callable
from dataclasses import dataclass

from memory_guardian.errors import GuardianError
from memory_guardian.search import embedding, ranking, semantic
from memory_guardian.workspace.discovery import Place, discover


@dataclass(frozen=True)
class Found:
    results: tuple[ranking.Result, ...]
    #: Whether meaning was searched, as well as words.
    semantic: bool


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
    query = query.encode(errors="replace").decode()
    if not query.strip():
        raise GuardianError("The query is empty.", 'Give some words: guardian search "backup schedule"')
    workspace = discover(place)
    if by_meaning:
        embedding.require_extra()
    by_meaning = by_meaning or (workspace.semantic_index.exists() and embedding.is_available())
    results = ranking.search(workspace, query, limit, by_meaning=by_meaning, progress=progress, notify=notify)
    return Found(tuple(results), by_meaning)
