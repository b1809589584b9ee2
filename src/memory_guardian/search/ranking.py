"""Fuse the keyword and vector rankings, let decay lower a rank gently, and fit the results to the budget."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from memory_guardian.analysis import decay
from memory_guardian.memory.known_secrets import KnownSecrets
from memory_guardian.memory.layout import Layout, Role
from memory_guardian.search import embedding, keyword, semantic
from memory_guardian.text import words
from memory_guardian.text.markers import OUTDATED
from memory_guardian.text.secrets import mask
from memory_guardian.text.wording import shorten
from memory_guardian.text.words import estimate_tokens
from memory_guardian.workspace import usage
from memory_guardian.workspace.workspace import Workspace

Ranking = Sequence[tuple[int, float]]

POOL = 100
_KEYWORD_SHARE = 0.4
_HALF_AT_RANK = 5
# A note that has decayed to nothing keeps this much of its score.
_DECAY_FLOOR = 0.85
_MOST_RESULTS = 8
_FACT_WORDS = 5
#: What is left of the score of a statement that `audit` has struck.
_STRUCK_SHARE = 0.2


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
    embed = embedding.load(workspace.config.search.model, workspace.root, notify) if by_meaning else None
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
        is_struck = "~~" in passage.text and OUTDATED.search(passage.text)
        share = _STRUCK_SHARE if is_struck else _DECAY_FLOOR + (1 - _DECAY_FLOOR) * weight
        score = round(scores[number] * share, 4)
        results.append(
            Result(path, passage.line, passage.end_line, score, passage.text, passage.heading, passage.date)
        )
    results = _each_fact_once(sorted(results, key=lambda result: -result.score), workspace.layout)
    results = _masked(results[: limit or _MOST_RESULTS], workspace.known_secrets)
    return results if limit else list(_within(results, workspace.config.budget.search))


def _masked(results: Sequence[Result], secrets: KnownSecrets) -> list[Result]:
    """A value may have become known as a credential since its note was indexed."""
    known = secrets.among("\n".join(f"{result.heading}\n{result.text}" for result in results))
    return [replace(r, text=mask(r.text, known), heading=mask(r.heading, known)) for r in results]


def fused(by_keyword: Ranking, by_vector: Ranking) -> dict[int, float]:
    """Scores from 0 to 1. Two rankings are fused by reciprocal rank, since their scores do not compare."""
    if not by_vector:
        return {number: score / max(by_keyword[0][1], 1e-12) for number, score in by_keyword}
    scores: dict[int, float] = {}
    for ranking, share in ((by_keyword, _KEYWORD_SHARE), (by_vector, 1 - _KEYWORD_SHARE)):
        for rank, (number, _) in enumerate(ranking):
            scores[number] = scores.get(number, 0.0) + share * _HALF_AT_RANK / (_HALF_AT_RANK + rank)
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
        yield replace(result, text=text)


def _each_fact_once(results: Sequence[Result], layout: Layout) -> list[Result]:
    """A fact that was promoted also stands in its log, on the same date.

    Its long-term copy takes the better rank.
    """
    kept: list[tuple[Result, str]] = []
    by_date: dict[str | None, list[int]] = {}
    for result in results:
        plain, same_day = words.plain(result.text), by_date.setdefault(result.date, [])
        twins = (i for i in same_day if kept[i][0].path != result.path and _is_same_fact(plain, kept[i][1]))
        if (twin := next(twins, None)) is None:
            same_day.append(len(kept))
            kept.append((result, plain))
        elif layout.role_of(result.path) is Role.PERMANENT:
            kept[twin] = (replace(result, score=kept[twin][0].score), plain)
    return [result for result, _ in kept]


def _is_same_fact(one: str, other: str) -> bool:
    """A promoted fact may have its subject before it, or other facts beside it under one lead-in."""
    shorter, longer = sorted((one, other), key=len)
    return shorter == longer or (words.word_count(shorter) >= _FACT_WORDS and shorter in longer)
