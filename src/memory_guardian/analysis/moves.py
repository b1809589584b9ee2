"""Reasons not to move a note or its text: a script refers to it, or git would store it differently."""

import posixpath
import re

from memory_guardian.memory.memory import Memory

_NAMED = re.compile(r"[\w.*?/\[\]-]{1,200}\.md\b")
#: What stands between two parts of a path in code, as in `Path("memory").glob("*.md")`.
_JOINS_PATHS = re.compile(r"""/?["']\)?(?:\.glob\(|, | / )f?["']""")


def script_that_names(memory: Memory, path: str) -> str:
    """Return a workspace script that refers to this note by name or by glob, or "" if there is none."""
    return next((script for pattern, script in memory.view(_patterns) if pattern.search(path)), "")


def why_unprotected(memory: Memory, source: str, target: str) -> str:
    """Return why moving text to `target` would lose its git filter or its tracking, or "" if it would not."""
    tree, folder = memory.tree, posixpath.dirname(target)
    if (name := tree.filter_of(source)) and tree.filter_of(target) != name:
        return f"git's filter {name} does not cover {folder or '.'}/ (see .gitattributes)"
    is_ignored = target in tree.ignored() if target in tree.files else tree.ignores_folder(folder)
    if is_ignored and source not in tree.ignored():
        return f"git ignores {folder or '.'}/ (see .gitignore)"
    return ""


def _patterns(memory: Memory) -> list[tuple[re.Pattern[str], str]]:
    """Return a (regex, script) pair for each Markdown path or glob that a script mentions.

    A path is matched from the memory folder onward. A bare name counts unless it is as general as `*.md`.
    """
    found, tops = {}, {place.partition("/")[0] for place in memory.layout.places}
    for script, text in memory.tree.scripts().items():
        for written in _NAMED.findall(_JOINS_PATHS.sub("/", text)):
            *folders, name = written.split("/")
            start = next((index for index, folder in enumerate(folders) if folder in tops), len(folders))
            # A folder in capitals is a shell variable, and may stand for any.
            is_bare = name[0] not in "*." and not any(map(str.islower, "".join(folders[-1:])))
            if "**" not in written and (start < len(folders) or is_bare):
                found["(?:^|/)" + "/".join(map(_as_expression, [*folders[start:], name])) + "$"] = script
    return [(re.compile(expression), script) for expression, script in found.items()]


def _as_expression(name: str) -> str:
    """A glob for one name as a regular expression."""
    return re.sub(r"\\\*|\\\?|\\\[.*?\\\]", lambda part: "[^/]*" if "*" in part[0] else ".", re.escape(name))
