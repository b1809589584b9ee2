"""The rows and panes of the review screen. A note's text is never read as markup."""

from collections.abc import Sequence

from rich.text import Text

from memory_guardian.analysis.health.size import active_lines, lines_of_notes, zone_of
from memory_guardian.edits.subjects import subject_among
from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.promotion.board import Board
from memory_guardian.promotion.policy import Fate
from memory_guardian.promotion.review import Candidate, Review
from memory_guardian.render.review import CONFLICT_KEYS, both_sides
from memory_guardian.render.terminal import safe
from memory_guardian.text import wording
from memory_guardian.text.wording import without_list_mark

_LINES_ABOVE, _LINES_BELOW = 1, 12
_LONGEST_ROW = 300


def fact_row(candidate: Candidate, date: str) -> Text:
    """Return a candidate's row: a checkbox, its date, "!" for an unanswered conflict, and its first words."""
    is_open = candidate.keep and candidate.match and not candidate.resolution
    text = safe(" ".join(without_list_mark(candidate.text[:_LONGEST_ROW]).replace("**", "").split()))
    subject = subject_among(candidate.unit.headings)
    text = (
        f"{safe(wording.shorten(subject, 24))}: {text}"
        if subject and subject.lower() not in text.lower()
        else text
    )
    box = ("[x]", "green") if candidate.keep else ("[ ]", "dim")
    return Text.assemble(
        box,
        (f" {date[5:]} ", "dim"),
        ("! " if is_open else "", "bold yellow"),
        (text, "" if candidate.keep else "dim"),
    )


def totals(board: Board, reviews: Sequence[Review], fate: Fate | None) -> str:
    """Return the status line: sessions scored, facts kept, and the size and zone that memory would have."""
    memory, kept = board.memory, [candidate for review in reviews for candidate in review.kept]
    added = sum(candidate.size for candidate in kept)
    leaving = lines_of_notes(note for note in board.sessions if note.role is Role.SESSION)
    lines = memory.view(active_lines) + added - (leaving if fate else 0)
    read = f"{len(reviews)} of " if len(reviews) < len(board.sessions) else ""
    open_conflicts = sum(bool(candidate.match and not candidate.resolution) for candidate in kept)
    return " | ".join(
        filter(
            None,
            (
                read + wording.count(len(board.sessions), "session"),
                f"{wording.count(len(kept), 'fact')}, +{added:,} lines",
                f"then {lines:,}, {zone_of(lines, memory.config)}",
                f"{open_conflicts} to answer (press !)" if open_conflicts else "",
            ),
        )
    )


def source(note: Note, review: Review, candidate: Candidate) -> Text:
    """Return the detail pane: the candidate in its log or, if it matches a statement, the two together."""
    about = f"{note.name}:{candidate.line}  {candidate.category}, {candidate.reason}"
    lines = [Text(safe(about), "bold")]
    if candidate.match:
        answer = f"Answered: {candidate.resolution}. " if candidate.resolution else ""
        lines.append(Text(answer + CONFLICT_KEYS, "yellow"))
        for label, text in both_sides(candidate, review.date):
            lines += [Text(safe(label), "dim"), Text("  " + safe(wording.shorten(text, 150)))]
        return Text("\n").join(lines)
    if candidate.heading:
        lines.append(Text(safe(wording.shorten(" / ".join(candidate.unit.headings[-2:]), 78)), "cyan"))
    block = candidate.unit.block
    above = [
        line
        for line in note.masked_lines[max(0, block.line - 1 - _LINES_ABOVE) : block.line - 1]
        if line[:1] not in "#"
    ]
    lines += [Text(safe(wording.shorten(line, 78)), "dim") for line in above]
    lines += [Text(safe(line)) for line in candidate.text.split("\n")]
    lines += [
        Text(safe(line), "dim")
        for line in note.masked_lines[block.end_line : block.end_line + _LINES_BELOW]
        if line
    ]
    return Text("\n").join(lines)
