"""Plan the writing of kept facts: entries appended to permanent notes, and those notes added to the index."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.vault import POINTER, with_pointers
from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.known_facts import KnownFacts
from memory_guardian.promotion.listing import list_destinations
from memory_guardian.promotion.review import Candidate, Review, title_of
from memory_guardian.promotion.routing import TITLES
from memory_guardian.text import markers, wording
from memory_guardian.text.markdown import LINK_DEFINITION
from memory_guardian.text.secrets import MASK


@dataclass
class _Additions:
    category: str
    lines: list[str] = field(default_factory=list)
    facts: int = 0


def write_facts(draft: Draft, reviews: Sequence[Review]) -> int:
    memory = draft.start
    known, remarks = KnownFacts(memory), []
    additions: dict[str, _Additions] = {}
    for review in reviews:
        note = memory.notes[review.path]
        groups: dict[object, list[Candidate]] = {}
        for candidate in review.kept:
            text = _with_pointers(candidate, note, draft)
            if known.holds(text, candidate.heading):
                continue
            match = None if candidate.unit.has_secret else known.nearest(text)
            if match and match.place == review.path:  # a session is not at odds with itself
                match = None
            known.add(text, candidate.heading, review.path, review.date)
            if match and not candidate.resolution:
                verb = "conflicts with" if match.kind == "conflict" else "is similar to"
                said = note.excerpt(candidate.line, candidate.end_line)
                remarks.append(
                    f'"{said}" ({review.date}) {verb} "{match.text}" ({match.place}, {match.date}). '
                    "Both are kept, and marked."
                )
            key = (candidate.destination, candidate.unit.headings, candidate.line if match else 0)
            groups.setdefault(key, []).append(replace(candidate, text=text, match=match))
        for group in groups.values():
            entry = _entry(group, review, note, draft)
            own = additions.setdefault(
                _with_room(memory, group[0].destination, len(entry), additions), _Additions(group[0].category)
            )
            own.lines += ["", *entry]
            own.facts += len(group)
    for path, own in additions.items():
        _append(draft, path, own)
    if len(remarks) > 8:
        remarks[8:] = [f"and {len(remarks) - 8:,} more such pairs, each marked where it is stored."]
    draft.remarks += remarks
    # An interrupted run may have stored facts and not yet listed their notes, so every promoted note counts.
    list_destinations(draft, [note for note in draft.memory.long_term if note.promoted_lines])
    return sum(own.facts for own in additions.values())


def _with_pointers(candidate: Candidate, note: Note, draft: Draft) -> str:
    raw = note.text_of(candidate.line, candidate.end_line).rstrip()
    if candidate.text == candidate.unit.text:
        return with_pointers(draft, raw, note)
    # It was edited while masked. If masks were added or removed, nothing tells which one is which.
    text = with_pointers(draft, candidate.text.rstrip(), note)
    original = with_pointers(draft, raw, note)
    pointers = POINTER.findall(original)
    if pointers and text.count(MASK) != len(pointers):
        return f"{text}\n\nAs first written:\n\n{original}"
    for pointer in pointers:
        text = text.replace(MASK, pointer, 1)
    return text


def _entry(group: Sequence[Candidate], review: Review, note: Note, draft: Draft) -> list[str]:
    first = group[0]
    lines = [markers.PROMOTED_START, f"## {title_of(first, review.date)}"]
    written = {candidate.line for candidate in group}
    previous = None
    for candidate in group:
        lead_in = candidate.unit.lead_in
        if lead_in and lead_in.line not in written:
            written.add(lead_in.line)
            lines += [
                "",
                *with_pointers(draft, note.text_of(lead_in.line, lead_in.end_line), note).split("\n"),
            ]
            previous = None
        if not (
            previous
            and previous.unit.block.kind == candidate.unit.block.kind == "item"
            and previous.unit.lead_in == lead_in
        ):
            lines.append("")
        if candidate.match and (candidate.resolution or candidate.match.kind == "similar"):
            lines.append(markers.ignore_comment("duplicate, contradiction"))
        lines += _closed(candidate.text.split("\n"))
        previous = candidate
    definitions = with_pointers(draft, "\n".join(_link_definitions(note, "\n".join(lines))), note)
    return [
        *lines,
        *(["", *definitions.split("\n")] if definitions else []),
        "",
        *_remark(first),
        f"Source: `{' '.join(note.name.split())}`, {review.date}",
        markers.PROMOTED_END,
    ]


def _link_definitions(note: Note, text: str) -> Iterator[str]:
    """The lines that say where the reference-style links in this text lead."""
    for line in note.lines if "[" in text and "]:" in note.text else ():
        if (found := LINK_DEFINITION.match(line)) and found[1].lower() in text.lower() and line not in text:
            yield line


def _remark(candidate: Candidate) -> Iterator[str]:
    if match := candidate.match:
        other = f"`{posixpath.basename(match.place.partition(':')[0])}` ({match.date})"
        if candidate.resolution == "supersede":
            yield from (f"This supersedes what {other} says.", "")
        elif match.kind == "conflict" and not candidate.resolution:
            yield from (
                f"Unresolved conflict with {other}: check which is current before relying on either.",
                "",
            )


def _closed(lines: list[str]) -> list[str]:
    """A fence left open would swallow every later entry."""
    fences = [line.strip()[:3] for line in lines if line.lstrip().startswith(("```", "~~~"))]
    return [*lines, fences[0]] if len(fences) == 1 and lines[0].lstrip().startswith(fences[0]) else lines


def _with_room(memory: Memory, destination: str, size: int, additions: dict[str, _Additions]) -> str:
    """The destination, or NAME-2.md and so on where the entry would make it too long."""
    limit, path, part = memory.config.limits.file_lines, destination, 1
    while True:
        had = memory.notes[path].line_count if path in memory.notes else 0
        used = (had or 1) + len(additions[path].lines if path in additions else ())
        if used == 1 or had > limit or used + 1 + size <= limit:
            return path
        part += 1
        path = f"{destination[:-3]}-{part}.md"


def _append(draft: Draft, path: str, own: _Additions) -> None:
    memory = draft.start
    note = memory.notes.get(path)
    if note and note.why_unreadable:
        raise GuardianError(
            f"{path} {note.why_unreadable}, so nothing can be added to it.", f"Try: guardian recover {path}"
        )
    stem = posixpath.basename(path)[:-3]
    is_usual = stem.startswith(posixpath.basename(memory.config.destinations.of(own.category))[:-3])
    part = stem.rpartition("-")[2]
    title = (
        TITLES[own.category][0] + f", part {part}" * part.isdigit()
        if is_usual
        else stem.replace("-", " ").capitalize()
    )
    lines = own.lines[1:] if note and note.text.strip() else [f"# {title}", *own.lines]
    draft.append(path, lines, wording.count(own.facts, "fact"), gap=True)
