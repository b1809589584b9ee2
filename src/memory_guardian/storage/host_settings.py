"""What Claude Code's and OpenClaw's own settings say about their memory."""

import json
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from memory_guardian.model.config import Config
from memory_guardian.model.layout import Layout
from memory_guardian.model.overrides import with_cap
from memory_guardian.storage.disk import read_bytes
from memory_guardian.storage.repo import find_top

_LONGEST_SLUG = 200


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()


def claude_memory_of(folder: Path) -> Path:
    """Where Claude Code keeps the memory of the project that `folder` is in. It may not exist."""
    top = find_top(folder) or folder
    for file in (
        top / ".claude/settings.local.json",
        top / ".claude/settings.json",
        claude_home() / "settings.json",
    ):
        if chosen := _chosen_folder(file):
            return chosen
    projects = claude_home() / "projects"
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    if os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        return projects / name / "memory"
    path = unicodedata.normalize("NFC", str(_main_checkout(top)))
    slug = re.sub(r"[^a-zA-Z0-9]", "-", path)
    if len(slug) > _LONGEST_SLUG:  # the hash that follows differs between Claude Code's versions
        return min(
            projects.glob(f"{slug[:_LONGEST_SLUG]}-*/memory"),
            default=projects / slug[:_LONGEST_SLUG] / "memory",
        )
    usual, twin = (projects / name / "memory" for name in (slug, re.sub(r"[^a-zA-Z0-9_]", "-", path)))
    return twin if os.path.isdir(twin) and not os.path.isdir(usual) else usual


def claude_memories() -> list[Path]:
    home = claude_home()
    found = [*sorted(home.glob("projects/*/memory")), *sorted(home.glob("agent-memory/*"))]
    return [
        folder
        for folder in (*found, _chosen_folder(home / "settings.json"))
        if folder and os.path.isdir(folder)
    ]


def openclaw_workspaces() -> list[Path]:
    named = [os.environ.get(name) for name in ("OPENCLAW_WORKSPACE_DIR", "OPENCLAW_WORKSPACE")]
    found = [Path(folder).expanduser() for folder in named if folder]
    for state in _openclaw_states():
        found += [*sorted(state.glob("workspace*")), *(folder for folder, _ in _openclaw_agents(state))]
    return [folder for folder in found if os.path.isdir(folder)]


def with_openclaw_caps(layout: Layout, root: Path, config: Config) -> Layout:
    """Use the caps that OpenClaw is set to for this workspace, unless .guardian.yaml has its own."""
    agents = (
        agent
        for state in _openclaw_states()
        for folder, agent in _openclaw_agents(state)
        if folder.resolve() == root
    )
    agent = next(agents, {})
    chars, total = (
        config.whole(own) or (agent[theirs] if type(agent.get(theirs)) is int and agent[theirs] > 0 else 0)
        for own, theirs in (
            ("host.chars", "bootstrapMaxChars"),
            ("host.total_chars", "bootstrapTotalMaxChars"),
        )
    )
    return replace(
        layout,
        caps=tuple(with_cap(cap, chars) for cap in layout.caps),
        total_chars=total or layout.total_chars,
    )


def _openclaw_states() -> list[Path]:
    declared = os.environ.get("OPENCLAW_STATE_DIR")
    return [*([Path(declared).expanduser()] if declared else []), *sorted(Path.home().glob(".openclaw*"))]


def _openclaw_agents(state: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each agent's workspace, with its settings on top of the defaults."""
    agents = _table(_read_json(state / "openclaw.json").get("agents"))
    defaults = _table(agents.get("defaults"))
    usual = os.environ.get("OPENCLAW_WORKSPACE_DIR") or defaults.get("workspace") or state / "workspace"
    entries = _table(agents.get("entries"))
    for name, entry in entries.items():
        fallback = Path(str(usual), name) if defaults.get("workspace") else state / f"workspace-{name}"
        folder = _table(entry).get("workspace") or (fallback if len(entries) > 1 else usual)
        yield Path(os.path.expanduser(str(folder))), defaults | _table(entry)
    yield Path(os.path.expanduser(str(usual))), defaults


def _chosen_folder(settings: Path) -> Path | None:
    chosen = _read_json(settings).get("autoMemoryDirectory")
    is_valid = isinstance(chosen, str) and (chosen.startswith("~/") or os.path.isabs(chosen))
    return Path(str(chosen)).expanduser() if is_valid else None


def _main_checkout(top: Path) -> Path:
    """Linked worktrees share their main checkout's memory."""
    try:
        git_dir = top / (top / ".git").read_text().strip().removeprefix("gitdir: ")
        return (git_dir / (git_dir / "commondir").read_text().strip()).resolve().parent
    except (OSError, ValueError):
        return top


def _read_json(path: Path) -> dict[str, Any]:
    """Another program's settings. If they do not parse, that program's defaults apply."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
        try:
            return _table(json.loads(text))
        except ValueError:
            import json5

            return _table(json5.loads(text))
    except (OSError, ValueError, RecursionError):
        return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
