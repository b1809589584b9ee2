"""An audit's verdicts as text."""

from collections.abc import Iterator, Sequence

from memory_guardian.memory.verdicts import Untrue
from memory_guardian.render import terminal
from memory_guardian.render.terminal import Line, Styled
from memory_guardian.text import wording


def side_by_side(untrue: Untrue, statement: str) -> Iterator[Line]:
    """Yield a statement, the words in it that are no longer true, and the evidence."""
    yield Styled(f"{untrue.path}: {untrue.kind}", "bold")
    for label, text in (
        ("It says", statement),
        ("No longer true", untrue.words),
        (f"{untrue.source} ({untrue.day}) says", untrue.quote),
    ):
        yield from (f"  {line}" for line in terminal.wrap(f"{label}: {wording.shorten(text, 300)}", 2))
    if not untrue.is_markable:
        yield Styled(f"  Correct it by hand. It cannot be struck, since {untrue.waits_because}.", "yellow")
    elif untrue.waits_because:
        yield Styled(f"  Only you can confirm this, since {untrue.waits_because}.", "yellow")


def waiting_lines(waiting: Sequence[Untrue], left: int, command: str) -> Iterator[Line]:
    """Yield how many verdicts await confirmation, and how many statements are not judged yet."""
    for untrue in (untrue for untrue in waiting if not untrue.is_markable):
        said, now = (wording.shorten(text, 80) for text in (untrue.words, untrue.quote))
        yield f'Correct by hand: {untrue.path} says "{said}", but {untrue.source} says "{now}"'
    if open_ones := sum(untrue.is_markable for untrue in waiting):
        yield f"{wording.count(open_ones, 'verdict')} left to confirm. In a terminal, run: {command}"
    if left:
        yield f"{wording.count(left, 'statement')} not judged yet. Continue with the next brief."


def ways_to_ask(command: str, reviewer: str) -> Iterator[Line]:
    """Yield the ways to run an audit, for a user who gave no --reviewer."""
    yield "An audit needs a model to judge the statements. Guardian then checks its quotes."
    yield f"  With a program:  {command} --reviewer {reviewer or 'COMMAND'}"
    yield f"  With your agent: have it answer `{command} --format brief`,"
    yield f"                   and pass its answer to `{command} --apply -`"
