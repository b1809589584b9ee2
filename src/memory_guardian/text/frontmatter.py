"""The YAML block at the top of a note. It is read, never rewritten."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from memory_guardian.text.safe_yaml import Node, YamlError, load

_FIELD = re.compile(r"[ \t]{0,8}([\w-]{1,60})[ \t]?:(?:[ \t]+(.*))?$")
_MOST_LINES = 500


@dataclass(frozen=True)
class Frontmatter:
    fields: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    error: YamlError | None = None

    def first(self, *keys: str) -> str:
        return next((value for key in keys for value in self.fields.get(key, ()) if value), "")


def extent(lines: Sequence[str]) -> int:
    """Return the number of frontmatter lines, or 0. A `---` above ordinary text is not frontmatter."""
    if not lines or lines[0].rstrip() != "---":
        return 0
    for number, line in enumerate(lines[1:_MOST_LINES], 1):
        if line.rstrip() in ("---", "..."):
            first = next((text for text in lines[1:number] if text.strip() and text[0] != "#"), "")
            return number + 1 if number == 1 or re.match(r"""\s*["']?[\w -]{1,60}["']?:""", first) else 0
    return 0


def parse(lines: Sequence[str]) -> Frontmatter:
    """Parse the frontmatter at the top of these lines. If it is invalid, the result has an `error`."""
    size = extent(lines)
    if not size:
        unclosed = len(lines) > 1 and lines[0].rstrip() == "---" and _FIELD.match(lines[1])
        return Frontmatter(error=YamlError("its closing --- is missing", 0) if unclosed else None)
    body = lines[1 : size - 1]
    try:
        root = load("\n".join(body))
    except YamlError as error:
        # Fall back to reading line by line, so that one bad line does not hide the note's name or date.
        found = (_FIELD.match(line) for line in body)
        return Frontmatter({m[1].lower(): ((m[2] or "").strip("\"' "),) for m in found if m}, error)
    top = _entries(root)
    fields = _entries(top.get("metadata")) | top
    return Frontmatter({key.lower(): _strings(node) for key, node in fields.items()})


def _entries(node: Node | None) -> dict[str, Node]:
    return node.value if node and isinstance(node.value, dict) else {}


def _strings(node: Node) -> tuple[str, ...]:
    items = node.value if isinstance(node.value, list) else [node]
    return tuple(item.value.strip() for item in items if isinstance(item.value, str))


def fields_of(lines: Sequence[str]) -> Iterator[Sequence[str]]:
    """The lines of each top-level field, given the lines between the two `---`."""
    starts = [index for index, line in enumerate(lines) if not index or line[:1] not in ("", " ", "\t", "-")]
    return (lines[start:stop] for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False))
