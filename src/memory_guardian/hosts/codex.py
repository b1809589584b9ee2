"""Codex: it generates all of memories/ and loads the summary. Each time, it deletes that folder's .git."""

from collections.abc import Iterator
from posixpath import join

from memory_guardian.hosts.host import Evidence, Footprint, Host, Listing, Marker, home_folder, layout_in
from memory_guardian.hosts.loading import CutInTheMiddle
from memory_guardian.hosts.settings_text import SettingsFile, Syntax
from memory_guardian.memory.caps import Cap
from memory_guardian.memory.layout import Layout

_OWN_NAMES = {"memory_summary.md", "raw_memories.md", "rollout_summaries/"}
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
    user_footprint=lambda: Footprint(
        [SettingsFile(home_folder("CODEX_HOME", ".codex") / "config.toml", Syntax.TOML)]
    ),
)
