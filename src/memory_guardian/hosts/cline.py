"""Cline's memory bank: a few files with fixed names, all of which the agent reads."""

from memory_guardian.hosts.host import Evidence, Host, Listing, has_notes, layout_in, marks
from memory_guardian.memory.layout import Layout

_FOLDER = "memory-bank"


def _layout(ls: Listing, folder: str) -> Layout:
    return layout_in(
        "cline",
        folder,
        finds_orphans=False,
        reads_fixed_files=True,
        working_state=("progress.md", "*reflection*log*"),
    )


HOST = Host("cline", _FOLDER, _layout, (marks(Evidence.OWN, _FOLDER, lambda ls: has_notes(ls, _FOLDER)),))
