"""A reference points to a note that does not exist.

In the index, a dead link or entry is an error, because the agent relies on the index to find its notes. Any
other dead reference in MEMORY.md is a warning, and so is a reference anywhere to a note that seems to have
moved. The rest have the level `note`, as they are often examples or plans. So do these, in a MEMORY.md that
is not an index: a wikilink, a line that is marked as planned, and a line in a list of related notes.

Markdown links, wikilinks, `mem:NAME` and `@imports` count. A bare or backticked path counts where it is an
index entry, or where a long-term note points into memory with it. Examples in fences, placeholders such as
`YYYY-MM-DD.md`, loose mentions, the archive and generated files are ignored.

Fix: `guardian fix` updates a reference if a unique name or a rename in git shows where the note went, and
moves a dead entry from the index to the archive. The rest need a manual fix.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from memory_guardian.analysis.links import Links, new_place
from memory_guardian.analysis.references import Kind, Reference
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Location, Severity, by_path
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text.secrets import mask
from memory_guardian.text.wording import shorten

FIX = "update links to notes that moved, and archive dead index entries"
_PLANNED = re.compile(r"(?i)\b(?:planned|to ?do|tbd|to be (?:written|created)|coming soon)\b|待创建")


def find(memory: Memory) -> Iterator[Finding]:
    links = memory.view(Links)
    for note in memory.examined:
        if note.role in (Role.ARCHIVE, Role.GENERATED):
            continue
        dead = list(links.dead(note))
        for reference in dead:
            # Asking git where a note went is too slow for the commit hook.
            place = new_place(memory, note, reference, ask_git=memory.focus is None)
            places = [place] if place else links.likely_places(reference)
            is_retirable = not places and _is_retirable(memory, note, reference, dead)
            hint = "Update the link" if place else "Point the link at the right note, or remove it."
            yield Finding(
                "dead-link",
                _severity(links, note, reference, has_new_place=bool(places)),
                note.path,
                f"{shorten(mask(reference.target), 90)} is missing"
                + (f"; it may be {places[0]}" if places else ""),
                "Add or restore the note, or archive the entry" if is_retirable else hint,
                reference.line,
                reference.line,
                tuple(map(Location, places[:3])),
                identity=_name(reference),
                fixable=(bool(place) or is_retirable) and not note.why_unreadable,
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    from memory_guardian.edits.index import mend_references

    memory = draft.memory
    for path, own in by_path(findings).items():
        note, wanted = memory.notes[path], {(finding.line, finding.identity) for finding in own}
        dead = [r for r in memory.view(Links).dead(note) if (r.line, _name(r)) in wanted]
        mend_references(draft, path, dead, keeps_entries=True)


def _name(reference: Reference) -> str:
    return posixpath.basename(reference.target.partition("#")[0]) or reference.target


def _severity(links: Links, note: Note, reference: Reference, *, has_new_place: bool) -> Severity:
    if not has_new_place and note.role is not Role.INDEX and _PLANNED.search(note.lines[reference.line - 1]):
        return Severity.NOTE
    if note.role is Role.INDEX:
        is_mention = (
            reference.kind is Kind.PATH
            and "/" not in reference.target
            and not links.is_entry(note, reference)
        )
        return Severity.WARNING if is_mention else Severity.ERROR
    if has_new_place:
        return Severity.WARNING
    if note.family != links.memory.layout.main:
        return Severity.NOTE
    from memory_guardian.analysis.outline import is_in_an_aside

    is_aside = reference.kind is Kind.WIKILINK or is_in_an_aside(note, reference.line)
    return Severity.NOTE if is_aside else Severity.WARNING


def _is_retirable(memory: Memory, note: Note, reference: Reference, dead: Sequence[Reference]) -> bool:
    """Return whether the reference is a dead index entry, alone on its line, that can be archived.

    It cannot if its note was only just deleted: that note should be restored instead.
    """
    if note.role is not Role.INDEX:
        return False
    from memory_guardian.edits.entries import is_droppable

    links = memory.view(Links)
    if not is_droppable(note, reference, links, dead):
        return False
    just_had = (
        path in baseline.memory.notes
        for baseline in memory.baselines
        for path in links.readings_of(note, reference)
    )
    return not any(just_had)
