"""Serena: the agent is given every note's name, so there is no index. Notes refer to others by `mem:NAME`."""

from memory_guardian.hosts.host import Evidence, Host, Listing, has_notes, layout_in, marks
from memory_guardian.memory.layout import Layout

_FOLDER = ".serena/memories"


def _layout(ls: Listing, folder: str) -> Layout:
    """The host seeds memory_maintenance.md, whose references are examples."""
    return layout_in(
        "serena",
        folder,
        finds_orphans=False,
        is_mem_reference=lambda name: name != "NAME" and not name.startswith("global/"),
        generated=("memory_maintenance.md",),
    )


HOST = Host("serena", _FOLDER, _layout, (marks(Evidence.OWN, _FOLDER, lambda ls: has_notes(ls, _FOLDER)),))
