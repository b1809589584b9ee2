"""Write the JSON of `promote --format json`, and read it back with an agent's edits.

Nothing that is read back is trusted.
"""

import json
from dataclasses import replace
from typing import Any, TypeVar

from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.promotion.policy import CATEGORIES
from memory_guardian.promotion.review import RESOLUTIONS, Candidate, Review, digest, review_of
from memory_guardian.promotion.routing import checked_destination
from memory_guardian.text.decoding import decode

_Value = TypeVar("_Value")
_AGAIN = "Start from the output of `guardian promote --format json`."
_KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number", bool: "true or false"}


def listing_of(review: Review, memory: Memory) -> dict[str, object]:
    """Return one session, as the document lists it."""
    candidates = [
        {
            "line": candidate.line,
            "end_line": candidate.unit.block.end_line,
            "heading": candidate.heading,
            "text": candidate.text,
            "category": candidate.category,
            "score": round(candidate.score, 3),
            "keep": candidate.keep,
            "destination": candidate.destination(memory),
            "reason": candidate.reason,
            "match": candidate.match,
            "resolution": candidate.resolution,
        }
        for candidate in review.candidates
    ]
    return {"path": review.path, "date": review.date, "sha256": review.sha256, "candidates": candidates}


def reviews_in(data: bytes, source: str, memory: Memory) -> list[Review]:
    """Parse and validate an edited document, and return its reviews, oldest first."""
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise GuardianError(
            f"{source}:{error.lineno}: this is not valid JSON ({error.msg}).", _AGAIN
        ) from None
    except (RecursionError, ValueError):
        raise GuardianError(
            f"{source} is not UTF-8, is nested too deeply, or holds too long a number.", _AGAIN
        ) from None
    if _field(document, "schema", int, source) != 1:
        raise GuardianError(
            f"{source} has schema {document['schema']}, and this Guardian reads schema 1.", _AGAIN
        )
    offered = {*memory.sessions, *memory.archived_unreviewed()}
    reviews: dict[str, Review] = {}
    for index, entry in enumerate(_field(document, "sessions", list, source)):
        where = f"{source}: sessions[{index}]"
        path = _field(entry, "path", str, where)
        note = memory.notes.get(path)
        if note is None or note not in offered or path in reviews or note.flaw:
            raise GuardianError(
                f"{where}: {path} is {'listed twice' if path in reviews else 'not a readable session'}.",
                _AGAIN,
            )
        if _field(entry, "sha256", str, where).lower() != digest(note):
            raise GuardianError(f"{path} has changed since it was listed: its sha256 differs.", _AGAIN)
        reviews[path] = _edited(
            review_of(memory, note), _field(entry, "candidates", list, where), where, memory
        )
    return sorted(reviews.values(), key=lambda review: review.date)


def _edited(review: Review, entries: list[Any], where: str, memory: Memory) -> Review:
    """Return the review with the document's edits. Omitted blocks are dropped, except credentials."""
    offered = {candidate.line: candidate for candidate in review.candidates}
    edited = dict(offered)
    for index, entry in enumerate(entries):
        place = f"{where}.candidates[{index}]"
        line = _field(entry, "line", int, place)
        if (
            line not in offered
            or entry.get("end_line", offered[line].unit.block.end_line) != offered[line].unit.block.end_line
        ):
            raise GuardianError(
                f"{place}: no block of {review.path} has those lines.", "Change `text`, not the line numbers."
            )
        if _field(entry, "keep", bool, place):
            edited[line] = _kept(offered[line], entry, place, memory)
        elif entry.get("destination"):
            checked_destination(memory, _field(entry, "destination", str, place))
    return replace(review, candidates=tuple(edited.values()))


def _kept(offered: Candidate, entry: dict[str, Any], place: str, memory: Memory) -> Candidate:
    given = {
        key: _field(entry, key, str, place)
        for key in ("text", "category", "destination", "resolution")
        if entry.get(key) is not None
    }
    text, category = given.get("text", offered.text), given.get("category", offered.category).strip().lower()
    if not text.strip():
        raise GuardianError(f"{place}: `text` is empty.", "Set `keep` to false to leave the block out.")
    for key, value, choices in (
        ("category", category, CATEGORIES),
        ("resolution", given.get("resolution", "both"), RESOLUTIONS),
    ):
        if value not in choices:
            raise GuardianError(
                f"{place}: the {key} '{value}' is unknown.", f"Use one of {', '.join(choices)}."
            )
    # If the destination was not edited, derive it again, because the category may have changed.
    chosen = given.get("destination")
    destination = (
        "" if chosen in (None, offered.destination(memory)) else checked_destination(memory, chosen or "")
    )
    return replace(
        offered,
        text=decode(text.encode(errors="replace"))[0],
        keep=True,
        chosen_category=category,
        chosen_destination=destination,
        resolution=given.get("resolution"),
    )


def _field(holder: Any, key: str, kind: type[_Value], where: str) -> _Value:
    value = holder.get(key) if isinstance(holder, dict) else None
    if type(value) is not kind:
        raise GuardianError(f"{where}: `{key}` must be {_KINDS[kind]}.", _AGAIN)
    return value
