"""Serena: the agent is given every note's name, so there is no index. Notes refer to others by `mem:NAME`."""

from pathlib import Path

from memory_guardian.hosts.host import (
    Evidence,
    Host,
    Listing,
    any_client_step,
    has_notes,
    home_folder,
    layout_in,
    marks,
)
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


def _has_project_notes(ls: Listing) -> bool:
    """In the user's home the folder holds only global/, which is a memory of its own."""
    return has_notes(ls, _FOLDER) and {*ls(_FOLDER)} != {"global/"}


def _global_folder() -> Path:
    """Return the folder of the notes that every project sees under `global/`."""
    return home_folder("SERENA_HOME", ".serena") / "memories/global"


HOST = Host(
    "serena",
    _FOLDER,
    _layout,
    (marks(Evidence.OWN, _FOLDER, _has_project_notes),),
    homes=lambda: [_global_folder()],
    is_home=lambda folder: folder.name == "global" and folder == _global_folder().resolve(),
    shared_memories=lambda: filter(Path.is_dir, [_global_folder()]),
    mcp_step=any_client_step,
)
