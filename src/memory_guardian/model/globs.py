"""Path patterns, as in .gitignore: one without a slash matches a name at any depth."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Letter case does not count, `*` may cross folders, and a folder's pattern covers what is in it."""
    path = "/" + path.lower()
    for pattern in patterns:
        pattern = pattern.lower().removeprefix("./").rstrip("/")
        if "/" not in pattern:
            if any(fnmatchcase(part, pattern) for part in path.split("/")):
                return True
            continue
        for form in {pattern, pattern.replace("**/", "")}:
            form = "/" + form.lstrip("/")
            if fnmatchcase(path, form) or fnmatchcase(path, form + "/*"):
                return True
    return False


def ignore_rule(path: str) -> str:
    """The line of a .gitignore that covers exactly this path."""
    return "/" + re.sub(r"[\\*?\[\] ]", r"\\\g<0>", path)


def folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. The root is the empty string."""
    return not folder or path == folder or path.startswith(folder + "/")
