"""What the host loads at the start of a session, and what it cuts."""

import re
from dataclasses import dataclass

from memory_guardian.memory.layout import Cap
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text import entries
from memory_guardian.text.decoding import raw_text


@dataclass(frozen=True)
class Load:
    """How full one cap is."""

    path: str
    used: int
    limit: int
    unit: str
    #: The first and last line that the agent will not see whole.
    cut: tuple[int, int] | None = None
    #: True when the limit is what the files before it left of a shared total.
    shared: bool = False


def loads(memory: Memory) -> list[Load]:
    """How full each cap is, in the order in which the host loads the files."""
    found: list[Load] = []
    left = memory.layout.total_chars or None
    for cap in memory.layout.caps:
        note = memory.documents.get(cap.path)
        if note is None or not note.text:
            continue
        if memory.layout.has_entries:
            found.append(Load(note.path, entries.size(entries.split(note.text)), cap.chars, "characters"))
            continue
        if cap.keeps is None:
            found += _cut_at_the_end(note, cap)
            continue
        load = _cut_in_the_middle(note, cap, cap.keeps, left)
        found.append(load)
        if left is not None:
            # Of a file that is cut, only what is kept is charged.
            kept = int((load.limit - cap.notice_chars) * sum(cap.keeps)) + cap.notice_chars
            left -= max(0, min(kept, load.limit)) if load.cut else load.used
    return found


def mistaken_for_frontmatter(note: Note) -> int:
    """The last of the lines that the host drops only because a rule stands above them, or 0."""
    return 0 if note.frontmatter_lines else _second_rule(note)


def _second_rule(note: Note) -> int:
    rules = (number for number, line in enumerate(note.lines, 1) if line.rstrip() == "---")
    return next(rules, 0) if note.text.startswith("---") and next(rules, 0) == 1 else 0


def _units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _as_loaded(note: Note) -> list[tuple[int, str]]:
    """Each line that the host keeps, by its number.

    It drops all up to a second `---` if the file opens with one, and each comment that opens a block.
    """
    lines = dict(enumerate(raw_text(note.file.data)[0].split("\n"), 1))
    for number in range(1, _second_rule(note) + 1):
        lines.pop(number, None)
    blocks = [block for block in note.structure.blocks if block.kind == "html"] if "<!--" in note.text else []
    comments = [
        block for block in blocks if block.line in lines and lines[block.line].lstrip().startswith("<!--")
    ]
    for block in comments:
        text = note.text_of(block.line, block.end_line)
        rest = re.sub(r"(?s)<!--.*?-->", "", text) if "-->" in text else text
        following = block.end_line + 1
        while not rest.strip() and not lines.get(following, "-").strip():
            del lines[following]
            following += 1
        for number in block.numbers:
            lines.pop(number, None)
        lines |= dict(enumerate(rest.split("\n"), block.line)) if rest.strip() else {}
    # A file with a comment goes through a parser, which also turns CRLF into LF.
    return [
        (number, line.rstrip("\r") if "<!--" in note.text else line) for number, line in sorted(lines.items())
    ]


def _cut_at_the_end(note: Note, cap: Cap) -> list[Load]:
    """The host drops frontmatter and block comments, then loads whole lines until either cap is met."""
    kept = _as_loaded(note)
    filled = [index for index, (_, line) in enumerate(kept) if line.strip()]
    kept = kept[filled[0] : filled[-1] + 1] if filled else []
    kept[-1:] = [(number, line.rstrip()) for number, line in kept[-1:]]
    used, first_over = -1, None
    for number, line in kept:
        used += _units(line) + 1
        if used > cap.chars and first_over is None:
            first_over = number
    found = []
    if cap.lines and kept:
        cut = (kept[cap.lines][0], kept[-1][0]) if len(kept) > cap.lines else None
        found.append(Load(note.path, len(kept), cap.lines, "lines", cut))
    if cap.chars and kept:
        found.append(
            Load(note.path, used, cap.chars, "characters", (first_over, kept[-1][0]) if first_over else None)
        )
    return found


def _cut_in_the_middle(note: Note, cap: Cap, keeps: tuple[float, float], left: int | None) -> Load:
    """The host keeps a head and a tail, with no regard for line ends."""
    text = raw_text(note.file.data)[0].rstrip()
    budget = cap.chars if left is None else min(cap.chars, left if left >= cap.least_chars else 0)
    encoding, width, unit = ("utf-8", 1, "bytes") if cap.is_in_bytes else ("utf-16-le", 2, "characters")
    encoded = text.encode(encoding, "replace")
    used, cut = len(encoded) // width, None
    if used > budget:
        head, tail = (int(max(0, budget - cap.notice_chars) * share) for share in keeps)
        first, last = (
            encoded[: width * at].decode(encoding, "replace").count("\n") + 1
            for at in (head, used - tail - 1)
        )
        cut = (first, last)
    return Load(note.path, used, budget, unit, cut, shared=budget < cap.chars)


def cut_from_main(memory: Memory) -> set[int]:
    """The numbers of the main file's lines that the host does not load."""
    cuts = (load.cut for load in loads(memory) if load.cut and load.path == memory.layout.main)
    return {number for first, last in cuts for number in range(first, last + 1)}
