"""Write and fix index entries in the style that an index already has."""

import posixpath
import re
from collections.abc import Sequence

from memory_guardian.analysis import references
from memory_guardian.analysis.links import Links
from memory_guardian.analysis.references import Kind, Reference
from memory_guardian.edits.relink import spelled_like
from memory_guardian.memory.note import Note
from memory_guardian.text import markers
from memory_guardian.text.markdown import LIST_ITEM
from memory_guardian.text.names import bare
from memory_guardian.text.splice import Edit, append, splice
from memory_guardian.text.wording import shorten, without_list_mark

_LONGEST_ENTRY = 300
_SEPARATOR = re.compile(r"[*_`]{0,3}( ?[—–:] | -{1,2} | → )")


def with_entries(index: Note, links: Links, notes: Sequence[Note], descriptions: Sequence[str] = ()) -> bytes:
    """The index with one more line for each note, after its folder's entries or else after the last one."""
    known = [(r, next(iter(targets))) for r, targets in links.edges(index) if _is_entry(index, r, targets)]
    known.sort(key=lambda pair: pair[0].line)
    described = list(zip(notes, descriptions or map(description_of, notes), strict=True))
    if not known:
        return append(
            index.file.data, [_entry(index, None, note, text) for note, text in described], gap=True
        )
    block_end = {line: block.end_line for block in index.structure.blocks for line in block.numbers}
    added: dict[int, list[str]] = {}
    for note, text in described:
        neighbours = [r for r, path in known if posixpath.dirname(path) == posixpath.dirname(note.path)]
        model = (neighbours or [reference for reference, _ in known])[-1]
        added.setdefault(block_end.get(model.line, model.line), []).append(_entry(index, model, note, text))
    return splice(index.file.data, (Edit(at, at, lines) for at, lines in added.items()))


def plain_entry(source: Note, note: Note, description: str) -> str:
    """An entry for a note, where there is no earlier one to take the style from."""
    return _entry(source, None, note, description)


def is_droppable(index: Note, reference: Reference, links: Links, dead: Sequence[Reference]) -> bool:
    """Return whether a dead reference's line is only an index entry, and so can be removed.

    A line is kept if it has children or a working link, continues on the next line, or is very long.
    """
    alive = any(r.line == reference.line and targets and r not in dead for r, targets in links.edges(index))
    spans_more = "".join(index.lines[reference.line : reference.line + 2]).startswith((" ", "\t")) or any(
        block.line == reference.line < block.end_line for block in index.structure.statements
    )
    is_long = len(index.lines[reference.line - 1]) > _LONGEST_ENTRY
    return references.opens_entry(index, reference) and not (alive or spans_more or is_long)


def description_of(note: Note) -> str:
    text = note.frontmatter.first("description", "summary")
    prose = (block for block in note.structure.statements if block.kind in ("paragraph", "item"))
    if not text and (first := next(prose, None)):
        text = " ".join(note.masked_lines[first.line - 1 : min(first.end_line, first.line + 5)])
    if markers.PART_OF.fullmatch(text):  # a part of another note is described by its headings
        text = ", ".join(heading.title for heading in note.structure.headings) or text
    return shorten(
        re.split(r"(?<=[.。])\s", bare(without_list_mark(note.masked(text)[:1_000])), maxsplit=1)[0], 100
    )


def _is_entry(index: Note, reference: Reference, targets: object) -> bool:
    return (
        bool(targets)
        and reference.in_prose
        and reference.kind is not Kind.NAME
        and references.opens_entry(index, reference)
    )


def _entry(index: Note, model: Reference | None, note: Note, description: str) -> str:
    line = index.lines[model.line - 1] if model else "- [title](note.md) — description"
    title = shorten(bare(note.masked(note.title)), 60).encode(errors="replace").decode() or "note"
    if model and model.kind is not Kind.LINK and not re.search(r"[^\w./-]", note.path):
        opening = re.search(r"(\[\[|`|@|mem:)?" + re.escape(model.target), line)
        mark = (opening and opening[1]) or ""
        link = mark + spelled_like(index, model, note.path) + {"[[": "]]", "`": "`"}.get(mark, "")
    else:
        target = spelled_like(index, model if model and model.kind is Kind.LINK else None, note.path)
        link = f"[{target if model and f'[{model.target}]' in line else title}]({target})"
    if line.lstrip().startswith("|"):
        cells = [link, description, *[""] * line.count("|")]
        return "| " + " | ".join(cells[: max(1, line.strip().strip("|").count("|") + 1)]) + " |"
    lead = LIST_ITEM.match(line)
    separator = _SEPARATOR.search(line, line.find(model.target) + len(model.target) if model else 0)
    bullet = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), lead[0].lstrip()) if lead else "- "
    return bullet + link + ((separator[1] if separator else " — ") + description if description else "")
