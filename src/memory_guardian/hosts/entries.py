"""Guardian's entries in a host's settings: its hooks, its permissions and its MCP server."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from memory_guardian.hosts.settings_text import Settings, SettingsFile, settings_in

#: The commands that an agent may run without asking. They only read, or put lost text back.
SAFE_COMMANDS = (
    *("check", "check *", "status", "explain *", "log", "log *", "search *"),
    *("recover", "recover --lost *", "fix --dry-run", "promote --format brief", "audit --format brief"),
)
#: Every release's hook command matches this.
_HOOK = re.compile(r"guardian(?:\.exe)?['\"]* hook agent")
_PERMISSION = re.compile(
    rf"Bash\(guardian (?:{'|'.join(map(re.escape, SAFE_COMMANDS))}|-.* recover --lost \*)\)"
)
_PROGRAM = re.compile(r"(?:.*[/\\])?(?:memory[-_])?guardian(?:\.exe|\[.*\])?")
_SERVER_TABLES = ("mcpServers", "mcp_servers", "servers")
_Path = tuple[Any, ...]


def has_hook(settings: Settings) -> bool:
    """Whether these settings run Guardian's agent hook."""
    return bool(_without(settings, _is_hook) != settings)


def with_hook(*files: SettingsFile) -> list[Path]:
    """Return the paths of those of these files that run Guardian's agent hook."""
    return [file.path for file in files if has_hook(settings_in(file))]


def has_server(settings: Settings) -> bool:
    """Whether these settings start Guardian's MCP server."""
    return bool(_without(settings, _is_server) != settings)


def with_entries(settings: Settings, entries: Settings) -> Settings:
    """Return the settings with these entries added, and with Guardian's other hooks removed."""
    wanted = [group for groups in entries.get("hooks", {}).values() for group in groups]
    if _merged(settings, entries) == settings and not has_hook(_without(settings, lambda _, v: v in wanted)):
        return settings
    return dict(_merged(_without(settings, _is_hook), entries))


def without_entries(settings: Settings) -> Settings:
    """Return the settings without Guardian's entries, and without the tables that held nothing else."""
    kinds = (
        *(_is_hook, _is_permission, _is_server, _is_approval),
        *(partial(_is_trust, settings), partial(_is_uninstalled_plugin, settings)),
    )
    return dict(_without(settings, lambda *at: any(is_kind(*at) for is_kind in kinds)))


def _is_hook(path: _Path, value: Any) -> bool:
    """Whether this is Guardian's handler, or a group that has no other handler."""
    if path[0] != "hooks" or not isinstance(path[-1], int) or not isinstance(value, dict):
        return False
    if isinstance(handlers := value.get("hooks"), list):
        return bool(handlers) and all(_is_hook(path, handler) for handler in handlers)
    return bool(_HOOK.search(str(value.get("command"))))


def _is_approval(path: _Path, value: Any) -> bool:
    """Whether this records the owner's consent to Guardian's hook, by its command."""
    return path[:-1] == ("approvals",) and _is_hook(("hooks", 0), value)


def _is_trust(settings: Settings, path: _Path, _: Any) -> bool:
    """Whether this records the owner's consent to Guardian's hook, as `config.toml:event:group:handler`."""
    place = path[:-1] == ("hooks", "state") and re.search(r"config\.toml:(\w+):(\d+):\d+$", str(path[-1]))
    if not place:
        return False
    groups = settings["hooks"].get(place[1].title().replace("_", ""), [])[int(place[2]) :]
    return bool(groups) and _is_hook(("hooks", 0), groups[0])


def _is_uninstalled_plugin(settings: Settings, path: _Path, value: Any) -> bool:
    """Whether this is the entry that a host leaves behind once it no longer loads Guardian's plugin."""
    is_off = path == ("plugins", "entries", "memory-guardian") and value == {"enabled": False}
    return is_off and "guardian" not in str(settings["plugins"].get("load"))


def _is_permission(path: _Path, value: Any) -> bool:
    return path[:-1] == ("permissions", "allow") and bool(_PERMISSION.fullmatch(str(value)))


def _is_server(path: _Path, value: Any) -> bool:
    if len(path) < 2 or path[-2] not in _SERVER_TABLES or not isinstance(value, dict):
        return False
    words = [value.get("command"), *(value["args"] if isinstance(value.get("args"), list) else ())]
    return "mcp" in words and any(_PROGRAM.fullmatch(str(word)) for word in words[: words.index("mcp")])


def _without(value: Any, is_ours: Callable[[_Path, Any], bool], path: _Path = ()) -> Any:
    if not isinstance(value, dict | list):
        return value
    kept = {}
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        if not is_ours((*path, key), child):
            rest = _without(child, is_ours, (*path, key))
            if rest or not child:
                kept[key] = rest
    return kept if isinstance(value, dict) else list(kept.values())


def _merged(old: Any, new: Any) -> Any:
    """Merge tables key by key, and add to a list the items that it lacks."""
    if old is None or not isinstance(new, dict | list):
        return new
    if isinstance(new, list):
        return old + [item for item in new if item not in old]
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
