"""No host at all: an Obsidian vault, or any folder of Markdown that the user names."""

from memory_guardian.hosts.host import Evidence, Host, Listing, layout_in, main_file, marks
from memory_guardian.memory.layout import Layout


def _layout(ls: Listing, folder: str) -> Layout:
    return layout_in("notes", folder, is_vault=True)


def _is_obsidian(ls: Listing) -> bool:
    return ".obsidian/" in ls("") and not main_file(ls)


HOST = Host("notes", "", _layout, (marks(Evidence.LIKELY, "", _is_obsidian),))
