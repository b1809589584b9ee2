"""Wrap a printed line at its words. A command stays on one line, so that it can be copied."""

import re

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PROGRAM = r"(?:guardian|git|claude|codex|gemini|hermes|openclaw|schtasks|GUARDIAN_\w+=\S+|0 4 \*) |regex:"
#: A word with the spaces before it, or a command that ends the line.
_WORD = re.compile(rf"(?:^|(?<=:)) *(?:{_COLOUR.pattern})? *(?:{_PROGRAM}).*| *`[^`]*`\S*| *\S+")


def wrapped(line: str, width: int) -> str:
    """Return the line with breaks and a hanging indent. It may hold colour codes."""
    bare = _COLOUR.sub("", line)
    if len(bare) * (1 if bare.isascii() else 2) <= width:
        return line
    from rich.cells import cell_len

    depth = len(bare) - len(bare.lstrip(" "))
    indent, parts, used = " " * (depth + 2), [""], 0
    for word in _WORD.findall(line):
        if used > len(indent) and used + cell_len(_COLOUR.sub("", word)) > width:
            parts.append(indent)
            used, word = len(indent), word.lstrip(" ")
        parts[-1] += word
        used += cell_len(_COLOUR.sub("", word))
    return "\n".join(parts)
