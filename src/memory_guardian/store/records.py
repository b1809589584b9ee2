"""Small records that the guards keep beside the snapshots. A missing or damaged one is read as empty."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from memory_guardian.store.snapshots import Store
from memory_guardian.workspace.atomic import write_whole

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Record = TypeVar("_Record", bound="DataclassInstance")


@dataclass(frozen=True)
class LastLook:
    """The last state of memory that one guard checked.

    Each guard has its own record, so a snapshot taken by someone else hides no change from it.
    """

    FILE: ClassVar[str] = "heard"
    #: The number of the last snapshot that it judged.
    snapshot: int = 0
    #: The branch at that time, and its commit.
    branch: str = ""
    head: str = ""
    #: Digests of the writes that release 0.2 refused. Each is allowed once, if it is retried.
    refused: list[str] = field(default_factory=list)
    #: Digests of the last messages, with their times.
    said: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Objections:
    """The removals and writes that a guard has refused or reversed, each as the fields of an `Objection`."""

    made: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class OpenLosses:
    """Losses that HEAD does not show. `check` names them until they are recovered or accepted."""

    #: The damaged paths, by the commit or snapshot that has their text.
    paths: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Refusals:
    """The commits that were refused since HEAD last moved."""

    head: str = ""
    since: str = ""
    count: int = 0


def read(store: Store, kind: type[_Record], owner: str = "") -> _Record:
    """Return the stored record of this kind, or an empty one. `owner` selects among several of a kind."""
    with suppress(OSError, ValueError, TypeError):
        return kind(**json.loads(path_of(store, kind, owner).read_bytes()))
    return kind()


def write(store: Store, record: "DataclassInstance", owner: str = "") -> None:
    """Save a record. The store must already exist."""
    write_whole(path_of(store, type(record), owner), json.dumps(asdict(record)).encode())


def path_of(store: Store, kind: type, owner: str = "") -> Path:
    name = getattr(kind, "FILE", kind.__name__.lower())
    return store.path / f"{name}{owner and f'-{owner}'}.json"
