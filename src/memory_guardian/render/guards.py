"""What the guards have to say when nobody may be reading, and how they stand."""

from collections.abc import Iterator

from memory_guardian.api.guards import Guards
from memory_guardian.api.unattended import Mended
from memory_guardian.api.watch import News
from memory_guardian.render.findings import grouped, refusals_lines
from memory_guardian.render.terminal import Line, Styled
from memory_guardian.text import wording

_NAMES = {"commit": "Commit hooks", "agent": "Agent hook", "watch": "Watcher"}
_OFF = {"commit": "not installed", "agent": "not installed", "watch": "not running"}
_DONE = {
    "lost-content": "was overwritten, and has both texts now",
    "secret": "had a credential, which was moved out",
}

_ROLLED = "was over the host's cap, so its oldest dated records moved to a note that it points to."
_TO_REMOVE = "If those lines were meant to go, remove them again and add nothing. They will then stay out."


def guard_lines(found: Guards) -> Iterator[Line]:
    """Each guard on a line or two, and what else to know about the commit hooks."""
    for guard in found.guards:
        ran = (
            f"last ran {guard.last_ran:%Y-%m-%d %H:%M}"
            if guard.last_ran
            else "has not run yet"
            if guard.is_on
            else ""
        )
        state = Styled("on", "green") if guard.is_on else Styled(_OFF[guard.guard], "yellow")
        yield [Styled(f"{_NAMES[guard.guard]}: ", "bold"), state, ran and f", {ran}"]
        yield Styled(f"  {guard.detail}" if guard.is_on else f"  To switch it on: {guard.detail}", "dim")
    if found.gone:
        yield f"There is no {', '.join(found.gone)} here. If it moved, run `guardian hook install` there."
    if found.hooks and found.hooks.manager:
        yield f"{found.hooks.manager} owns this repository's hooks."
    yield from (f"Your own {name} runs first." for name in (found.hooks.chained if found.hooks else ()))
    yield from refusals_lines(found.refusals) if found.refusals else ()


def mended_lines(mended: Mended) -> Iterator[Line]:
    """What a hook with --mend did to a commit."""
    yield from dict.fromkeys(f"guardian: {finding.path} {_DONE[finding.rule]}." for finding in mended.done)
    if any(finding.rule == "lost-content" for finding in mended.done):
        yield f"guardian: {_TO_REMOVE}"
    yield from (f"guardian: {path} {_ROLLED}" for path in mended.rolled)
    yield from (f"guardian: not mended: {trouble}" for trouble in mended.troubles)
    if mended.committed and not mended.refusing:
        yield (
            "guardian: this commit goes through with damage, "
            "which `guardian check` names until it is settled."
        )
        yield from grouped(mended.committed, verbose=False)


def news_lines(news: News) -> Iterator[Line]:
    """What the watcher saw and did. Nothing for a change that did no harm."""
    if news.mended:
        yield f"{wording.listed(news.mended)} {_DONE['lost-content']}."
        yield _TO_REMOVE
    yield from (f"{path} {_ROLLED}" for path in news.rolled)
    yield from grouped(news.findings, verbose=False) if news.findings else ()
    yield from news.trouble.splitlines()
