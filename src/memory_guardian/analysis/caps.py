"""What the host loads at the start of a session, and what it cuts."""

from dataclasses import dataclass

from memory_guardian.memory.layout import Cap
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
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
        if cap.keeps is None:
            found += _cut_at_the_end(note, cap)
            continue
        load = _cut_in_the_middle(note, cap, cap.keeps, left)
        found.append(load)
        if left is not None:
            left -= min(load.used, load.limit)
    return found


def _units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _cut_at_the_end(note: Note, cap: Cap) -> list[Load]:
    """The host drops frontmatter and block comments, then loads whole lines until either cap is met."""
    skipped = set(range(1, note.frontmatter_lines + 1))
    for block in note.structure.blocks if "<!--" in note.text else ():
        text = note.text_of(block.line, block.end_line).strip()
        if block.kind == "html" and text.startswith("<!--") and text.endswith("-->"):
            skipped.update(block.numbers)
    raw = raw_text(note.file.data)[0].split("\n")
    kept = [(number, line) for number, line in enumerate(raw, 1) if number not in skipped]
    filled = [index for index, (_, line) in enumerate(kept) if line.strip()]
    kept = kept[filled[0] : filled[-1] + 1] if filled else []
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
    used, cut = _units(text), None
    if used > budget:
        head, tail = (int(max(0, budget - cap.notice_chars) * share) for share in keeps)
        wide = text.encode("utf-16-le", "replace")
        first, last = (
            wide[: 2 * at].decode("utf-16-le", "replace").count("\n") + 1 for at in (head, used - tail - 1)
        )
        cut = (first, last)
    return Load(note.path, used, budget, "characters", cut, shared=budget < cap.chars)
