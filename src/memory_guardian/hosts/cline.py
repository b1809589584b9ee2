"""The memory bank of Cline, Kilo and Roo: a few files with fixed names, all of which the agent reads."""

from posixpath import join

from memory_guardian.hosts.host import Evidence, Host, Listing, Marker, any_client_step, has_notes, layout_in
from memory_guardian.memory.layout import Layout

_FOLDERS = ("memory-bank", ".kilocode/rules/memory-bank", ".kilo/rules/memory-bank", ".roo/rules/memory-bank")
#: The files that may take a category of fact, the fittest first. Each bank has its own names.
_FACT_NOTES = {
    "decision": ("decisionLog.md", "systemPatterns.md", "architecture.md"),
    "infrastructure": ("techContext.md", "tech.md"),
    "project": ("productContext.md", "product.md"),
    "todo": ("progress.md", "context.md"),
    "": ("systemPatterns.md", "architecture.md", "activeContext.md", "context.md"),
}


def _layout(ls: Listing, folder: str) -> Layout:
    present = (
        (category, [name for name in names if name in ls(folder)]) for category, names in _FACT_NOTES.items()
    )
    return layout_in(
        "cline",
        folder,
        finds_orphans=False,
        reads_fixed_files=True,
        loaded=(f"/{folder}",),
        working_state=("progress.md", "context.md", "*reflection*log*"),
        fact_notes=tuple((category, join(folder, names[0])) for category, names in present if names),
    )


HOST = Host(
    "cline",
    _FOLDERS[0],
    _layout,
    (Marker(Evidence.OWN, lambda ls: [one for one in _FOLDERS if has_notes(ls, one)]),),
    mcp_step=any_client_step,
)
