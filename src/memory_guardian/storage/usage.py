"""When notes were last read: Guardian's own record, and Maenifold's database."""

import json
import os
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from memory_guardian.model.dates import find_time
from memory_guardian.storage.files import write_whole
from memory_guardian.storage.workspace import Workspace

_FORMAT = 1


def all_reads(workspace: Workspace) -> dict[str, dict[str, datetime]]:
    return {"read": recorded_reads(workspace), "maenifold": maenifold_reads(workspace)}


def recorded_reads(workspace: Workspace) -> dict[str, datetime]:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        reads = json.loads((workspace.state_folder / "reads.json").read_bytes())["reads"]
        return {path: datetime.fromisoformat(when) for path, when in reads.items()}
    return {}


def record_read(workspace: Workspace, path: str) -> None:
    now = (
        datetime.now(UTC)
        if workspace.today == datetime.now().date()
        else find_time(workspace.today.isoformat())
    )
    reads = {
        name: when.isoformat() for name, when in {**recorded_reads(workspace), path: now}.items() if when
    }
    write_whole(
        workspace.state_folder / "reads.json", json.dumps({"format": _FORMAT, "reads": reads}).encode()
    )


def maenifold_reads(workspace: Workspace) -> dict[str, datetime]:
    database = Path(os.environ.get("MAENIFOLD_DATABASE_PATH") or workspace.root / "memory.db")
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
        return {f"{workspace.layout.folder}/{name}.md": when for name, when in times if when}
    return {}
