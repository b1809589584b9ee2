"""Read memory from the disk, leaving access times alone where the system allows."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from memory_guardian.errors import GuardianError, UnreadableError
from memory_guardian.hosts.host import Listing
from memory_guardian.memory.layout import SKIPPED_FOLDERS, Layout
from memory_guardian.memory.settings import MEGABYTE, Config
from memory_guardian.memory.tree import File, file_of
from memory_guardian.text import wording
from memory_guardian.text.paths import folders_above, is_markdown

BINARY = getattr(os, "O_BINARY", 0)
_NO_ATIME = getattr(os, "O_NOATIME", 0)
_FOLDER_ONLY = getattr(os, "O_DIRECTORY", 0)
#: Windows has no permission bits, and Python makes up 666, or 777 for a program. Git says 644 for both.
_MADE_UP_BITS = 0o133 if sys.platform == "win32" else 0


@dataclass
class Walk:
    """What a walk of memory's folders found."""

    files: dict[str, File] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)


def read_bytes(path: Path | str) -> bytes:
    """Return a file's bytes, without changing its access time."""
    with open(_open(path, BINARY), "rb", buffering=0) as file:
        return file.read()


def read_exact(path: Path) -> File | None:
    """Return a file as it is now, without following a link, or None if it does not exist."""
    try:
        mode = path.lstat().st_mode & ~_MADE_UP_BITS
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(mode) and not stat.S_ISLNK(mode):
        raise GuardianError(
            f"{path} is a folder or a device where a file belongs.", "Move it away, then retry."
        )
    return file_of(os.fsencode(os.readlink(path)) if stat.S_ISLNK(mode) else read_bytes(path), mode)


def modified(path: Path) -> datetime | None:
    """Return when a file was last changed, or None if it is not there."""
    with suppress(OSError):
        return datetime.fromtimestamp(int(path.stat().st_mtime)).astimezone()
    return None


def lazy_file(path: Path, config: Config) -> File | None:
    """Return a file that is read when first needed, or None if it does not exist."""
    with suppress(OSError):
        return _file(str(path), config, True, ())
    return None


def listing(root: Path) -> Listing:
    """Return a cached function that lists the names in any folder below the root."""

    @cache
    def ls(folder: str) -> frozenset[str]:
        try:
            return frozenset(f"{name}/" if is_folder else name for name, is_folder in _names(root / folder))
        except OSError:
            return frozenset()

    return ls


def walk(root: Path, layout: Layout, config: Config, *, follow_links: bool) -> Walk:
    """Collect every file of memory, ignored or not. Reports follow links, while snapshots do not."""
    result = Walk()
    tops = [place for place in layout.places if set(folders_above(place)).isdisjoint(layout.places)]
    real_tops = [os.path.realpath(root / top) for top in tops if top]
    queue = [top for top in tops if os.path.isdir(root / top)]
    visited: set[str] = set()

    def add(path: str, is_single: bool = False) -> None:
        try:
            file = _file(os.path.join(root, path), config, follow_links, () if is_single else real_tops)
        except (FileNotFoundError, NotADirectoryError):
            return
        if file:
            result.files[path] = file

    while queue:
        folder = queue.pop()
        real = os.path.realpath(root / folder)
        if real in visited:
            continue
        visited.add(real)
        result.folders.append(folder)
        _require_within_limits(result, folder, config)
        for name, is_folder in _names_or_refusal(root / folder):
            path = f"{folder}/{name}" if folder else name
            if name == ".git" and folder:
                continue
            if is_folder and not os.path.islink(root / path):
                if layout.enters(path):
                    queue.append(path)
            elif is_folder and follow_links:
                if layout.enters(path) and _leads_away(os.path.realpath(root / path), real, real_tops):
                    queue.append(path)
            elif layout.holds(path):
                add(path)
    for path in (*layout.single_files, *layout.stray_notes):
        add(path, is_single=True)
    _require_within_limits(result, "", config)
    _require_readable_size(result, config)
    return result


def markdown_below(root: Path, depth: int, most: int = 20_000) -> Iterator[str]:
    """Yield the Markdown paths below a folder without using git, within a depth and a number of entries."""
    level = [""]
    for _ in range(depth):
        folders, level = level, []
        for folder in folders:
            for name in sorted(listing(root)(folder)):
                if (most := most - 1) < 0:
                    return
                if name.endswith("/") and name[0] != "." and name[:-1] not in SKIPPED_FOLDERS:
                    level.append(folder + name)
                elif is_markdown(name):
                    yield folder + name


def _open(path: Path | str, flags: int) -> int:
    try:
        return os.open(path, os.O_RDONLY | flags | _NO_ATIME)
    except PermissionError:  # only a file's owner may use O_NOATIME
        return os.open(path, os.O_RDONLY | flags)


def _names(folder: Path) -> list[tuple[str, bool]]:
    def is_folder(entry: os.DirEntry[str]) -> bool:
        try:
            return entry.is_dir()
        except OSError:  # a link that leads to itself
            return False

    handle = _open(folder, _FOLDER_ONLY) if _NO_ATIME else None
    try:
        with os.scandir(str(folder) if handle is None else handle) as entries:
            return [(entry.name, is_folder(entry)) for entry in entries]
    finally:
        if handle is not None:
            os.close(handle)


def _names_or_refusal(folder: Path) -> list[tuple[str, bool]]:
    try:
        return _names(folder)
    except FileNotFoundError:
        return []
    except OSError as error:
        hint = "Fix its permissions, or list it under paths.exclude in .guardian.yaml."
        raise GuardianError(f"The folder {folder} cannot be read: {error.strerror}.", hint) from None


def _leads_away(target: str, here: str, real_tops: list[str]) -> bool:
    """Return whether a link to a folder leads neither into memory nor to a parent folder.

    Following the first kind would read notes twice, and following the second would read everything.
    """
    return not Path(here).is_relative_to(target) and not any(
        Path(target).is_relative_to(top) for top in real_tops
    )


def _file(path: str, config: Config, follow_links: bool, real_tops: Sequence[str]) -> File | None:
    facts = os.lstat(path)
    if stat.S_ISLNK(facts.st_mode):
        leads_into_memory = any(Path(os.path.realpath(path)).is_relative_to(top) for top in real_tops)
        if not follow_links or (leads_into_memory and os.path.exists(path)):
            return file_of(os.fsencode(os.readlink(path)), facts.st_mode & ~_MADE_UP_BITS)
        try:
            facts = os.stat(path)
        except OSError:
            return File(_refusal("is a broken or circular symbolic link"))
    if not stat.S_ISREG(facts.st_mode):
        return None
    read: Callable[[], bytes] = partial(_read, path)
    if facts.st_size > (limit := config.limits.file_bytes):
        read = _refusal(
            f"is {wording.size(facts.st_size)}, past the limit of {wording.size(limit)} (limits.file_mb)"
        )
    return File(read, facts.st_mode & ~_MADE_UP_BITS, known_size=facts.st_size, modified=facts.st_mtime)


def _read(path: str) -> bytes:
    try:
        return read_bytes(path)
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror}") from None


def _refusal(cause: str) -> Callable[[], bytes]:
    def refuse() -> bytes:
        raise UnreadableError(cause)

    return refuse


def _require_within_limits(result: Walk, folder: str, config: Config) -> None:
    if folder.count("/") >= (depth := config.limits.depth):
        raise _past_limit(f"Memory's folders are nested more than {depth} deep, at {folder[:120]}.", "depth")
    if len(result.files) > (files := config.limits.files):
        raise _past_limit(f"Memory holds more than {files:,} files.", "files")


def _require_readable_size(result: Walk, config: Config) -> None:
    sizes = (file.size for path, file in result.files.items() if is_markdown(path))
    each, total = config.limits.file_bytes, int(config.limits.total_mb * MEGABYTE)
    if sum(size for size in sizes if size <= each) > total:
        raise _past_limit(f"Memory holds more than {wording.size(total)} of Markdown.", "total_mb")


def _past_limit(cause: str, key: str) -> GuardianError:
    return GuardianError(
        cause, f"List what is not memory under paths.exclude in .guardian.yaml, or raise limits.{key}."
    )
