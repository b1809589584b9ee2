"""Fuse the keyword and vector rankings, let decay lower a rank gently, and fit the results to the budget."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from memory_guardian.model import decay
from memory_guardian.model.wording import shorten
from memory_guardian.model.words import estimate_tokens
from memory_guardian.search import embedding, keyword, semantic
from memory_guardian.storage import usage
from memory_guardian.storage.workspace import Workspace

Ranking = Sequence[tuple[int, float]]

POOL = 100
_KEYWORD_SHARE = 0.4
# A note that has decayed to nothing keeps this much of its score.
_DECAY_FLOOR = 0.85
_MOST_RESULTS = 8


@dataclass(frozen=True)
class Result:
    path: str
    line: int
    end_line: int
    score: float
    text: str
    heading: str
    date: str | None


def search(
    workspace: Workspace,
    query: str,
    limit: int | None,
    *,
    by_meaning: bool,
    progress: semantic.Progress,
    notify: Callable[[str], None],
) -> list[Result]:
    """Without a `limit`, as many results as fit the token budget."""
    embed = (
        embedding.load(workspace.config.text("search.model"), workspace.root, notify) if by_meaning else None
    )
    pool, scores = max(POOL, 3 * (limit or 0)), {}

    def find(database: sqlite3.Connection) -> list[keyword.Hit]:
        by_vector = semantic.ranked(workspace, database, embed, query, pool, progress) if embed else []
        scores.update(fused(keyword.ranked(database, query, pool), by_vector))
        return list(keyword.hits(database, scores))

    found = keyword.with_index(workspace, find)
    reads, results = usage.all_reads(workspace), []
    for number, path, passage, used in found:
        uses = [when.date() for when in (used, *(times.get(path) for times in reads.values())) if when]
        weight = decay.weight_of(path, (workspace.today - max(uses)).days, workspace.config) if uses else 0.0
        score = round(scores[number] * (_DECAY_FLOOR + (1 - _DECAY_FLOOR) * weight), 4)
        results.append(
            Result(path, passage.line, passage.end_line, score, passage.text, passage.heading, passage.date)
        )
    results.sort(key=lambda result: -result.score)
    return (
        results[:limit]
        if limit
        else list(_within(results[:_MOST_RESULTS], workspace.config.whole("budget.search")))
    )


def fused(by_keyword: Ranking, by_vector: Ranking) -> dict[int, float]:
    """A weighted sum of the two scores, each scaled to its own best."""
    scores: dict[int, float] = {}
    for ranking, share in (
        (by_keyword, _KEYWORD_SHARE if by_vector else 1.0),
        (by_vector, 1 - _KEYWORD_SHARE),
    ):
        best = ranking[0][1] if ranking else 0.0
        worst = ranking[-1][1] if by_vector and len(ranking) >= POOL else 0.0
        for number, score in ranking:
            scores[number] = scores.get(number, 0.0) + share * max(0.0, score - worst) / max(
                best - worst, 1e-12
            )
    return scores


def _within(results: Sequence[Result], budget: int) -> Iterator[Result]:
    left = budget
    for result in results:
        left -= (
            estimate_tokens(
                f"{result.path}:{result.line}-{result.end_line}  {result.date}  {result.heading}\n"
            )
            + 2
        )
        room, text = min(left, budget // 3), result.text
        if room < 15 and result is not results[0]:
            return
        while estimate_tokens(text) > max(room, 15):
            text = shorten(text, len(text) * 9 // 10)
        left -= estimate_tokens(text) + text.count("\n")
        yield Result(
            result.path, result.line, result.end_line, result.score, text, result.heading, result.date
        )
