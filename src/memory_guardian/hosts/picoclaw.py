"""PicoClaw: memory/MEMORY.md and the last three days' memory/YYYYMM/YYYYMMDD.md are loaded whole."""

import re
from pathlib import Path
from posixpath import join

from memory_guardian.hosts.host import (
    Evidence,
    Host,
    Listing,
    any_client_step,
    configured_workspaces,
    home_folder,
    layout_in,
    marks,
    template_lines,
)
from memory_guardian.memory.layout import Layout

_DAYS_LOADED = 3


def _layout(ls: Listing, folder: str) -> Layout:
    main = join(folder, "MEMORY.md")
    return layout_in(
        "picoclaw",
        folder,
        sessions=folder,
        main=main,
        is_agents_workspace=True,
        instructions=("AGENT.md", "AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md"),
        passing_instructions=("HEARTBEAT.md",),
        window_days=_DAYS_LOADED,
        fact_notes=(("", main),),
        host_lines=template_lines,
    )


def _is_there(ls: Listing) -> bool:
    has_months = any(re.fullmatch(r"20\d{4}/", name) for name in ls("memory"))
    has_own_names = "AGENT.md" in ls("") or ({"heartbeat.log", "state/"} <= {*ls("")})
    return "MEMORY.md" not in ls("") and (has_months or (has_own_names and "MEMORY.md" in ls("memory")))


def _workspaces() -> list[Path]:
    home = home_folder("PICOCLAW_HOME", ".picoclaw")
    return configured_workspaces(home, home / "config.json")


HOST = Host(
    "picoclaw",
    "memory",
    _layout,
    (marks(Evidence.OWN, "memory", _is_there),),
    homes=_workspaces,
    below=("workspace", ".picoclaw/workspace"),
    mcp_step=any_client_step,
)
