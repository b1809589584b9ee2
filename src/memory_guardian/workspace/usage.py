"""When notes were last read: Guardian's own record, and any that a host keeps."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from memory_guardian.hosts import HOSTS
from memory_guardian.text.dates import find_time
from memory_guardian.workspace.atomic import write_whole
from memory_guardian.workspace.workspace import Workspace

_FORMAT = 1


def all_reads(workspace: Workspace) -> dict[str, Mapping[str, datetime]]:
    """Return when each note was last read, keyed by the source of the record and then by path."""
    by_host = {name: host.reads(workspace.root, workspace.layout.folder) for name, host in HOSTS.items()}
    return {"read": recorded_reads(workspace), **by_host}


def recorded_reads(workspace: Workspace) -> dict[str, datetime]:
    """Return the reads that the agent hook has recorded. A damaged record is treated as empty."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        reads = json.loads((workspace.state_folder / "reads.json").read_bytes())["reads"]
        return {path: datetime.fromisoformat(when) for path, when in reads.items()}
    return {}


def record_read(workspace: Workspace, path: str) -> None:
    """Record that the agent has just read this path."""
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
