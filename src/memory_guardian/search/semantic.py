"""The FAISS index. Vectors are stored by content hash as they are made, so no block is embedded twice."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from memory_guardian.search.embedding import Embed
from memory_guardian.search.keyword import opened
from memory_guardian.workspace.workspace import Workspace

Batch = Sequence[tuple[int, str]]
Progress = Callable[[Sequence[Batch]], Iterable[Batch]]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (hash INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
"""
_BATCH = 32


def ranked(
    workspace: Workspace,
    passages: sqlite3.Connection,
    embed: Embed,
    query: str,
    most: int,
    progress: Progress,
) -> list[tuple[int, float]]:
    """Return passage ids with their cosine similarity to the query, best first."""
    import numpy

    # Embed the query first, so that a broken model fails before the previous model's vectors are dropped.
    wanted = numpy.array(embed([query]), "float32")
    index = _current_index(workspace, passages, embed, wanted.shape[1], progress)
    scores, hashes = index.search(wanted, max(1, min(most, index.ntotal)))
    return [
        (number, float(score))
        for score, found in zip(scores[0], hashes[0], strict=True)
        for (number,) in passages.execute("SELECT id FROM passages WHERE hash = ?", (int(found),))
    ]


def _current_index(
    workspace: Workspace, passages: sqlite3.Connection, embed: Embed, size: int, progress: Progress
) -> Any:
    import faiss
    import numpy

    file, model = workspace.semantic_index, workspace.config.search.model
    wanted = {number for (number,) in passages.execute("SELECT hash FROM passages")}
    with opened(file.with_name("vectors-1.sqlite"), _SCHEMA) as store:
        facts = dict(store.execute("SELECT name, value FROM facts"))
        if facts.get("model") != model:
            with store:
                store.execute("DELETE FROM vectors")
                store.execute("DELETE FROM facts")
                store.execute("INSERT INTO facts VALUES ('model', ?)", (model,))
        elif facts.get("index") == _seal(file, wanted):
            with suppress(RuntimeError):
                return faiss.read_index(str(file))
        _embed_missing(store, passages, wanted, embed, progress)
        rows = [
            (number, vector)
            for number, vector in store.execute("SELECT hash, vector FROM vectors")
            if number in wanted
        ]
        index = faiss.IndexIDMap(faiss.IndexFlatIP(size))
        vectors = numpy.frombuffer(b"".join(vector for _, vector in rows), "float16").reshape(-1, size)
        index.add_with_ids(vectors.astype("float32"), numpy.array([number for number, _ in rows], "int64"))
        draft = file.with_suffix(f".{os.getpid()}.tmp")
        draft.write_bytes(faiss.serialize_index(index))
        draft.replace(file)
        with store:
            gone = [
                (number,) for (number,) in store.execute("SELECT hash FROM vectors") if number not in wanted
            ]
            store.executemany("DELETE FROM vectors WHERE hash = ?", gone)
            store.execute("REPLACE INTO facts VALUES ('index', ?)", (_seal(file, wanted),))
        return index


def _embed_missing(
    store: sqlite3.Connection,
    passages: sqlite3.Connection,
    wanted: set[int],
    embed: Embed,
    progress: Progress,
) -> None:
    missing = wanted - {number for (number,) in store.execute("SELECT hash FROM vectors")}
    sql = "SELECT heading || char(10) || text FROM passages WHERE hash = ?"
    # Batch texts of similar length together, to minimise padding.
    texts = sorted(
        ((number, passages.execute(sql, (number,)).fetchone()[0]) for number in missing),
        key=lambda row: len(row[1]),
    )
    for batch in progress([texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]):
        vectors = embed([text for _, text in batch])
        with store:  # each batch is committed, so an interrupted build goes on from here
            rows = [
                (number, vector.astype("float16").tobytes())
                for (number, _), vector in zip(batch, vectors, strict=True)
            ]
            store.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)


def _seal(file: "os.PathLike[str]", hashes: set[int]) -> str:
    """Return a digest that changes if the passages change, or if anything else writes to the index."""
    with suppress(OSError):
        facts = os.stat(file)
        return hashlib.sha256(
            f"{facts.st_size} {facts.st_mtime_ns} {len(hashes)} {sum(hashes)}".encode()
        ).hexdigest()
    return ""
