"""Codex: it generates all of memories/ and loads the summary. Each time, it deletes that folder's .git."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from posixpath import basename, join

from memory_guardian.hosts.host import Evidence, Footprint, Host, Listing, Marker, home_folder, layout_in
from memory_guardian.hosts.loading import CutInTheMiddle
from memory_guardian.hosts.settings_text import SettingsFile, Syntax
from memory_guardian.memory.caps import Cap
from memory_guardian.memory.layout import Layout

_OWN_NAMES = {"memory_summary.md", "raw_memories.md", "rollout_summaries/"}
_GUIDES = ("memory_summary.md", "MEMORY.md")
#: 2,500 tokens, of 4 bytes each.
_SUMMARY_BYTES = 10_000


def _layout(ls: Listing, folder: str) -> Layout:
    """A note under extensions/ad_hoc is the host's own way of being asked to remember something."""
    return layout_in(
        "codex",
        folder,
        finds_orphans=False,
        instructions=("AGENTS.md",),
        caps=(
            Cap(
                join(folder, "memory_summary.md"), CutInTheMiddle(0.5, 0.5, counts_bytes=True), _SUMMARY_BYTES
            ),
        ),
        is_hosts_own=True,
        takes_layers=False,
        fact_notes=(("", join(folder, "extensions/ad_hoc/notes/{day}T00-00-00-remember.md")),),
        excluded=("phase2_workspace_diff.md",),
    )


def _with_unread_notes(layout: Layout, root: Path) -> Layout:
    """Codex loads the summary and searches MEMORY.md, so it never finds a note that neither mentions."""
    folder = root / layout.folder
    guides = b"".join((folder / name).read_bytes() for name in _GUIDES if os.access(folder / name, os.R_OK))
    why = (
        "is never loaded: Codex reads memory_summary.md and MEMORY.md, and neither mentions it. "
        "Move it to extensions/ad_hoc/notes/, from where Codex takes it into both."
    )
    paths = (join(layout.folder, note.name) for note in sorted(folder.glob("*.md")))
    unread = (
        path
        for path in paths
        if basename(path) not in (*_OWN_NAMES, *_GUIDES, "README.md")
        and layout.holds(path)
        and os.fsencode(basename(path)) not in guides
    )
    return replace(layout, unread=tuple((path, why) for path in unread))


def _folders(ls: Listing) -> Iterator[str]:
    return (folder for folder in ("memories", "") if not _OWN_NAMES.isdisjoint(ls(folder)))


HOST = Host(
    "codex",
    "memories",
    _layout,
    (Marker(Evidence.OWN, _folders),),
    homes=lambda: [home for home in [home_folder("CODEX_HOME", ".codex")] if (home / "memories").is_dir()],
    below=(".codex", "codex"),
    replaces_hooks=True,
    with_settings=_with_unread_notes,
    user_footprint=lambda: Footprint(
        [SettingsFile(home_folder("CODEX_HOME", ".codex") / "config.toml", Syntax.TOML)]
    ),
)
