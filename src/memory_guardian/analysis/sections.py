"""Split a note into sections, with keys that identify them across versions of the note."""

from collections import Counter
from dataclasses import dataclass

from memory_guardian.memory.note import Note

#: The path of headings to a section. Each has its occurrence number among siblings of the same name.
_Key = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class KeyedSection:
    """A heading and its own text, up to the next heading."""

    key: _Key
    #: The heading's line, or 0, and the lines under it.
    heading: int
    body: range


def keyed_sections(note: Note) -> list[KeyedSection]:
    """Return the note's sections in order. The first, with an empty key, is the title or opening text."""
    headings, blocks = note.structure.headings, note.structure.blocks
    has_title = note.structure.title and (not blocks or headings[0].line < blocks[0].line)
    starts: list[tuple[_Key, int]] = [((), headings[0].line if has_title else 0)]
    path: list[tuple[int, _Key]] = []
    seen: Counter[tuple[_Key, str]] = Counter()
    for heading in headings[1:] if has_title else headings:
        path = [(level, key) for level, key in path if level < heading.level]
        parent, name = path[-1][1] if path else (), note.plain_lines[heading.line - 1]
        seen[parent, name] += 1
        path.append((heading.level, (*parent, (name, seen[parent, name]))))
        starts.append((path[-1][1], heading.line))
    stops = [line for _, line in starts[1:]] + [len(note.lines) + 1]
    return [
        KeyedSection(key, line, range(max(line, note.frontmatter_lines) + 1, stop))
        for (key, line), stop in zip(starts, stops, strict=True)
    ]
