"""Path patterns, as in .gitignore: one without a slash matches a name at any depth."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from functools import cache


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """Letter case does not count, `*` may cross folders, and a folder's pattern covers what is in it."""
    if not patterns:
        return False
    name_pattern, path_pattern = _compiled(patterns)
    path = path.lower()
    return any(map(name_pattern.match, path.split("/"))) or bool(path_pattern.match("/" + path))


@cache
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    tidy = [pattern.lower().removeprefix("./").rstrip("/") for pattern in patterns]
    forms = ("/" + form.lstrip("/") for p in tidy if "/" in p for form in (p, p.replace("**/", "")))
    return _any_of(p for p in tidy if "/" not in p), _any_of(
        form + end for form in forms for end in ("", "/*")
    )


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")


def ignore_rule(path: str) -> str:
    """The line of a .gitignore that covers exactly this path."""
    return "/" + re.sub(r"[\\*?\[\] ]", r"\\\g<0>", path)


def folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. The root is the empty string."""
    return not folder or path == folder or path.startswith(folder + "/")
