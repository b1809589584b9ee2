"""Search results as text."""

from collections.abc import Iterable, Iterator

from memory_guardian.api.search import LostResult
from memory_guardian.changes.past import UNCOMMITTED
from memory_guardian.render.changes import short_rev
from memory_guardian.render.terminal import Line, Styled
from memory_guardian.search.origins import TracedResult
from memory_guardian.search.ranking import Result
from memory_guardian.text import wording


def result_lines(results: Iterable[Result]) -> Iterator[Line]:
    """Yield each result's location, date and heading, then its text, and then where else it appears."""
    for result in results:
        yield [
            Styled(result.project and f"{result.project}  ", "bold"),
            Styled(wording.place(result.path, result.line), "cyan"),
            Styled(f"  {result.date or ''}  {result.heading}", "dim"),
        ]
        yield from (f"  {line}" for line in result.text.split("\n"))
        if isinstance(result, TracedResult):
            yield from (Styled(f"    {line}", "dim") for line in _origin(result))
        elif result.copies:
            yield Styled(f"    {result.also_in}", "dim")
        if isinstance(result, LostResult):
            yield Styled(f"  Removed on {result.date}. To bring it back: {result.recover}", "yellow")


def _origin(result: TracedResult) -> Iterator[str]:
    if result.source:
        yield f"Promoted from {result.source}"
    if result.rev == UNCOMMITTED:
        yield "Not committed yet"
    elif result.rev:
        yield f"Written on {result.written} by {result.author}, in {short_rev(result.rev)}"
    elif not result.source:
        yield "No commit shows who wrote it"
    yield from (f"Also in {wording.place(copy.path, copy.line)}" for copy in result.copies)
