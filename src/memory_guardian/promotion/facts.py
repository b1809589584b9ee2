"""Write the facts that reviews keep to their destination notes, and add new notes to the index."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from memory_guardian.analysis.caps import cut_from_main
from memory_guardian.analysis.links import Links
from memory_guardian.analysis.similarity import Statement
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.facts import VARIOUS, write_facts
from memory_guardian.edits.listing import can_list, list_notes
from memory_guardian.edits.relink import rebased
from memory_guardian.edits.subjects import Fact, routine_subjects, subject_among
from memory_guardian.edits.vault import lines_with_pointers, with_pointers
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.known_facts import KnownFacts, Match, is_newer
from memory_guardian.promotion.review import Candidate, Review
from memory_guardian.promotion.routing import TITLES
from memory_guardian.text import markers, wording, words
from memory_guardian.text.credentials_file import POINTER
from memory_guardian.text.hidden import visible
from memory_guardian.text.markdown import LIST_ITEM, definitions_used
from memory_guardian.text.names import bare
from memory_guardian.text.secrets import MASK
from memory_guardian.text.splice import raw_lines

_MOST_REMARKS = 4
#: With more new notes than this, they are listed in the catalogue, so MEMORY.md gains only a line or two.
_MOST_IN_INDEX = 2


def store_facts(draft: Draft, reviews: Sequence[Review]) -> int:
    """Write each kept fact that is not yet in memory, and return how many were written."""
    memory = draft.start
    known, superseded = KnownFacts(memory), dict[Statement, str]()
    facts: dict[tuple[str, str], list[tuple[str, Fact]]] = {}
    conflicts, routine = (
        [],
        routine_subjects(memory.notes[review.path] for review in reviews if review.candidates),
    )
    for review in reviews:
        note = memory.notes[review.path]
        for candidate in review.kept:
            text = _with_pointers(candidate, note, draft)
            if known.holds(text, candidate.unit):
                continue
            match = None if candidate.unit.has_secret else known.nearest(text)
            match = None if match and match.place == review.path else match  # ignore a match in the same log
            known.add(text, candidate.unit, review.path, review.date)
            if match and candidate.resolution in ("supersede", "older") and _wins(review, candidate, match):
                superseded[match.other] = review.date
            elif match and match.kind == "conflict" and not candidate.resolution:
                conflicts.append(
                    f'"{note.excerpt(candidate.line)}" ({review.date}) conflicts with "{match.text}" '
                    f"({match.place}, {match.date}). Both are kept, and marked."
                )
            destination = candidate.destination(memory)
            draft.require_same_filter(note.path, destination)
            fact = _fact(
                draft, note, replace(candidate, text=text, match=match), review, destination, routine
            )
            facts.setdefault((destination, candidate.category), []).append((review.path, fact))
    _mark_superseded(draft, superseded)
    for (destination, category), own in facts.items():
        write_facts(
            draft,
            destination,
            _title(memory, destination, category),
            [_marked(*pair, superseded) for pair in own],
        )
    draft.remarks += conflicts[:_MOST_REMARKS]
    if rest := conflicts[_MOST_REMARKS:]:
        draft.remarks.append(f"and {len(rest):,} more conflicts, each marked where it is stored.")
    _list_promoted_notes(draft)
    return sum(map(len, facts.values()))


def _wins(review: Review, candidate: Candidate, match: Match) -> bool:
    """Whether the resolution favours this candidate over its match. An undated match counts as the older."""
    return is_newer(review.date, match) == (candidate.resolution == "supersede")


def _fact(
    draft: Draft, note: Note, candidate: Candidate, review: Review, destination: str, routine: Collection[str]
) -> Fact:
    def moved(text: str) -> str:
        lines = markers.inert(visible(text).split("\n"))
        return "\n".join(rebased(lines, note.path, destination, draft.start.tree.exists))

    lead_in, kind = candidate.unit.lead_in, candidate.unit.block.kind
    lead_text = lines_with_pointers(draft, note, lead_in.line, lead_in.end_line) if lead_in else ""
    definitions = definitions_used(note.lines, candidate.text) if "]:" in note.text else []
    return Fact(
        moved(candidate.text),
        "item" if LIST_ITEM.match(candidate.text) else kind if kind != "item" else "paragraph",
        visible(subject_among(candidate.unit.headings, routine)),
        moved(lead_text),
        _mark(note, candidate, review),
        tuple(moved(with_pointers(draft, line, note)) for line in definitions),
    )


def _mark(note: Note, candidate: Candidate, review: Review) -> str:
    """Return the fact's source mark, which also says whether it supersedes or conflicts with its match."""
    source, match = partial(markers.source_mark, note.name, review.date), candidate.match
    if match is None:
        return source()
    other = re.sub(r"[()]", "", posixpath.basename(match.other.note.path))
    if candidate.resolution in ("supersede", "older"):
        wins = _wins(review, candidate, match)
        return (
            source(f"supersedes a line of {other}")
            if wins
            else f"{source()} (superseded on {_day_of(match, review)})"
        )
    if match.kind == "conflict" and not candidate.resolution:
        return source(f"Unresolved conflict with {other}")
    return f"{source()} {markers.ignore_comment('duplicate, contradiction')}"


def _day_of(match: Match, review: Review) -> str:
    return match.date if match.date[:1].isdigit() else review.date


def _mark_superseded(draft: Draft, superseded: Mapping[Statement, str]) -> None:
    """Append "(superseded on DAY)" to each superseded statement that is in a long-term note."""
    for statement, day in superseded.items():
        note, number = draft.note(statement.note.path), statement.block.end_line
        if statement.note.is_long_term and not note.why_unreadable:
            line = raw_lines(note.file.data)[number - 1].rstrip()
            start, end = (line[:-1].rstrip(), " |") if line.endswith("|") else (line, "")
            draft.replace_lines(
                note.path, {number: [f"{start} (superseded on {day}){end}"]}, "a line superseded"
            )


def _marked(session: str, fact: Fact, superseded: Mapping[Statement, str]) -> Fact:
    """Return the fact, marked as superseded if a later session in this run replaced it."""
    days = (
        day
        for loser, day in superseded.items()
        if loser.note.path == session and loser.plain in words.plain(fact.text)
    )
    day = next(days, None)
    return replace(fact, mark=f"{fact.mark} (superseded on {day})") if day else fact


def _title(memory: Memory, destination: str, category: str) -> str:
    name, usual = posixpath.basename(destination), memory.config.destinations.of(category)
    is_usual = name in (posixpath.basename(usual), "projects.md")
    return TITLES[category][0] if is_usual else name[:-3].replace("-", " ").capitalize()


def _list_promoted_notes(draft: Draft) -> None:
    """Add an index entry for each note with promoted facts that no link reaches.

    Notes from earlier runs count too: an interrupted run may have stored facts without listing their notes.
    """
    memory = draft.memory
    promoted = [note for note in memory.long_term if note.promoted_lines]
    if not promoted or not can_list(memory):
        return
    reached = memory.view(Links).reachable(cut_from_main(memory), wanted={note.path for note in promoted})
    unlisted = [note for note in promoted if note.path not in reached]
    list_notes(draft, unlisted, [_description(note) for note in unlisted], most_in_index=_MOST_IN_INDEX)


def _description(note: Note) -> str:
    subjects = [bare(h.title) for h in note.structure.headings if h.level == 2 and h.title != VARIOUS]
    usual = dict(TITLES.values()).get(note.title, "facts kept from old sessions")
    return f"{usual}: {wording.listed(subjects, 4)}" if subjects else usual


def _with_pointers(candidate: Candidate, note: Note, draft: Draft) -> str:
    original = lines_with_pointers(draft, note, candidate.line, candidate.unit.block.end_line).rstrip()
    if candidate.text == candidate.unit.text:
        return original
    # The text was edited with its credentials masked. If the number of masks changed, they cannot be matched
    # to their pointers.
    text = with_pointers(draft, candidate.text.rstrip(), note)
    pointers = POINTER.findall(original)
    if pointers and text.count(MASK) != len(pointers):
        return f"{text}\n\nAs first written:\n\n{original}"
    for pointer in pointers:
        text = text.replace(MASK, pointer, 1)
    return text
