"""The status page as one HTML document that needs no network and runs no script."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from memory_guardian.api.overview import Overview
from memory_guardian.recovery.events import lines_missing
from memory_guardian.render import changes, terminal
from memory_guardian.render.findings import short_path
from memory_guardian.render.page import charts, loaded, timeline
from memory_guardian.text import wording
from memory_guardian.text.hidden import visible
from memory_guardian.text.secrets import mask
from memory_guardian.workspace import folders

_MOST_BYTES = 1_900_000
#: How many lines each section of each memory may quote. They are tried in turn until the page is small.
_ROOMS = (2_000, 800, 300, 100, 30, 0)


def page_of(overview: Overview) -> str:
    """Return the page. The larger the memories are, the fewer of their words it quotes."""
    template, page = _environment(overview).get_template("page.html"), ""
    for room in _ROOMS:
        page = template.render(overview=overview, room=room)
        if len(page.encode()) <= _MOST_BYTES:
            break
    return page


def _environment(overview: Overview) -> Environment:
    @cache
    def masked(text: str) -> str:
        return terminal.safe(visible(mask(text, overview.secrets) if overview.secrets else text))

    def printable(value: object) -> object:
        """Escape control characters and mask credentials in a value. The templates' own markup is exempt."""
        if isinstance(value, str) and not isinstance(value, Markup):
            return masked(value)
        return f"{value:.2f}" if isinstance(value, float) else value

    environment = Environment(
        loader=FileSystemLoader(folders.bundled("templates/status")),
        autoescape=True,
        finalize=printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "counted": wording.count,
        "number": "{:,}".format,
        "day": lambda day: f"{day.day} {day:%b}",
        "shorten": lambda text, width: wording.shorten(masked(text), width),
        "short_path": short_path,
        "short_rev": changes.short_rev,
        "lines_missing": lines_missing,
    }
    environment.globals |= {"charts": charts, "loaded": loaded, "timeline": timeline, "place": wording.place}
    return environment
