"""Which permanent note a fact goes to."""

import posixpath
import re

from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.text import words
from memory_guardian.text.paths import inner_path, is_markdown, is_within

#: The title of a new note, and its description in the index.
TITLES = {
    "decision": ("Decisions", "what was decided, and why"),
    "infrastructure": ("Infrastructure", "hosts, schedules, paths and settings"),
    "project": ("Projects", "what the project is, and what was found"),
    "preference": ("User preferences", "how the user wants things done"),
    "lesson": ("Lessons", "causes, and rules for next time"),
    "todo": ("Open tasks", "what old sessions left open"),
    "credential": ("Credentials", "what each credential is for, and where its value is kept"),
}
_NAMED = (
    r"(?i:project|proyecto|projeto|projekt|проект|项目|プロジェクト)[*_]{0,2}"
    r"(?:[:：] ?| (?:called |named )?)[*_`\"“]{0,2}"
    r"(?P<name>(?<=[*_`\"“])\w[\w-]{1,30}|[A-Z][\w-]{1,30})",
    r"(?P<name>\b[A-Z][\w-]{2,30})[*_`]{0,2} [Pp]roject\b",
    r"projects/(?P<name>[\w-]{2,30})",
)
_NOT_NAMES = re.compile(
    "the|new|this|our|active|current|summary|overview|status|setup|updates?|notes|started"
)


def destination_for(memory: Memory, category: str, text: str, heading: str) -> str:
    pattern = posixpath.join(memory.layout.permanent, memory.config.destinations.of(category))
    return (
        pattern.replace("{name}", _project_name(memory, pattern, f"{heading}\n{text[:600]}"))
        if "{name}" in pattern
        else pattern
    )


def checked_destination(memory: Memory, text: str) -> str:
    """A destination that someone chose, from the root, the memory folder or the permanent folder."""
    layout, path = memory.layout, inner_path(text)
    if path and not is_within(path, layout.permanent):
        from_memory = posixpath.join(layout.folder, path)
        is_bare = "/" not in path and path not in layout.single_files and not memory.tree.exists(path)
        in_permanent = (
            posixpath.join(layout.permanent, path) if is_bare or path.startswith("projects/") else None
        )
        path = from_memory if is_within(from_memory, layout.permanent) else in_permanent
    if not path or not is_markdown(path) or not path.isprintable() or not layout.holds(path):
        raise GuardianError(
            f"The destination '{text}' is outside {layout.permanent}/ or is not a .md file.",
            "Choose a note in that folder.",
        )
    return path


def _project_name(memory: Memory, pattern: str, text: str) -> str:
    """A project that already has a note, else one that the text names."""
    start, _, end = pattern.partition("{name}")
    known = [
        path[len(start) : len(path) - len(end)]
        for path in memory.notes
        if path.startswith(start) and path.endswith(end)
    ]
    said = f" {words.plain(text)} "
    if mentioned := [name for name in known if f" {words.plain(name)} " in said]:
        return max(mentioned, key=len)
    names = (match["name"].lower() for form in _NAMED for match in re.finditer(form, text))
    return next((name for name in names if not _NOT_NAMES.fullmatch(name)), "general")
