"""Choose the permanent note that a fact goes to."""

import posixpath
import re

from memory_guardian.analysis.destinations import owners_notes
from memory_guardian.errors import GuardianError
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.text import words
from memory_guardian.text.paths import inner_path, is_markdown, is_within

#: For each category: the title of a new note, and its description in the index.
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
    r"(?:[:：][*_]{0,2} ?| (?:called |named )?)"
    r"[*_`\"“]{0,2}(?P<name>(?<=[`\"“])\w[\w-]{1,30}|[A-Z][\w-]{1,30})(?![\w-]| [A-Z]|[*_]{0,2}:)",
    r"(?<![\w/])projects/(?P<name>[A-Za-z][\w-]{2,30})/",
)
_NOT_NAMES = re.compile(
    "the|new|this|our|active|current|summary|overview|status|setup|updates?|notes|started|structure|details?|context"
    "|management|manager|plan|planning|name|path|location|root|id|url|files?|folder|board|progress|goals?|ideas?|list"
    "|scope|review|config|configuration|description|created|completed?|work|info|type|state|kickoff|timeline|tracking"
)


def destination_for(memory: Memory, category: str, text: str, heading: str) -> str:
    """Return the note for a fact: the configured one, else the user's existing one, else the default.

    Facts about projects with no recognisable name share one note.
    """
    layout, name = memory.layout, memory.config.destinations.of(category)
    pattern = posixpath.join(layout.permanent, name)
    if f"destinations.{category}" not in memory.config.given:
        usual = pattern if pattern in memory.notes else posixpath.join(layout.filing_folder, name)
        pattern = memory.view(owners_notes).get(category, usual)
    if "{name}" not in pattern:
        return pattern
    name = _project_name(memory, pattern, f"{heading}\n{text[:600]}")
    return (
        pattern.replace("{name}", name)
        if name
        else re.sub(r"(?<=projects)[/_-]\{name\}", "", pattern).replace("{name}", "projects")
    )


def checked_destination(memory: Memory, text: str) -> str:
    """Validate a chosen destination, and return its path from the root.

    It may be given relative to the root, the memory folder or the permanent folder.
    """
    layout, path = memory.layout, inner_path(text)
    is_owners = path and (is_within(path, layout.filing_folder) or path in memory.view(owners_notes).values())
    if path and not is_within(path, layout.permanent) and not is_owners:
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
    """Return the project that the text names, preferring one that has a note, or the empty string."""
    start, _, end = pattern.partition("{name}")
    paths = (
        path for path in memory.view(_whole_permanent_notes) if path.startswith(start) and path.endswith(end)
    )
    known = [path[len(start) : len(path) - len(end)] for path in paths]
    said = f" {words.plain(text)} "
    if mentioned := [name for name in known if f" {words.plain(name)} " in said]:
        return max(mentioned, key=len)
    names = (match["name"].lower() for form in _NAMED for match in re.finditer(form, text))
    return next((name for name in names if not _NOT_NAMES.fullmatch(name)), "")


def _whole_permanent_notes(memory: Memory) -> list[str]:
    return [
        path for path, note in memory.notes.items() if note.role is Role.PERMANENT and note.family == path
    ]
