"""OpenClaw: MEMORY.md holds facts and is loaded with the other startup files; memory/ holds daily logs."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from memory_guardian import shell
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
    main_file,
    marks,
    positive,
    read_settings,
    table,
)
from memory_guardian.hosts.loading import CutInTheMiddle
from memory_guardian.hosts.settings_text import SettingsFile, Syntax
from memory_guardian.memory.caps import Cap
from memory_guardian.memory.layout import Layout
from memory_guardian.text.dates import find_date
from memory_guardian.text.paths import is_markdown

_STARTUP_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md")
_FILE_CHARS, _USER_CHARS, _TOTAL_CHARS = 20_000, 4_000, 60_000
_DREAMING_DAYS = 30
_PLUGIN_FILES = ("index.js", "openclaw.plugin.json", "package.json", "command.json")
_OWN_HEADING = re.compile(r"## (?:(?:Light|REM|Deep) Sleep|Promoted From Short-Term Memory\b.*)\s*$")
_BOILERPLATE = (
    r"\W{0,6}(?:(?:assistant|user|system): )?"
    r"(?:HEARTBEAT_OK|NO_REPLY|Read HEARTBEAT\.md|Session (?:Key|ID)\b|Source\W{0,3}: \w+$"
    r"|(?:Conversation info|Sender|Replied message) \(untrusted|A new session was started)"
    r'|(?s:.{0,400})"(?:message_id|sender_id|chat_id|conversation_label|sender)":'
)


def _layout(ls: Listing, folder: str) -> Layout:
    main = main_file(ls) or "MEMORY.md"
    return layout_in(
        "openclaw",
        folder,
        places=(folder, "permanent"),
        sessions=folder,
        main=main,
        is_agents_workspace=True,
        instructions=(*_STARTUP_FILES, "TOOLS.md", "HEARTBEAT.md", "BOOT.md", "CLAUDE.md"),
        passing_instructions=("BOOTSTRAP.md", "HEARTBEAT.md", "BOOT.md"),
        unloaded_instructions=("CLAUDE.md",),
        caps=tuple(map(_cap, (*_STARTUP_FILES, main))),
        total_chars=_TOTAL_CHARS,
        unread=tuple(_unread(ls, main)),
        window_days=_DREAMING_DAYS,
        generated=("dreaming", ".dreams", "dreams.md", ".openclaw-repair", "imports"),
        # The agent's replies carry these directives in double brackets, and its logs quote them.
        is_wikilink=lambda text: not text.startswith(("reply_to", "audio_as_voice")),
        host_lines=_dreamt_lines,
        boilerplate=_BOILERPLATE,
    )


def _unread(ls: Listing, main: str) -> Iterator[tuple[str, str]]:
    for name in sorted(name for name in ls("") if name.lower() == main.lower() and name != main):
        yield name, f"is neither loaded nor searched: only {main} is. Move its text there, or into memory/."
    yield "permanent", "is not searched, since it lies outside memory/. Move it to memory/permanent/."


def _cap(path: str) -> Cap:
    """The host cuts the middle out of a file, with no regard for line ends."""
    head, tail = (0.45, 0.15) if path == "AGENTS.md" else (0.75, 0.25)
    cap = Cap(path, CutInTheMiddle(head, tail, notice_chars=110, least_chars=64), _FILE_CHARS)
    return replace(cap, chars=_USER_CHARS, can_be_raised=False) if path == "USER.md" else cap


def _dreamt_lines(name: str, text: str) -> Iterator[int]:
    """The lines that dreaming writes.

    Without its marks, "## Deep Sleep" is the host's only in a daily note.
    """
    if "<!-- openclaw" not in text and not (name[:4].isdigit() and " Sleep" in text):
        return
    in_block = in_sleep = after_marker = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("<!-- openclaw:dreaming:"):
            in_block, in_sleep = ":start" in line, False
            yield number
            continue
        if line.startswith(("# ", "## ")):
            in_sleep = "Sleep" in line and bool(_OWN_HEADING.match(line))
        is_marker = line.startswith("<!-- openclaw-memory-")
        if in_block or in_sleep or after_marker or is_marker or _OWN_HEADING.match(line):
            yield number
        after_marker = is_marker


def _has_own_names(ls: Listing) -> bool:
    has_daily_note = any(re.match(r"\d{4}-\d\d-\d\d", name) and is_markdown(name) for name in ls("memory"))
    return has_daily_note or ("SOUL.md" in ls("") and bool(main_file(ls) or "memory/" in ls("")))


def _has_dated_notes(ls: Listing) -> bool:
    return not main_file(ls, "memory") and any(is_markdown(name) and find_date(name) for name in ls("memory"))


def _workspaces() -> list[Path]:
    declared = (os.environ.get(name) for name in ("OPENCLAW_WORKSPACE_DIR", "OPENCLAW_WORKSPACE"))
    found = [Path(folder).expanduser() for folder in declared if folder]
    for state in _state_folders():
        found += [*(folder for folder, _ in _agents(state)), *sorted(state.glob("workspace*"))]
    return found


def _with_settings(layout: Layout, root: Path) -> Layout:
    """The layout with the caps that OpenClaw is set to for this workspace."""
    agents = (
        agent for state in _state_folders() for folder, agent in _agents(state) if folder.resolve() == root
    )
    agent = next(agents, {})
    away = [cap.path for cap in layout.caps if not (root / cap.path).resolve().is_relative_to(root)]
    why = "is a link to outside the workspace, which the host does not read. Put the file itself there."
    return replace(
        layout,
        unread=(*layout.unread, *((path, why) for path in away)),
        caps=tuple(cap.resized(positive(agent.get("bootstrapMaxChars"))) for cap in layout.caps),
        total_chars=positive(agent.get("bootstrapTotalMaxChars")) or layout.total_chars,
    )


def _state_folders() -> list[Path]:
    return [home_folder("OPENCLAW_STATE_DIR", ".openclaw"), *sorted(Path.home().glob(".openclaw?*"))]


def _agents(state: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each agent's workspace, with its settings on top of the defaults."""
    agents = table(read_settings(state / "openclaw.json", _json5).get("agents"))
    defaults, entries = table(agents.get("defaults")), table(agents.get("entries"))
    usual = os.environ.get("OPENCLAW_WORKSPACE_DIR") or defaults.get("workspace") or state / "workspace"
    for name, entry in entries.items():
        one_of_several = Path(str(usual), name) if defaults.get("workspace") else state / f"workspace-{name}"
        folder = table(entry).get("workspace") or (one_of_several if len(entries) > 1 else usual)
        yield Path(os.path.expanduser(str(folder))), defaults | table(entry)
    yield Path(os.path.expanduser(str(usual))), defaults


@lru_cache(maxsize=4)
def _json5(data: bytes) -> Any:
    """The parser is slow, and a workspace's settings are asked for several times."""
    import json5

    return json5.loads(data, encoding="utf-8-sig")


def _setup(workspace: Path, kit: Kit) -> Setup:
    """The plugin lies outside the workspace, where the agent's own file tools do not reach."""
    folder = _plugin_folder()
    files = {
        folder / file.name: (file.read_bytes(), "the plugin") for file in sorted(kit.templates.iterdir())
    }
    files[folder / "command.json"] = (json.dumps(list(kit.hook)).encode() + b"\n", "how it starts Guardian")
    install = shlex.join(
        ["openclaw", "plugins", "install", "--link", str(folder), "--force", "--accept-capabilities"]
    )
    step = (
        "Restart OpenClaw's gateway."
        if _installed_in(workspace)
        else f"Run this, and restart OpenClaw's gateway: {install}"
    )
    return Setup(workspace / SKILL, step, files=files)


def _plugin_folder() -> Path:
    return _state_folders()[0] / "guardian-plugin"


def _installed_in(_: Path) -> list[Path]:
    def is_enabled(file: Path) -> bool:
        entries = table(table(read_settings(file, _json5).get("plugins")).get("entries"))
        return "memory-guardian" in entries and table(entries["memory-guardian"]).get("enabled") is not False

    return list(filter(is_enabled, (state / "openclaw.json" for state in _state_folders())))


def _user_footprint() -> Footprint:
    """The plugin's files stay while OpenClaw's settings link to them."""
    folder = _plugin_folder()
    settings = [SettingsFile(state / "openclaw.json", Syntax.JSON5) for state in _state_folders()]
    skills = [workspace / SKILL for workspace in _workspaces()]
    is_linked = any(folder.name in str(read_settings(one.path, _json5).get("plugins")) for one in settings)
    if is_linked or _installed_in(folder):
        step = (
            "To remove OpenClaw's plugin, run this, repeat `guardian uninstall --all`, and restart the "
            "gateway: openclaw plugins uninstall memory-guardian --force"
        )
        return Footprint(settings, skills, steps=[step])
    return Footprint(settings, skills, [folder / name for name in _PLUGIN_FILES])


def _is_flush(session: str) -> bool:
    """The memory flush before a compaction runs in an internal session, where `write` only appends."""
    return session.startswith("internal-session-effects-")


def _mcp_step(command: Sequence[str], root: Path) -> str:
    """OpenClaw gives a server five seconds to start, which is too few on a busy machine."""
    arguments = [*(f"--arg={word}" for word in (*command[1:], str(root))), "--connect-timeout", "60"]
    return "run: " + shell.join("openclaw", "mcp", "add", "guardian", "--command", command[0], *arguments)


HOST = Host(
    "openclaw",
    "memory",
    _layout,
    (marks(Evidence.OWN, "memory", _has_own_names), marks(Evidence.LIKELY, "memory", _has_dated_notes)),
    homes=_workspaces,
    below=("workspace", ".openclaw/workspace"),
    with_settings=_with_settings,
    adapter=Adapter(_setup, _installed_in, has_workspace=True, appends_in=_is_flush),
    mcp_step=_mcp_step,
    project_footprint=lambda top: Footprint(skills=[top / SKILL]),
    user_footprint=_user_footprint,
    other_copies="OpenClaw's session transcripts and its search index, under ~/.openclaw",
)
