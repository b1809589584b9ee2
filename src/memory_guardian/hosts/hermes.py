"""Hermes: two capped lists of entries, MEMORY.md and USER.md, which it loads whole."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from posixpath import join

from memory_guardian.hosts.dialect import Dialect, Json
from memory_guardian.hosts.entries import with_hook
from memory_guardian.hosts.host import (
    SKILL,
    Adapter,
    Evidence,
    Footprint,
    Host,
    Kit,
    Listing,
    Setup,
    home_folder,
    layout_in,
    marks,
    read_settings,
    server_entry,
    table,
)
from memory_guardian.hosts.settings_text import SettingsFile, Syntax
from memory_guardian.memory.caps import Cap, Load
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.note import Note
from memory_guardian.text.entries import EntryFormat
from memory_guardian.text.paths import is_markdown

#: Each file, with its setting in config.yaml and its cap.
_FILES = {"MEMORY.md": ("memory_char_limit", 2_200), "USER.md": ("user_char_limit", 1_375)}

_ENTRIES = EntryFormat("§", needs_utf8=True)
_TIMEOUT_SECONDS = 30
#: A tool call whose effect cannot be told beforehand.
_UNKNOWN: tuple[str, Json] = ("Bash", {})


def _load(note: Note, cap: Cap, _left: int | None) -> tuple[list[Load], int]:
    """Hermes cuts nothing. Past the cap it refuses to add entries."""
    used = _ENTRIES.size(_ENTRIES.split(note.text))
    return [Load(note.path, used, cap.chars, "characters")], used


def _layout(ls: Listing, folder: str) -> Layout:
    main, user = (join(folder, name) for name in _FILES)
    return layout_in(
        "hermes",
        folder,
        main=main,
        finds_orphans=False,
        reads_fixed_files=True,
        instructions=("SOUL.md",),
        caps=tuple(
            Cap(join(folder, name), _load, cap, entries=_ENTRIES) for name, (_, cap) in _FILES.items()
        ),
        takes_layers=False,
        fact_notes=(("preference", user), ("", main)),
        excluded=("*.lock", ".mem_*"),
    )


def _is_home(ls: Listing) -> bool:
    has_own_names = {"config.yaml", "SOUL.md"} & {*ls("")} or "MEMORY.md.lock" in ls("memories")
    return "USER.md" in ls("memories") or bool(has_own_names and "MEMORY.md" in ls("memories"))


def _is_memories_alone(ls: Listing) -> bool:
    """A repository made of the memories folder."""
    notes = {name for name in ls("") if is_markdown(name)} - {"README.md", "memory-more.md", "user-more.md"}
    return notes == set(_FILES) and "memory/" not in ls("")


def _profiles() -> list[Path]:
    """Return the default home, and then that of each other profile."""
    on_windows = home_folder("LOCALAPPDATA", "AppData/Local") / "hermes"
    home = home_folder("HERMES_HOME", str(on_windows) if on_windows.is_dir() else ".hermes")
    return [home, *sorted(home.glob("profiles/*"))]


def _profile_at(folder: Path) -> Path:
    """Return the home of the profile that this folder is in, or else the default one."""
    default, *others = _profiles()
    return next((home for home in others if folder.is_relative_to(home.resolve())), default)


def _with_settings(layout: Layout, root: Path) -> Layout:
    settings = table(read_settings((root / layout.folder).parent / "config.yaml", _yaml).get("memory"))
    figures = (str(settings.get(key)) for key, _ in _FILES.values())
    caps = (
        cap.resized(int(figure) if figure.isdecimal() else 0)
        for cap, figure in zip(layout.caps, figures, strict=True)
    )
    return replace(layout, caps=tuple(caps), path_prefix=f"{root.as_posix()}/")


def _yaml(data: bytes) -> object:
    import yaml

    try:
        return yaml.load(data, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        return {}


def _settings(home: Path) -> SettingsFile:
    return SettingsFile(home / "config.yaml", Syntax.YAML)


def _setup(top: Path, kit: Kit) -> Setup:
    """Hermes runs a hook without a shell, and logs a warning whenever one fails."""
    home, words = _profile_at(top), kit.hook if sys.platform == "win32" else ("sh", "-c", kit.shell_hook)
    hook = {"command": shlex.join(words), "timeout": _TIMEOUT_SECONDS}
    on_changes = {"matcher": "memory|write_file|patch|terminal|execute_code"}
    hooks = {
        "pre_llm_call": [hook],
        "pre_tool_call": [on_changes | hook],
        "post_tool_call": [on_changes | hook],
    }
    entries = {_settings(home): ({"hooks": hooks}, f"`guardian hook agent` on {', '.join(hooks)}")}
    step = (
        "Hermes skips a new hook until you accept it: start hermes in a terminal, and answer its questions."
    )
    return Setup(home / SKILL, step, entries)


def _event(sent: Json) -> Json:
    """After a call nothing reaches the agent, so that event only takes a snapshot, as before a command."""
    name, extra = sent["hook_event_name"], table(sent.get("extra"))
    common = {"session_id": sent.get("session_id"), "tool_use_id": extra.get("tool_call_id")}
    if name == "pre_llm_call":
        return common | {"hook_event_name": "SessionStart" if extra.get("is_first_turn") else "PostToolBatch"}
    tool, call = _call(sent["tool_name"], table(sent["tool_input"])) if name == "pre_tool_call" else _UNKNOWN
    return common | {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": call}


def _call(tool: str, call: Json) -> tuple[str, Json]:
    if tool == "memory":
        file = _profiles()[0] / "memories" / ("USER.md" if call.get("target") == "user" else "MEMORY.md")
        with suppress(OSError, ValueError):  # Hermes refuses such a call by itself
            old = file.read_text(encoding="utf-8") if file.exists() else ""
            new = reduce(_after_operation, call.get("operations") or [call], _ENTRIES.split(old))
            return "Write", {"file_path": str(file), "content": _ENTRIES.joined(new)}
    if tool == "patch" and call.get("mode") == "patch":
        return "apply_patch", {"command": call.get("patch")}
    if tool in ("write_file", "patch"):
        return "Edit" if tool == "patch" else "Write", {**call, "file_path": call.get("path")}
    return _UNKNOWN


def _after_operation(entries: list[str], operation: Json) -> list[str]:
    """Apply one operation of the memory tool. Raise ValueError unless `old_text` is in exactly one entry."""
    action, new, old = (str(operation.get(key) or "").strip() for key in ("action", "content", "old_text"))
    if action == "add":
        return [*entries, new]
    (matched,) = {entry for entry in entries if old and old in entry}
    if action == "remove":
        return [entry for entry in entries if entry != matched]
    return [new if entry == matched else entry for entry in entries]


def _reply(_: str, said: Json) -> Json:
    refusal = said.get("permissionDecisionReason")
    return {"decision": "block", "reason": refusal} if refusal else {"context": said["additionalContext"]}


def _footprint(homes: Sequence[Path]) -> Footprint:
    approvals = [SettingsFile(home / "shell-hooks-allowlist.json") for home in homes]
    return Footprint([*map(_settings, homes), *approvals], [home / SKILL for home in homes])


def _mcp_step(command: Sequence[str], root: Path) -> str:
    return f"add this under mcp_servers in {root / 'config.yaml'}: {server_entry(command, root)}"


HOST = Host(
    "hermes",
    "memories",
    _layout,
    (marks(Evidence.OWN, "memories", _is_home), marks(Evidence.LIKELY, "", _is_memories_alone)),
    homes=lambda: [home for home in _profiles() if (home / "memories").is_dir()],
    below=(".hermes", "hermes"),
    with_settings=_with_settings,
    adapter=Adapter(
        _setup,
        lambda top: with_hook(_settings(_profile_at(top))),
        home=_profile_at,
        dialect=Dialect(_event, _reply, can_only_refuse=True),
    ),
    mcp_step=_mcp_step,
    project_footprint=lambda top: _footprint([home for home in _profiles() if home.resolve() == top]),
    user_footprint=lambda: _footprint(_profiles()),
    other_copies="Hermes's record of past sessions, under ~/.hermes",
)
