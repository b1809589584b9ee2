"""nanobot: memory/MEMORY.md is loaded whole, with no cap, beside a history that the host keeps."""

from collections.abc import Sequence
from pathlib import Path
from posixpath import join

from memory_guardian.hosts.host import (
    Evidence,
    Footprint,
    Host,
    Listing,
    configured_workspaces,
    layout_in,
    marks,
    server_entry,
    template_lines,
)
from memory_guardian.hosts.settings_text import SettingsFile
from memory_guardian.memory.layout import Layout

_OWN_NAMES = {"history.jsonl", ".dream_cursor", "HISTORY.md", "HISTORY.md.bak"}


def _layout(ls: Listing, folder: str) -> Layout:
    main = join(folder, "MEMORY.md")
    return layout_in(
        "nanobot",
        folder,
        sessions=folder,
        main=main,
        is_agents_workspace=True,
        instructions=("AGENTS.md", "SOUL.md", "USER.md", "TOOLS.md", "IDENTITY.md", "HEARTBEAT.md"),
        passing_instructions=("HEARTBEAT.md",),
        fact_notes=(("", main),),
        archived=("history.md",),
        host_lines=template_lines,
    )


def _is_there(ls: Listing) -> bool:
    return (
        "MEMORY.md" in ls("memory") and "MEMORY.md" not in ls("") and not _OWN_NAMES.isdisjoint(ls("memory"))
    )


def _configs() -> list[Path]:
    return [home / "config.json" for home in sorted(Path.home().glob(".nanobot*"))]


def _workspaces() -> list[Path]:
    return [workspace for config in _configs() for workspace in configured_workspaces(config.parent, config)]


def _mcp_step(command: Sequence[str], root: Path) -> str:
    return f"add this under tools.mcpServers in nanobot's config.json: {server_entry(command, root)}"


HOST = Host(
    "nanobot",
    "memory",
    _layout,
    (marks(Evidence.OWN, "memory", _is_there),),
    homes=_workspaces,
    below=("workspace", ".nanobot/workspace"),
    mcp_step=_mcp_step,
    user_footprint=lambda: Footprint([*map(SettingsFile, _configs())]),
)
