"""Maenifold: notes found by search, thinking/ for sessions, and wikilinks that name concepts."""

import os
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from posixpath import join

from memory_guardian.hosts.host import Evidence, Host, Listing, layout_in, marks
from memory_guardian.memory.layout import Layout
from memory_guardian.text.dates import find_time


def _layout(ls: Listing, folder: str) -> Layout:
    sessions = join(folder, "thinking")
    return layout_in("maenifold", folder, sessions=sessions, finds_orphans=False, is_wikilink=lambda _: False)


def _is_there(ls: Listing) -> bool:
    return (
        "thinking/" in ls("memory") or ("memory.db" in ls("") and "memory/" in ls(""))
    ) and "SOUL.md" not in ls("")


def _reads(root: Path, folder: str) -> dict[str, datetime]:
    """When Maenifold last read each note, from its database."""
    database = Path(os.environ.get("MAENIFOLD_DATABASE_PATH") or root / "memory.db")
    if not database.is_file():
        return {}
    import shutil
    import sqlite3
    import tempfile

    # Even a read-only connection writes beside a database with a write-ahead log, so that kind is copied.
    with suppress(sqlite3.Error, OSError), tempfile.TemporaryDirectory() as scratch:
        uri = f"{database.resolve().as_uri()}?mode=ro&immutable=1"
        if os.path.exists(f"{database}-wal"):
            for ending in ("", "-wal"):
                shutil.copyfile(f"{database}{ending}", Path(scratch, f"copy.db{ending}"))
            uri = Path(scratch, "copy.db").as_uri()
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            rows = connection.execute("SELECT file_path, last_accessed FROM file_content").fetchall()
        times = (
            (str(uri).removeprefix("memory://").removesuffix(".md"), find_time(str(when)))
            for uri, when in rows
        )
        return {f"{folder}/{name}.md": when for name, when in times if when}
    return {}


HOST = Host("maenifold", "memory", _layout, (marks(Evidence.OWN, "memory", _is_there),), reads=_reads)
