"""Plan adding one fact to memory. Nothing is ever changed or removed."""

import re

from memory_guardian.analysis.links import Links
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.host_format import append_block
from memory_guardian.edits.listing import can_list, list_notes
from memory_guardian.edits.vault import with_pointers
from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.promotion.features import features_of
from memory_guardian.promotion.known_facts import fact_key
from memory_guardian.promotion.model import likeliest_category, shipped_model
from memory_guardian.promotion.policy import CATEGORIES, assess
from memory_guardian.promotion.routing import TITLES, destination_for
from memory_guardian.promotion.units import units_of
from memory_guardian.text import markers, words
from memory_guardian.text.hidden import visible
from memory_guardian.text.wording import without_list_mark

_LONGEST_FACT = 2_000
_OWN_HEADING = "Remembered"
_DATE_AT_END = re.compile(r" \(\d{4}-\d\d-\d\d\)$")


def remember(draft: Draft, text: str, category: str = "") -> str:
    """Add the fact unless memory has it, and return the note that holds it."""
    memory, layout = draft.start, draft.start.layout
    given = _checked(memory, text, category)
    trial = draft.copy()
    [fact] = markers.inert([" ".join(without_list_mark(with_pointers(trial, given.text, given)).split())])
    if place := _place_of(memory, fact):
        return place
    draft.adopt(trial)
    category = category or _category_of(fact)
    own = dict(layout.fact_notes)
    path = (own.get(category) or own.get("", "")).format(day=memory.today) or destination_for(
        memory, category, fact, ""
    )
    note = draft.note(path)
    if note.why_unreadable:
        raise GuardianError(
            f"{path} {note.why_unreadable}, so nothing can be added to it.", "Recover it first."
        )
    if layout.entries_of(path):
        append_block(draft, path, [fact])
    else:
        title = [] if note.text.strip() else [f"# {TITLES[category][0]}", ""]
        # Under a heading that the host manages, the host would delete the fact along with its own text.
        heading = (
            [f"## {_OWN_HEADING}", ""] if any(n in note.managed_lines for n in _last_heading(note)) else []
        )
        is_in_a_list = not heading and note.structure.blocks[-1:] and note.structure.blocks[-1].kind == "item"
        draft.append(
            path, [*title, *heading, f"- {fact} ({memory.today})"], "a fact added", gap=not is_in_a_list
        )
    if (
        can_list(memory)
        and layout.finds_orphans
        and path not in draft.memory.view(Links).reachable(wanted=[path])
    ):
        list_notes(draft, [draft.note(path)], [TITLES[category][1]])
    return path


def _checked(memory: Memory, text: str, category: str) -> Note:
    if category and category not in CATEGORIES:
        raise GuardianError(
            f"There is no category '{category[:40]}'.", f"Use one of {', '.join(CATEGORIES)}."
        )
    note = Note(
        "the fact", file_of(visible(text).strip().encode(errors="replace")), known=memory.known_secrets
    )
    if not words.plain(note.text) or note.why_unreadable:
        raise GuardianError("There is no text to remember.", "Give one fact, in a sentence or two.")
    if len(note.text) > _LONGEST_FACT:
        raise GuardianError(
            f"The text is longer than {_LONGEST_FACT:,} characters.", "Give one fact at a time."
        )
    if note.secrets and memory.layout.is_hosts_own:
        raise GuardianError(
            f"{memory.layout.name} reads all of its memory, so no credential is safe there.",
            "Leave the value out.",
        )
    return note


def _place_of(memory: Memory, fact: str) -> str:
    """Return the path of a long-term note that already has this fact as current, or the empty string."""
    plain = words.plain(fact)
    notes = (note for note in memory.notes.values() if note.is_long_term or memory.layout.is_hosts_own)
    copies = (
        (note, number)
        for note in notes
        for number, (line, own) in enumerate(zip(note.lines, note.plain_lines, strict=False), 1)
        if own.startswith(plain) and _as_said(line) == _as_said(fact)
    )
    return next((note.path for note, number in copies if _is_current(note, number)), "")


def _is_current(note: Note, number: int) -> bool:
    """Return whether no heading, and no later line on the same subject, could change this line's meaning.

    When in doubt, the fact is written again: a duplicate costs one line, but a skipped fact is lost.
    """
    block = next((block for block in note.structure.blocks if block.line == number), None)
    if block is None or block.kind not in ("item", "paragraph"):
        return False
    is_under_a_heading = any(h.level > 1 and h.title != _OWN_HEADING for h in block.headings)
    if is_under_a_heading and number not in note.promoted_lines:
        return False
    subject, *later = (words.terms(words.plain(_as_said(line))) for line in note.lines[number - 1 :])
    return not any(len(subject - terms) <= 1 < len(subject & terms) for terms in later)


def _as_said(line: str) -> str:
    return _DATE_AT_END.sub("", fact_key(line)).casefold().rstrip(".。")


def _category_of(fact: str) -> str:
    note = Note("", file_of(f"- {fact}".encode()))
    units = units_of(note)
    seen = features_of(note, units, {})
    return (
        (assess(units[0], seen[0], 0.0).category or likeliest_category(shipped_model(), seen[0]))
        if units
        else "project"
    )


def _last_heading(note: Note) -> list[int]:
    return [heading.line for heading in note.structure.headings[-1:]]
