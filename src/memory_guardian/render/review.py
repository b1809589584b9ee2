"""The review of sessions as lines of text."""

from collections.abc import Iterator, Sequence

from memory_guardian.memory.memory import Memory
from memory_guardian.promotion.known_facts import is_newer
from memory_guardian.promotion.review import Candidate, Review
from memory_guardian.render import terminal
from memory_guardian.render.terminal import Line, Styled
from memory_guardian.text import wording
from memory_guardian.text.wording import without_list_mark

HELP = (
    "Enter   accept what is marked [x], and go to the next session",
    "2 5-7   toggle these blocks",
    "c 2     choose another category for block 2",
    "e 2     edit block 2",
    "v 2     view block 2 whole",
    "m       show the other blocks, to pick from them",
    "s       skip this session: it stays, unreviewed",
    "a       accept the suggestions here and in all remaining sessions",
    "q       stop here, and keep the sessions already accepted",
)
CONFLICT_KEYS = "[n] the new supersedes the old, [o] only the old, [b] keep both"
KEYS = "Enter accept, N toggle, m more, s skip, a accept all, q stop, ? help:"


def screen(
    review: Review, position: str, order: Sequence[Candidate], shown: int, memory: Memory
) -> Iterator[Line]:
    """Yield one session's review: the first `shown` candidates of `order`, numbered from 1."""
    width = terminal.columns() - 1
    yield ""
    yield [Styled(position, "cyan"), "  ", Styled(review.path, "bold"), f"  {review.date}"]
    # Two lines of text for each fact, unless that would push the first ones off the screen.
    is_roomy = shown <= 5
    for number, candidate in enumerate(order[:shown], 1):
        mark = Styled("[x]", "green") if candidate.keep else "[ ]"
        text = terminal.fit(
            without_list_mark(candidate.text), (width - 8) * 2 - 12 if is_roomy else width - 8
        )
        first, *rest = (terminal.wrap(text, 8) if is_roomy else [text]) or [""]
        yield [f"{number:>3} ", mark, f" {first}"]
        yield from (" " * 8 + line for line in rest)
        route = (
            f"{candidate.category} > "
            f"{candidate.destination(memory).removeprefix(memory.layout.permanent + '/')}"
            if candidate.keep
            else ""
        )
        why = ", ".join(filter(None, (candidate.reason, candidate.heading and f"under {candidate.heading}")))
        yield Styled(" " * 8 + terminal.fit(f"{route} ({why})" if route else why, width - 8), "dim")
        if candidate.keep and (match := candidate.match):
            yield Styled(" " * 8 + terminal.fit(f"{match.kind}: {match.text}", width - 8), "yellow")
    if not shown:
        yield "    Nothing here looks durable."
    if others := len(order) - shown:
        yield Styled(f"    {wording.count(others, 'other block')}", "dim")


def side_by_side(candidate: Candidate, date: str) -> Iterator[Line]:
    """Yield a candidate and the existing statement that it matches, the older first."""
    if match := candidate.match:
        yield ""
        yield Styled(
            f"These two {'conflict' if match.kind == 'conflict' else 'are alike'}. The older is first:",
            "yellow",
        )
        for label, text in both_sides(candidate, date):
            yield Styled(f"  {label}", "dim")
            yield from (f"    {line}" for line in terminal.wrap(terminal.fit(text, 300), 4))


def both_sides(candidate: Candidate, date: str) -> list[tuple[str, str]]:
    """Return (label, text) for a candidate and for the statement that it matches, the older first."""
    match = candidate.match
    assert match
    sides = [
        (f"{match.date}, in {match.place}", match.text),
        (f"{date}, in this log", without_list_mark(candidate.text)),
    ]
    ordered = sides if is_newer(date, match) else sides[::-1]
    return [(f"{age}, {label}", text) for age, (label, text) in zip(("Old", "New"), ordered, strict=True)]
