"""Teach an agent to use Guardian: a skill for any host, and hooks for Claude Code."""

import json
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory_guardian.errors import GuardianError
from memory_guardian.git.repo import find_top
from memory_guardian.hosts.claude_code import claude_home
from memory_guardian.workspace import atomic, disk, folders

_EVENTS = {"SessionStart": "", "PostToolUse": "Write|Edit|MultiEdit|Read"}
SKILL = "skills/memory-guardian/SKILL.md"


@dataclass(frozen=True)
class SettingsChange:
    path: Path
    before: bytes | None
    after: bytes
    #: The groups that are added, by event.
    added: dict[str, Any]


def skill_text() -> bytes:
    return folders.bundled("templates/SKILL.md").read_bytes()


def claude_folder(folder: Path) -> Path:
    """The project's .claude folder, or the user's when this is one of Claude Code's own memory folders."""
    folder, home = folder.resolve(), claude_home().resolve()
    return home if folder.is_relative_to(home) else (find_top(folder) or folder) / ".claude"


def settings_change(claude: Path) -> SettingsChange | None:
    """The settings with Guardian's hooks merged in, or None if they are there already."""
    path = (claude / "settings.json").resolve()
    before = disk.read_bytes(path) if path.exists() else None
    try:
        settings = json.loads(before) if before and before.strip() else {}
        hooks = settings.setdefault("hooks", {})
        added = {
            event: _group(matcher)
            for event, matcher in _EVENTS.items()
            if not _has_ours(hooks.get(event, []))
        }
        for event, group in added.items():
            hooks.setdefault(event, []).append(group)
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        cause = (
            f"line {error.lineno}: {error.msg}"
            if isinstance(error, json.JSONDecodeError)
            else "it has another shape"
        )
        raise GuardianError(
            f"{path} cannot be merged into ({cause}).", "Mend it, then run this again."
        ) from None
    after = (json.dumps(settings, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
    return SettingsChange(path, before, after, added) if added else None


def write_settings(change: SettingsChange) -> None:
    if change.before is None:
        atomic.write_new(change.path, change.after)
    elif disk.read_bytes(change.path) != change.before:
        raise atomic.ChangedError(change.path)
    else:
        atomic.write_whole(change.path, change.after, change.path.stat().st_mode)


def _group(matcher: str) -> dict[str, Any]:
    # The settings are often shared, so name this machine's interpreter only where PATH will not do.
    program = (
        "guardian" if shutil.which("guardian") else f"{shlex.quote(sys.executable)} -P -m memory_guardian"
    )
    handler = {"type": "command", "command": f"{program} hook agent", "timeout": 30}
    return ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}


def _has_ours(groups: list[dict[str, Any]]) -> bool:
    return any(
        "guardian hook agent" in hook.get("command", "")
        for group in groups
        for hook in group.get("hooks", [])
    )
