"""A workspace's files at one moment, read from the disk, git's index, a commit or a snapshot."""

import hashlib
import stat
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from memory_guardian.errors import UnreadableError

REGULAR = stat.S_IFREG | 0o644
PRIVATE = stat.S_IFREG | 0o600


@dataclass(frozen=True, eq=False)
class File:
    """Bytes that are fetched on first use. `read` raises `UnreadableError` when they cannot be."""

    read: Callable[[], bytes]
    mode: int = REGULAR
    blob: str = ""
    known_size: int | None = None
    modified: float | None = None

    @cached_property
    def data(self) -> bytes:
        return self.read()

    def forget(self) -> None:
        """Drop the bytes from memory. They are fetched again if they are needed."""
        self.__dict__.pop("data", None)

    @property
    def size(self) -> int:
        try:
            return len(self.data) if self.known_size is None else self.known_size
        except UnreadableError:
            return 0

    @property
    def is_readable(self) -> bool:
        try:
            return self.data is not None
        except UnreadableError:
            return False

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


@dataclass(frozen=True)
class Departure:
    """The commit that deleted or renamed a path and, for a rename, the file's current path."""

    commit: str
    day: date
    now_at: str | None


@dataclass(frozen=True)
class History:
    """Git's history of a tree's files. Each field is a lazy query, and returns nothing without git."""

    #: The author date of each file's last change.
    authored: Callable[[], Mapping[str, datetime]] = dict
    #: For the files that recent commits added: the day, and the commit.
    arrivals: Callable[[], Mapping[str, tuple[date, str]]] = dict
    #: A file as git last had it, even if it has been deleted since.
    last_version: Callable[[str], File | None] = lambda _: None
    #: The deletion or rename that removed this path, for any file in the repository.
    departure: Callable[[str], Departure | None] = lambda _: None
    #: A note, given by its path, as it was just before a commit.
    before: Callable[[str, str], File | None] = lambda _path, _commit: None
    #: The last few versions of a note, newest first.
    versions: Callable[[str], Sequence[File]] = lambda _: ()
    #: The day of the commit that last changed some lines of a note, given by its path, first and last line.
    committed_on: Callable[[str, int, int], date | None] = lambda _path, _first, _last: None
    #: For a file with conflict markers, the version that both sides of that merge started from.
    conflict_base: Callable[[str], File | None] = lambda _: None
    #: Given a note's path and names from it, returns the names that were in the code when the note mentioned
    #: them and have since been removed.
    departed_names: Callable[[str, Collection[str]], Collection[str]] = lambda _path, _names: ()


@dataclass(frozen=True, eq=False)
class Tree:
    #: Memory's own files and the host's instruction files, by path from the workspace root.
    files: Mapping[str, File]
    folders: Collection[str] = ()
    #: Markdown that a link may lead to although it is not in `files`.
    outside: Callable[[], Collection[str]] = frozenset
    exists: Callable[[str], bool] = lambda _: False
    ignored: Callable[[], Collection[str]] = frozenset
    history: History = History()
    #: Markdown at the top of the workspace that is not memory, but that may tell the agent to read a note.
    neighbours: Callable[[], Mapping[str, File]] = dict
    #: The workspace's scripts that mention a Markdown file, each with the lines that mention it.
    scripts: Callable[[], Mapping[str, str]] = dict
    #: The git filter, such as git-crypt, through which a file at this path is stored, or the empty string.
    filter_of: Callable[[str], str] = lambda _: ""
    #: Whether git would ignore a new note in this folder.
    ignores_folder: Callable[[str], bool] = lambda _: False
    #: The commit id, if this tree was read from a commit.
    commit: str = ""
    #: Given a commit, returns the Markdown files outside memory that changed since, as (old, new) by path.
    changed_outside: Callable[[str], Mapping[str, tuple[File | None, File]]] = lambda _: {}


def file_of(data: bytes, mode: int = REGULAR) -> File:
    """Return a `File` for bytes that are already loaded."""
    return File(lambda: data, mode)


def blob_id(data: bytes, length: int = 40) -> str:
    """Return git's object id for these bytes: 40 digits in a SHA-1 repository, 64 in a SHA-256 one."""
    digest = hashlib.new(
        "sha1" if length == 40 else "sha256", b"blob %d\0" % len(data), usedforsecurity=False
    )
    digest.update(data)
    return digest.hexdigest()


def same_bytes(one: File | None, other: File | None) -> bool:
    """Return whether two files are identical. Blob ids are used if known, to avoid fetching blobs."""
    if one is None or other is None or one is other:
        return one is other
    if one.blob and len(one.blob) == len(other.blob):
        return one.blob == other.blob
    stored, loose = (one, other) if one.blob else (other, one)
    try:
        return stored.blob == blob_id(loose.data, len(stored.blob)) if stored.blob else one.data == other.data
    except UnreadableError:
        return False
