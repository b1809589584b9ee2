"""The ways in which hosts cut a file that is over its cap."""

import re
from dataclasses import dataclass

from memory_guardian.analysis.caps import second_rule
from memory_guardian.memory.caps import Cap, Load
from memory_guardian.memory.note import Note
from memory_guardian.text.decoding import raw_text


@dataclass(frozen=True)
class CutInTheMiddle:
    """The host keeps a head and a tail, with no regard for line ends."""

    #: The shares of the budget that it keeps from the head and the tail.
    head: float
    tail: float
    #: What its notice of a cut takes from the budget, and the smallest budget that it still uses.
    notice_chars: int = 0
    least_chars: int = 0
    #: Otherwise it counts UTF-16 code units.
    counts_bytes: bool = False

    def __call__(self, note: Note, cap: Cap, left: int | None) -> tuple[list[Load], int]:
        text = raw_text(note.file.data)[0].rstrip()
        budget = cap.chars if left is None else min(cap.chars, left if left >= self.least_chars else 0)
        encoding, width, unit = ("utf-8", 1, "bytes") if self.counts_bytes else ("utf-16-le", 2, "characters")
        encoded = text.encode(encoding, "replace")
        used = taken = len(encoded) // width
        cut = None
        if used > budget:
            room = max(0, budget - self.notice_chars)
            first, last = (
                encoded[: width * at].decode(encoding, "replace").count("\n") + 1
                for at in (int(room * self.head), used - int(room * self.tail) - 1)
            )
            cut, taken = (first, last), min(budget, int(room * (self.head + self.tail)) + self.notice_chars)
        return [Load(note.path, used, budget, unit, cut, shared=budget < cap.chars)], taken


def cut_at_the_end(note: Note, cap: Cap, _left: int | None) -> tuple[list[Load], int]:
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
    return found, used


def _units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _as_loaded(note: Note) -> list[tuple[int, str]]:
    """Each line that the host keeps, by its number.

    It drops all up to a second `---` if the file opens with one, and each comment that opens a block.
    """
    lines = dict(enumerate(raw_text(note.file.data)[0].split("\n"), 1))
    for number in range(1, second_rule(note) + 1):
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
