"""Fuse the keyword and vector rankings, apply a small decay penalty, and fit results to a token budget."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from memory_guardian.analysis import decay
from memory_guardian.memory.findings import Location
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.search import embedding, keyword, semantic
from memory_guardian.text import words
from memory_guardian.text.markers import OUTDATED
from memory_guardian.text.secrets import mask
from memory_guardian.text.wording import listed, place, shorten
from memory_guardian.text.words import estimate_tokens
from memory_guardian.workspace import usage
from memory_guardian.workspace.workspace import Workspace

Ranking = Sequence[tuple[int, float]]

POOL = 100
_KEYWORD_SHARE = 0.4
_HALF_AT_RANK = 5
# A fully decayed note keeps this share of its score.
_DECAY_FLOOR = 0.85
_MOST_RESULTS = 8
_FACT_WORDS = 5
#: A statement that `audit` has struck through keeps this share of its score.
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
    #: Other places with the same text, with their paths as a report gives them.
    copies: tuple[Location, ...] = field(default=(), kw_only=True)
    #: The project or host that the result belongs to. Set only when all of a user's memories are searched.
    project: str = field(default="", kw_only=True)

    @property
    def also_in(self) -> str:
        """A short line that names its copies, or the empty string."""
        return f"Also in {listed((place(c.path, c.line) for c in self.copies), 2)}" if self.copies else ""


def search(
    workspace: Workspace,
    memory: Memory,
    query: str,
    limit: int | None,
    *,
    by_meaning: bool,
    progress: semantic.Progress,
    notify: Callable[[str], None],
) -> list[Result]:
    """Return one memory's best results, the best first."""
    embed = embedding.load(workspace.config.search.model, workspace.root, notify) if by_meaning else None
    pool, scores = max(POOL, 3 * (limit or 0)), {}

    def find(database: sqlite3.Connection) -> list[keyword.Hit]:
        by_vector = semantic.ranked(workspace, database, embed, query, pool, progress) if embed else []
        scores.update(fused(keyword.ranked(database, query, pool), by_vector))
        return list(keyword.hits(database, scores))

    found = keyword.with_index(workspace, memory, find)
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
    results.sort(key=lambda result: -result.score)
    return _each_fact_once(results, memory, workspace)[: limit or _MOST_RESULTS]


def best_of(
    rankings: Mapping[Workspace, Sequence[Result]], query: str, limit: int | None
) -> list[tuple[Workspace, Result]]:
    """Merge the results of several memories, and mask the credentials that any of them knows.

    Each memory's scores are relative to its own best result, so they are scaled by the largest share of the
    query's terms that any of its results contains.
    """
    wanted = words.terms(words.plain(query))
    merged: dict[tuple[str, int, str], tuple[Workspace, Result]] = {}
    for workspace, results in rankings.items():
        covered = (len(wanted & words.terms(words.plain(f"{r.heading} {r.text}"))) for r in results)
        scale = (1 + max(covered, default=0)) / (1 + len(wanted)) if len(rankings) > 1 else 1
        for result in results:
            key = (workspace.shown(result.path), result.line, result.text)
            merged.setdefault(key, (workspace, replace(result, score=round(result.score * scale, 4))))
    best = sorted(merged.values(), key=lambda pair: -pair[1].score)[: limit or _MOST_RESULTS]
    # A value may have become known as a credential since its note was indexed.
    text = "\n".join(f"{result.heading}\n{result.text}" for _, result in best)
    known = [secret for workspace in rankings for secret in workspace.known_secrets.among(text)]
    return [(own, replace(r, text=mask(r.text, known), heading=mask(r.heading, known))) for own, r in best]


def fused(by_keyword: Ranking, by_vector: Ranking) -> dict[int, float]:
    """Return scores from 0 to 1. Two rankings are fused by reciprocal rank, as their scales differ."""
    if not by_vector:
        return {number: score / max(by_keyword[0][1], 1e-12) for number, score in by_keyword}
    scores: dict[int, float] = {}
    for ranking, share in ((by_keyword, _KEYWORD_SHARE), (by_vector, 1 - _KEYWORD_SHARE)):
        for rank, (number, _) in enumerate(ranking):
            scores[number] = scores.get(number, 0.0) + share * _HALF_AT_RANK / (_HALF_AT_RANK + rank)
    return scores


def within(results: Sequence[Result], budget: int) -> Iterator[Result]:
    """Yield as many results as fit this many tokens, with long ones shortened."""
    left = budget
    for result in results:
        head = (
            f"{result.project}{result.path}:{result.line}-{result.end_line}  {result.date}  {result.heading}"
        )
        left -= estimate_tokens(f"{head}\n{result.also_in}") + 2
        room, text = min(left, budget // 3), result.text
        if room < 15 and result is not results[0]:
            return
        while estimate_tokens(text) > max(room, 15):
            text = shorten(text, len(text) * 9 // 10)
        left -= estimate_tokens(text) + text.count("\n")
        yield replace(result, text=text)


def _each_fact_once(results: Sequence[Result], memory: Memory, workspace: Workspace) -> list[Result]:
    """Merge copies of a fact that have the same date into one result, which lists them.

    A promoted fact is also still in its log. The long-term copy is shown, at the better of the two ranks.
    """
    kept: list[Result] = []
    by_date: dict[str | None, list[int]] = {}
    plain = {result.text: words.plain(result.text) for result in results}

    def stands_for(shown: Result, hidden: Result) -> bool:
        """Whether `hidden` is a copy of `shown`, or is the log text that `shown` was promoted from.

        A promoted fact may be prefixed with its subject, or share a lead-in with other facts.
        """
        whole, part, note = plain[shown.text], plain[hidden.text], memory.notes.get(shown.path)
        if shown.path == hidden.path or f" {part} " not in f" {whole} ":
            return False
        is_promoted = note is not None and shown.line in note.promoted_lines
        is_from_a_log = memory.layout.role_of(hidden.path) in (Role.SESSION, Role.ARCHIVE)
        return whole == part or (is_promoted and is_from_a_log and words.word_count(part) >= _FACT_WORDS)

    for result in results:
        is_permanent = memory.layout.role_of(result.path) is Role.PERMANENT
        for position in by_date.setdefault(result.date, []):
            pairs = [(kept[position], result), (result, kept[position])]
            if pair := next((p for p in (pairs[::-1] if is_permanent else pairs) if stands_for(*p)), None):
                shown, hidden = pair
                copies = (*shown.copies, Location(workspace.shown(hidden.path), hidden.line), *hidden.copies)
                kept[position] = replace(shown, score=kept[position].score, copies=copies)
                break
        else:
            by_date[result.date].append(len(kept))
            kept.append(result)
    return kept
