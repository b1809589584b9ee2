"""What the host loads at the start of a session, and what it truncates."""

from memory_guardian.memory.caps import Load
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note


def loads(memory: Memory) -> list[Load]:
    """How full each cap is, in the order in which the host loads the files."""
    found: list[Load] = []
    left = memory.layout.total_chars or None
    for cap in memory.layout.caps:
        if (note := memory.documents.get(cap.path)) and note.text:
            own, taken = cap.load(note, cap, left)
            found += own
            left = None if left is None else left - taken
    return found


def cut_paths(memory: Memory) -> set[str]:
    """Return the paths of the files that the host does not load whole."""
    return {load.path for load in loads(memory) if load.cut}


def mistaken_for_frontmatter(note: Note) -> int:
    """Return the last line that the host drops because it mistakes `---` rules for frontmatter, or 0."""
    return 0 if note.frontmatter_lines else second_rule(note)


def second_rule(note: Note) -> int:
    """Return the line number of the second `---` in a note that starts with one, or else 0."""
    rules = (number for number, line in enumerate(note.lines, 1) if line.rstrip() == "---")
    return next(rules, 0) if note.text.startswith("---") and next(rules, 0) == 1 else 0


def cut_from_main(memory: Memory) -> set[int]:
    """The numbers of the main file's lines that the host does not load."""
    cuts = (load.cut for load in loads(memory) if load.cut and load.path == memory.layout.main)
    return {number for first, last in cuts for number in range(first, last + 1)}
