"""Keep what a plan writes in the form that the host demands: lists of entries, and fields of frontmatter."""

import json
import posixpath
from collections.abc import Sequence

from memory_guardian.analysis.outline import is_directive
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.entries import description_of
from memory_guardian.edits.plan import lines_of
from memory_guardian.memory.layout import Role
from memory_guardian.text import wording
from memory_guardian.text.decoding import utf8
from memory_guardian.text.entries import EntryFormat
from memory_guardian.text.markers import KEEP
from memory_guardian.text.paths import is_markdown
from memory_guardian.text.splice import Edit


def conform(draft: Draft) -> None:
    """Put every note that the draft writes into the host's format."""
    layout = draft.start.layout
    for path in (change.path for change in draft.plan("").changes if change.after):
        if (entries := layout.entries_of(path)) and not draft.note(path).flaw:
            before = draft.start.notes.get(path)
            # Allow a file that was already over its cap to stay that size. Only `fix` shrinks it.
            allowed = max(cap_of(draft, path), entries.size(entries.split(before.text)) if before else 0)
            fit_entries(draft, path, entries, allowed)
        elif layout.required_fields and is_markdown(path) and layout.role_of(path) is not Role.INSTRUCTIONS:
            add_required_fields(draft, path)


def append_block(draft: Draft, path: str, lines: Sequence[str], reason: str = "") -> None:
    """Add a block at the end of a note: as an entry where the host keeps entries, else after a blank line."""
    entries = draft.start.layout.entries_of(path)
    draft.append(path, [entries.separator, *lines] if entries else lines, reason, gap=not entries)


def cap_of(draft: Draft, path: str) -> int:
    return next(cap.chars for cap in draft.start.layout.caps if cap.path == path)


def overflow_of(path: str) -> str:
    """Return the path of the note for entries that do not fit in this capped file."""
    folder, name = posixpath.split(path)
    return posixpath.join(folder, f"{name[:-3].lower()}-more.md")


def fit_entries(draft: Draft, path: str, entries: EntryFormat, room: int) -> None:
    """Fit a list of entries into `room` by moving the surplus to a nearby note, and add a pointer to it.

    Newly added entries move first, then the oldest ones, and standing rules last.
    """
    wanted, stem = entries.split(draft.note(path).text), draft.note(path).stem
    beside = overflow_of(path)
    pointer = f"More entries: {draft.start.layout.path_prefix}{beside}"
    before = draft.start.notes.get(path)
    own = set(entries.split(before.text)) if before else set()
    staying, surplus = list(wanted), list[str]()
    if entries.size(staying) > room:
        pointers = [
            entry for entry in staying if entry.startswith("More entries: ") and entry.endswith(beside)
        ]
        draft.give_up(pointers)
        staying = [entry for entry in staying if entry not in pointers]
        for entry in sorted(
            dict.fromkeys(staying), key=lambda entry: (entry in own, KEEP in entry, is_directive(entry))
        ):
            # If the existing entries fit, never move one of them, even to make room for the pointer.
            would_displace = entry in own and entries.size(own) <= room
            if entries.size([*staying, pointer]) <= room or would_displace:
                break
            staying, surplus = [other for other in staying if other != entry], [*surplus, entry]
        staying += [pointer] if entries.size([*staying, pointer]) <= room else pointers[:1]
    if surplus:
        opening = [] if draft.file(beside) else [f"# What {stem}.md has no room for", ""]
        draft.protect_like(path, beside)
        draft.append(beside, [*opening, *"\n\n".join(surplus).split("\n")], "entries added", gap=True)
        draft.remarks.append(
            f"{path} is at the host's cap, "
            f"so {beside} gets {wording.count(len(surplus), 'entry', 'entries')}."
        )
    repeated = {line for entry in wanted if wanted.count(entry) > 1 for line in entry.split("\n")}
    # Only separators, repeats and the space around an entry can go.
    draft.give_up(
        line
        for line in lines_of(draft.file(path))
        if line.strip() == entries.separator or line != line.strip() or line in repeated
    )
    draft.write(path, utf8(entries.joined(staying)))


def add_required_fields(draft: Draft, path: str) -> None:
    """Add the frontmatter fields that the host requires, using the note's name and first words."""
    note = draft.note(path)
    values = {"name": note.stem, "description": description_of(note) or note.title}
    missing = [field for field in draft.start.layout.required_fields if field not in note.frontmatter.fields]
    lines = [f"{field}: {json.dumps(note.masked(values[field]), ensure_ascii=False)}" for field in missing]
    if lines and path != draft.start.layout.main and not note.why_unreadable:
        draft.edit(
            path,
            [Edit(1, 1, lines) if note.frontmatter_lines else Edit(0, 0, ["---", *lines, "---"])],
            "described",
        )
