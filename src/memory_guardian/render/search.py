"""Search results as text."""

from collections.abc import Iterable, Iterator

from memory_guardian.api.search import LostResult
from memory_guardian.render.terminal import Line, Styled
from memory_guardian.search.ranking import Result
from memory_guardian.text import wording


def result_lines(results: Iterable[Result]) -> Iterator[Line]:
    """Each result's place, date and heading, and then its text."""
    for result in results:
        yield [
            Styled(wording.place(result.path, result.line), "cyan"),
            Styled(f"  {result.date or ''}  {result.heading}", "dim"),
        ]
        yield from (f"  {line}" for line in result.text.split("\n"))
        if isinstance(result, LostResult):
            yield Styled(f"  Removed on {result.date}. To bring it back: {result.recover}", "yellow")
