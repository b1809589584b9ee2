"""The reviewers known by name. Each runs in an empty folder, without tools, hooks or MCP servers."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memory_guardian.errors import GuardianError

_CLAUDE = ("-p", "--tools", "", "--strict-mcp-config", "--safe-mode", "--no-session-persistence")
_CODEX_FEATURES = (
    *("shell_tool", "view_image", "multi_agent", "multi_agent_v2", "goals", "sleep_tool"),
    *("image_generation", "apps", "plugins", "memories", "tool_suggest", "hooks"),
)
_CODEX_SETTINGS = (
    *(f"features.{name}=false" for name in _CODEX_FEATURES),
    *("tools.experimental_request_user_input.enabled=false", "tools.update_plan.enabled=false"),
    *('web_search="disabled"', "agents.enabled=false", "skills.include_instructions=false"),
)
#: Codex enables these tools from the model's entry in its catalog, whatever the settings say.
_NO_MODEL_TOOLS: dict[str, object] = {
    **dict.fromkeys(("apply_patch_tool_type", "tool_mode", "multi_agent_version")),
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


@dataclass(frozen=True)
class Launch:
    """How to start a reviewer."""

    arguments: Sequence[str]
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    #: True if the program reads the file `name` when a prompt has `@name`, unless the @ is escaped.
    escapes_at: bool = False


def launch_of(name: str, scratch: Path) -> Launch | None:
    """Return how to start the reviewer with this name, or None if the name is unknown."""
    folder = scratch / "empty"
    folder.mkdir()
    if re.fullmatch(r"ollama:\w\S*", name):
        return Launch([_program("ollama"), "run", "--nowordwrap", name.partition(":")[2]], folder)
    return _BY_NAME[name](folder) if name in _BY_NAME else None


def installed() -> str:
    """Return the name of a reviewer that is on PATH, or the empty string."""
    return next(filter(shutil.which, _BY_NAME), "")


def _program(name: str) -> str:
    """Return the program's full path, since on Windows it may be a .cmd file."""
    return shutil.which(name) or name


def _claude(folder: Path) -> Launch:
    return Launch([_program("claude"), *_CLAUDE], folder, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})


def _codex(folder: Path) -> Launch:
    """Return how to start Codex. Its MCP servers can only be disabled by name, so they are listed first."""

    def ask(*arguments: str) -> Any:
        command = [_program("codex"), *arguments, "-c", "features.plugins=false", "-c", "features.apps=false"]
        done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=60, check=False)
        try:
            return json.loads(done.stdout)
        except ValueError:
            raise GuardianError(
                f"`codex {' '.join(arguments)}` gave no JSON, so its tools cannot be switched off.",
                "Upgrade Codex, or give --reviewer a whole command.",
            ) from None

    catalog, file = ask("debug", "models"), folder.parent / "models.json"
    file.write_text(
        json.dumps(catalog | {"models": [model | _NO_MODEL_TOOLS for model in catalog["models"]]})
    )
    servers = ",".join(
        f"{json.dumps(server['name'])}={{enabled=false}}" for server in ask("mcp", "list", "--json")
    )
    settings = (*_CODEX_SETTINGS, f"model_catalog_json={json.dumps(str(file))}", f"mcp_servers={{{servers}}}")
    start = [_program("codex"), "exec", "--skip-git-repo-check", "--ephemeral", "-s", "read-only"]
    return Launch([*start, *(word for setting in settings for word in ("-c", setting))], folder)


def _gemini(folder: Path) -> Launch:
    policy = folder.parent / "no-tools.toml"
    policy.write_text('[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n')
    (folder / ".gemini").mkdir()
    (folder / ".gemini/settings.json").write_text('{"hooksConfig": {"enabled": false}}')
    arguments = ["--allowed-mcp-server-names", "none", "-e", "none", "--policy", str(policy)]
    arguments += ["--approval-mode", "default", "-o", "text"]
    return Launch(
        [_program("gemini"), *arguments], folder, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, escapes_at=True
    )


_BY_NAME: dict[str, Callable[[Path], Launch]] = {"claude": _claude, "codex": _codex, "gemini": _gemini}
