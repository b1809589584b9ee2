"""Plan the writing of kept facts: entries appended to permanent notes, and those notes added to the index."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from memory_guardian.model import markers, wording
from memory_guardian.model.encoding import append
from memory_guardian.model.errors import GuardianError
from memory_guardian.model.markdown import LINK_DEFINITION
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note
from memory_guardian.model.plan import Change, rewrite
from memory_guardian.model.secrets import MASK, mask
from memory_guardian.promotion.ledger import Ledger
from memory_guardian.promotion.listing import with_destinations_listed
from memory_guardian.promotion.review import Candidate, Review, title_of
from memory_guardian.promotion.routing import TITLES
from memory_guardian.promotion.vault import POINTER, Vault
from memory_guardian.recovery import reindex


@dataclass
class _Additions:
    category: str
    lines: list[str] = field(default_factory=list)
    facts: int = 0


@dataclass(frozen=True)
class Facts:
    changes: list[Change]
    count: int
    remarks: list[str]


def plan_facts(memory: Memory, reviews: Sequence[Review], vault: Vault) -> Facts:
    ledger, remarks = Ledger(memory), []
    additions: dict[str, _Additions] = {}
    for review in reviews:
        note = memory.notes[review.path]
        groups: dict[object, list[Candidate]] = {}
        for candidate in review.kept:
            text = _with_pointers(candidate, note, vault)
            if ledger.holds(text, candidate.heading):
                continue
            match = None if candidate.unit.has_secret else ledger.nearest(text)
            if match and match.place == review.path:  # a session is not at odds with itself
                match = None
            ledger.add(text, candidate.heading, review.path, review.date)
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
            entry = _entry(group, review, note, vault)
            own = additions.setdefault(
                _with_room(memory, group[0].destination, len(entry), additions), _Additions(group[0].category)
            )
            own.lines += ["", *entry]
            own.facts += len(group)
    changes = [_appended(memory, path, own) for path, own in additions.items()]
    after = memory.with_files((change.path, change.after) for change in changes)
    if len(remarks) > 8:
        remarks[8:] = [f"and {len(remarks) - 8:,} more such pairs, each marked where it is stored."]
    # An interrupted run may have stored facts and not yet listed their notes, so every promoted note counts.
    promoted = [note for note in after.long_term if note.promoted_lines]
    if listed := with_destinations_listed(after, promoted):
        changes.append(listed)
        remarks += reindex.cap_warnings(after.with_files([(listed.path, listed.after)]))
    return Facts(changes, sum(own.facts for own in additions.values()), remarks)


def with_pointers(text: str, note: Note, vault: Vault) -> str:
    return mask(text, note.secrets, lambda secret: vault.pointer(secret, note.path))


def _with_pointers(candidate: Candidate, note: Note, vault: Vault) -> str:
    raw = note.text_of(candidate.line, candidate.end_line).rstrip()
    if candidate.text == candidate.unit.text:
        return with_pointers(raw, note, vault)
    # It was edited while masked. If masks were added or removed, nothing tells which one is which.
    text = with_pointers(candidate.text.rstrip(), note, vault)
    original = with_pointers(raw, note, vault)
    pointers = POINTER.findall(original)
    if pointers and text.count(MASK) != len(pointers):
        return f"{text}\n\nAs first written:\n\n{original}"
    for pointer in pointers:
        text = text.replace(MASK, pointer, 1)
    return text


def _entry(group: Sequence[Candidate], review: Review, note: Note, vault: Vault) -> list[str]:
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
                *with_pointers(note.text_of(lead_in.line, lead_in.end_line), note, vault).split("\n"),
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
    definitions = with_pointers("\n".join(_link_definitions(note, "\n".join(lines))), note, vault)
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
    limit, path, part = memory.config.whole("limits.file_lines"), destination, 1
    while True:
        had = memory.notes[path].line_count if path in memory.notes else 0
        used = (had or 1) + len(additions[path].lines if path in additions else ())
        if used == 1 or had > limit or used + 1 + size <= limit:
            return path
        part += 1
        path = f"{destination[:-3]}-{part}.md"


def _appended(memory: Memory, path: str, own: _Additions) -> Change:
    note, file = memory.notes.get(path), memory.tree.files.get(path)
    if note and note.why_unreadable:
        raise GuardianError(
            f"{path} {note.why_unreadable}, so nothing can be added to it.", f"Try: guardian recover {path}"
        )
    stem = posixpath.basename(path)[:-3]
    is_usual = stem.startswith(posixpath.basename(memory.config.text(f"destinations.{own.category}"))[:-3])
    part = stem.rpartition("-")[2]
    title = (
        TITLES[own.category][0] + f", part {part}" * part.isdigit()
        if is_usual
        else stem.replace("-", " ").capitalize()
    )
    lines = own.lines[1:] if note and note.text.strip() else [f"# {title}", *own.lines]
    return rewrite(
        path, file, append(file.data if file else b"", lines, gap=True), wording.count(own.facts, "fact")
    )
