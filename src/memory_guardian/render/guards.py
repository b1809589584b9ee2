"""The guards as text: `hook status`, and the messages of `watch` and of a commit hook with --mend."""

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
    "lost-content": "was overwritten, and now has both the old and the new text",
    "secret": "had a credential, which was moved out",
}

_ROLLED = "was over the host's cap, so its oldest dated records moved to a note that it points to."
_TO_REMOVE = "If you meant to remove those lines, remove them again and add nothing. They will stay out."


def guard_lines(found: Guards) -> Iterator[Line]:
    """Yield each guard's state and last run, then any notices about the commit hooks."""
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
    """Yield what a hook with --mend did to a commit."""
    yield from dict.fromkeys(f"guardian: {finding.path} {_DONE[finding.rule]}." for finding in mended.done)
    if any(finding.rule == "lost-content" for finding in mended.done):
        yield f"guardian: {_TO_REMOVE}"
    yield from (f"guardian: {path} {_ROLLED}" for path in mended.rolled)
    yield from (f"guardian: not repaired: {trouble}" for trouble in mended.troubles)
    if mended.committed and not mended.refusing:
        yield (
            "guardian: this commit goes through with damage, "
            "which `guardian check` reports until it is fixed or accepted."
        )
        yield from grouped(mended.committed, verbose=False)


def news_lines(news: News) -> Iterator[Line]:
    """Yield what the watcher found and repaired. A harmless change yields nothing."""
    if news.mended:
        yield f"{wording.listed(news.mended)} {_DONE['lost-content']}."
        yield _TO_REMOVE
    yield from (f"{path} {_ROLLED}" for path in news.rolled)
    yield from grouped(news.findings, verbose=False) if news.findings else ()
    yield from news.trouble.splitlines()
