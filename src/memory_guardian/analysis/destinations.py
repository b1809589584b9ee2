"""Find the user's own note for each category of fact, from their instructions and their note names."""

import posixpath
import re
from itertools import chain

from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory

#: The words that users commonly use for each category.
_NAMES = {
    "decision": r"decisions?(?:[-_ ]?log)?|决策|决定",
    "lesson": r"lessons?(?:[-_ ]learned)?|learnings|mistakes|gotchas|教训|经验",
    "preference": r"(?:user[-_ ])?preferences|偏好",
    "infrastructure": r"infra(?:structure)?|environment",
    "project": r"projects",
    "todo": r"(?:open[-_ ])?tasks|to-?dos?|待办",
}
_PATH = re.compile(r"(?<![\w./-])(?:\./)?([\w-]+(?:/[\w-]+){0,4}(?:\.md\b|/(?![\w*<{])))")
_CLAUSE_END = re.compile(r"[;,]|\. | and (?=\w+ (?:go|belong|in|to)\b)")


def owners_notes(memory: Memory) -> dict[str, str]:
    """Map each category to the note that a loaded file assigns to it, or else to a note named after it."""
    clauses = [
        clause
        for note in memory.view(loaded_files)
        for line in note.lines
        if ".md" in line or "/" in line
        for clause in _CLAUSE_END.split(line[:500])
    ]
    found = {}
    for category, name in _NAMES.items():
        notes = (note for note in memory.long_term if re.fullmatch(name, note.stem, re.IGNORECASE))
        named = sorted((note.path for note in notes), key=lambda path: path.count("/"))
        told = (_path_in(memory, clause, category, name) for clause in clauses)
        candidates = (path for path in chain(told, named) if path and _takes_facts(memory, path))
        if path := next(candidates, ""):
            found[category] = path
    return found


def _path_in(memory: Memory, clause: str, category: str, name: str) -> str:
    """The one path in a clause such as "Lessons go in memory/lessons.md", or the empty string."""
    paths = set(_PATH.findall(clause))
    says_so = rf"(?i)^\W*(?:\w+ ){{0,4}}(?:{name})\W{{0,4}}(?:\w+ ){{0,3}}(?:in|to|into|under|→|->|:)\W"
    if len(paths) != 1 or not re.search(says_so, _PATH.sub(" ", clause) + " "):
        return ""
    path: str = paths.pop()
    return path + posixpath.basename(memory.config.destinations.of(category)) if path.endswith("/") else path


def _takes_facts(memory: Memory, path: str) -> bool:
    layout, note = memory.layout, memory.notes.get(path)
    is_lasting = layout.holds(path) and layout.role_of(path) in (Role.TOPIC, Role.PERMANENT)
    is_sound = note is None or (note.is_long_term and not note.why_unreadable)
    return is_lasting and is_sound and path != layout.main and not layout.is_working_state(path)
