"""Paths inside a workspace, always with `/`, and patterns for them as in .gitignore."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import lru_cache

_BINARY = tuple(
    """.png .jpg .jpeg .gif .webp .pdf .mp3 .mp4 .wav .ogg .zip .gz .docx .xlsx .pptx .db .sqlite .sqlite3
    -wal -shm .faiss .npy .pkl .bin .lance .pyc""".split()  # noqa: SIM905
)


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """Return whether the path matches any pattern.

    Matching ignores case, `*` may cross folders, and a pattern for a folder covers its contents.
    """
    if not patterns:
        return False
    name_pattern, path_pattern = _compiled(patterns)
    path = path.lower()
    return any(map(name_pattern.match, path.split("/"))) or bool(path_pattern.match("/" + path))


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Compile two regexes: one for patterns that match a name at any depth, one for those with a slash."""
    names, paths = [], []
    for written in patterns:
        pattern = written.lower().removeprefix("./").rstrip("/")
        if "/" not in pattern:
            names.append(pattern)
            continue
        for form in (pattern, pattern.replace("**/", "")):
            anchored = "/" + form.lstrip("/")
            paths += [anchored, anchored + "/*"]
    return _any_of(names), _any_of(paths)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")


def ignore_rule(path: str) -> str:
    """The line of a .gitignore that covers exactly this path."""
    return "/" + re.sub(r"[\\*?\[\] ]", r"\\\g<0>", path)


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold this path, innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. The root is the empty string."""
    return not folder or path == folder or path.startswith(folder + "/")


def inner_path(text: str) -> str | None:
    """Return `text` as a normalised relative path, or None if it leaves its folder or enters .git."""
    path = posixpath.normpath(text.strip().replace("\\", "/"))
    if re.match(r"[/~]|[A-Za-z]:", path) or "\0" in path or {"..", ".git"} & set(path.lower().split("/")):
        return None
    return "" if path == "." else path


def is_markdown(path: str) -> bool:
    """Whether the name ends in .md, in any letter case."""
    return path[-3:].lower() == ".md"


def is_binary(path: str) -> bool:
    """Return whether the file name indicates a binary file, so that its content need not be read."""
    return path.lower().endswith(_BINARY)


def why_unportable(path: str) -> str:
    """Why Windows cannot check this path out, or the empty string."""
    for name in path.split("/"):
        if re.fullmatch(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", name):
            return f"{name} is the name of a device"
        if odd := re.search(r'[<>:"\\|?*\x00-\x1f]|[ .]$', name):
            return f"a name cannot {'end in' if odd[0] in ' .' else 'hold'} {odd[0]!r}"
    return ""
