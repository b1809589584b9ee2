"""The passages of memory in SQLite, ranked by BM25. It is a cache: the Markdown is the source of truth."""

import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

from memory_guardian.analysis import decay
from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.search import passages
from memory_guardian.search.passages import Passage
from memory_guardian.text import words
from memory_guardian.text.dates import date_of_path
from memory_guardian.workspace import chatgpt
from memory_guardian.workspace.workspace import Workspace

_Result = TypeVar("_Result")
_FILE = "keyword-2.sqlite"
#: The index file of format 1, which is deleted and rebuilt in the current format.
_EARLIER_FILE = "keyword-1.sqlite"
#: The share of its better neighbour's score that is added to a block's own.
_NEIGHBOUR_WEIGHT = 0.3
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, used TEXT);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, path, line, end_line, heading, text, date, hash INTEGER
);
CREATE INDEX IF NOT EXISTS by_path ON passages (path);
CREATE INDEX IF NOT EXISTS by_hash ON passages (hash);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (heading, text, tokenize = 'porter unicode61');
"""
_MOST_QUERY_WORDS = 64
_NEIGHBOUR_POOL = 5


class Hit(NamedTuple):
    id: int
    path: str
    passage: Passage
    #: When its note was last used, as far as the note and git tell.
    used: datetime | None


@contextmanager
def opened(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """Open a cache database in a folder that only its owner can read."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60)) as database:
        database.executescript(schema)
        yield database


def with_index(workspace: Workspace, memory: Memory, use: Callable[[sqlite3.Connection], _Result]) -> _Result:
    """Update the index, and return the result of calling `use` on it. A corrupt index is rebuilt."""
    path = workspace.cache_folder / _FILE
    path.with_name(_EARLIER_FILE).unlink(missing_ok=True)
    for is_last_try in (False, True):
        try:
            with opened(path, _SCHEMA) as database:
                _update(database, workspace, memory)
                return use(database)
        except sqlite3.DatabaseError as error:
            if is_last_try or "locked" in str(error):
                raise GuardianError(
                    f"The search index {path} cannot be used: {error}.", "Fix that, or remove its folder."
                ) from None
            for file in path.parent.glob("*.sqlite*"):
                file.unlink()
    raise AssertionError


def discard_index(workspace: Workspace) -> None:
    """Delete the index. The next search rebuilds it, including the semantic index if there was one."""
    is_semantic = workspace.semantic_index.exists()
    shutil.rmtree(workspace.cache_folder, ignore_errors=True)
    if is_semantic:
        workspace.cache_folder.mkdir(0o700, exist_ok=True)
        workspace.semantic_index.touch()


def ranked(database: sqlite3.Connection, query: str, most: int) -> list[tuple[int, float]]:
    """Return ids with BM25 scores, best first. Query words are quoted, so none acts as an operator."""
    found = list(dict.fromkeys(passages.tokens(query)))
    telling = [word for word in found if words.stem(word)] or found
    expression = " OR ".join(f'"{word}"' for word in telling[:_MOST_QUERY_WORDS])
    sql = """SELECT rowid, -bm25(words, 0.5, 1.0) AS score FROM words
             WHERE words MATCH ? ORDER BY score DESC, rowid LIMIT ?"""
    own = dict(database.execute(sql, (expression, most * _NEIGHBOUR_POOL))) if expression else {}
    paths = dict(
        database.execute(
            "SELECT id, path FROM passages WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps(list(own)),),
        )
    )

    def with_neighbours(number: int) -> float:
        beside = (own[other] for other in (number - 1, number + 1) if paths.get(other) == paths[number])
        return float(own[number] + _NEIGHBOUR_WEIGHT * max(beside, default=0))

    return sorted(((number, with_neighbours(number)) for number in own), key=lambda pair: -pair[1])[:most]


def ranked_among(found: Sequence[Passage], query: str, most: int) -> list[tuple[int, float]]:
    """Rank passages that are not in the index, and return their positions with BM25 scores, best first."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_SCHEMA)
        _insert(database, b"", found, is_dated=False)
        return [(number - 1, score) for number, score in ranked(database, query, most)]


def hits(database: sqlite3.Connection, ids: Iterable[int]) -> Iterator[Hit]:
    """Yield the passages with these ids."""
    sql = """SELECT path, line, end_line, heading, text, date, used
             FROM passages JOIN files USING (path) WHERE id = ?"""
    for number in ids:
        path, *passage, used = database.execute(sql, (number,)).fetchone()
        yield Hit(
            number, os.fsdecode(path), Passage(*passage), datetime.fromisoformat(used) if used else None
        )


def _update(database: sqlite3.Connection, workspace: Workspace, memory: Memory) -> None:
    exports = chatgpt.exports(workspace, memory)
    facts = {
        path: os.stat(workspace.root / path)
        for path in (*exports, *memory.notes)
        if os.path.exists(workspace.root / path)
    }
    stamps = {os.fsencode(path): f"{f.st_size} {f.st_mtime_ns} {f.st_ctime_ns}" for path, f in facts.items()}
    if dict(database.execute("SELECT path, stamp FROM files")) == stamps:
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        known = dict(database.execute("SELECT path, stamp FROM files"))
        for key in [key for key, stamp in known.items() if stamps.get(key) != stamp]:
            database.execute(
                "DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (key,)
            )
            database.execute("DELETE FROM passages WHERE path = ?", (key,))
            database.execute("DELETE FROM files WHERE path = ?", (key,))
        for key in [key for key, stamp in stamps.items() if known.get(key) != stamp]:
            note, used = memory.notes.get(os.fsdecode(key)), None
            if note:
                # A note that changed since it was indexed was used just now, and git need not be asked.
                used = (
                    datetime.fromtimestamp(note.file.modified or 0).astimezone()
                    if known
                    else decay.last_use(memory, note, {})[0]
                )
                found = passages.of_note(note, str(date_of_path(note.path) or used.date()))
            else:
                found = passages.of_export(chatgpt.messages(workspace.root / os.fsdecode(key)))
            database.execute(
                "INSERT INTO files VALUES (?, ?, ?)", (key, stamps[key], used and used.isoformat())
            )
            _insert(
                database,
                key,
                list(found),
                is_dated=not note or bool(note.promoted_lines or date_of_path(note.path)),
            )


def _insert(database: sqlite3.Connection, key: bytes, found: Sequence[Passage], *, is_dated: bool) -> None:
    """Add passages to the index. If `is_dated`, each date is indexed in words, as part of the heading."""
    start = database.execute("SELECT coalesce(max(id), 0) + 1 FROM passages").fetchone()[0]
    headings = {
        heading: " ".join(passages.tokens(heading)) for heading in {passage.heading for passage in found}
    }
    rows = list(enumerate(found, start))
    database.executemany(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [(i, key, *p, _hash(p)) for i, p in rows]
    )
    days = {
        day: passages.date_in_words(day) if is_dated else "" for day in {passage.date for passage in found}
    }
    indexed = [
        (i, f"{headings[p.heading]} {days[p.date]}", " ".join(passages.tokens(p.text))) for i, p in rows
    ]
    database.executemany("INSERT INTO words (rowid, heading, text) VALUES (?, ?, ?)", indexed)


def _hash(passage: Passage) -> int:
    return int.from_bytes(hashlib.sha256(f"{passage.heading}\n{passage.text}".encode()).digest()[:8]) >> 1
