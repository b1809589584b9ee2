"""Letta Code: a repository for each agent. system/ is loaded whole, and the other notes are listed by name.

It writes its own git hooks over any others, and those reject a note without a description.
"""

from pathlib import Path
from posixpath import join

from memory_guardian.hosts.host import Evidence, Host, Listing, layout_in, marks
from memory_guardian.memory.layout import Layout


def _layout(ls: Listing, folder: str) -> Layout:
    """A MEMORY.md at the top marks its second format, in which a note has a name too."""
    main = join(folder, "MEMORY.md") if "MEMORY.md" in ls(folder) else ""
    return layout_in(
        "letta",
        folder,
        permanent=join(folder, "reference"),
        main=main,
        finds_orphans=False,
        reads_fixed_files=True,
        loaded=(f"/{join(folder, 'system')}",),
        instructions=(),
        takes_layers=False,
        required_fields=("name", "description") if main else ("description",),
        excluded=(f"/{join(folder, 'skills')}", f"/{join(folder, 'mods')}"),
    )


def _is_there(ls: Listing) -> bool:
    has_own_notes = not {"persona.md", "persona/", "human.md"}.isdisjoint(ls("system"))
    return (
        ".memfs.config.json" in ls("")
        or has_own_notes
        or (".letta/" in ls("") and any(name.endswith(".md") for name in ls("system")))
    )


def _homes() -> list[Path]:
    home = Path.home() / ".letta"
    return sorted((*home.glob("agents/*/memory"), *home.glob("lc-local-backend/memfs/*/memory")))


HOST = Host(
    "letta",
    "",
    _layout,
    (marks(Evidence.OWN, "", _is_there),),
    homes=_homes,
    is_home=lambda folder: (
        folder.name == "memory" and folder.parent.parent.parts[-2:] == (".letta", "agents")
    ),
    below=("memory", "agents/*/memory", ".letta/agents/*/memory"),
    replaces_hooks=True,
)
