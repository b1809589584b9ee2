"""Gemini CLI: for each project, a MEMORY.md that is loaded whole and is an index of the notes beside it.

What it saves for every project stands in ~/.gemini/GEMINI.md.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from posixpath import join

from memory_guardian import shell
from memory_guardian.hosts.dialect import Dialect, Json, usual_reply
from memory_guardian.hosts.entries import with_hook
from memory_guardian.hosts.host import (
    CODE_PROJECT_FILES,
    SKILL,
    Adapter,
    Evidence,
    Footprint,
    Host,
    Kit,
    Listing,
    Marker,
    Setup,
    home_folder,
    hook_group,
    layout_in,
    read_settings,
    table,
)
from memory_guardian.hosts.settings_text import SettingsFile, Syntax
from memory_guardian.memory.layout import Layout

_EVENTS = {"BeforeTool": "PreToolUse", "AfterTool": "PostToolUse"}
_TOOLS = {"write_file": "Write", "replace": "Edit", "read_file": "Read"}
_TIMEOUT_MS = 30_000
_SAVED = "GEMINI.md"
_HOME_NAMES = {"settings.json", "projects.json", "installation_id", "trustedFolders.json"}


def _is_users_folder(ls: Listing) -> bool:
    """Whether the names are those of ~/.gemini, and not of a project that has a GEMINI.md."""
    return not _HOME_NAMES.isdisjoint(ls("")) and {*CODE_PROJECT_FILES, "MEMORY.md"}.isdisjoint(ls(""))


def _layout(ls: Listing, folder: str) -> Layout:
    if not folder and _is_users_folder(ls):
        return layout_in(
            "gemini",
            folder,
            places=("permanent",),
            main=_SAVED,
            finds_orphans=False,
            reads_fixed_files=True,
            instructions=(),
            takes_layers=False,
            fact_notes=(("", _SAVED),),
        )
    excluded = (f"/{join(folder, 'skills')}", ".inbox", ".extraction*")
    main = join(folder, "MEMORY.md")
    return layout_in("gemini", folder, main=main, needs_index=True, instructions=(), excluded=excluded)


def _folders(ls: Listing) -> Iterator[str]:
    """Its own folder has one memory for each project."""
    if _SAVED in ls("") and _is_users_folder(ls):
        yield ""
    if ".project_root" in ls("") and "memory/" in ls(""):
        yield "memory"
    for project in sorted(ls("tmp")) if "tmp/" in ls("") else ():
        if "MEMORY.md" in ls(f"tmp/{project}memory"):
            yield f"tmp/{project}memory"


def _home() -> Path:
    return home_folder("GEMINI_CLI_HOME", "") / ".gemini"


def _homes() -> list[Path]:
    return [*sorted(_home().glob("tmp/*/memory")), *(file.parent for file in _home().glob(_SAVED))]


def _project_memory(top: Path) -> Path | None:
    slug = table(read_settings(_home() / "projects.json").get("projects")).get(str(top))
    return _home() / "tmp" / slug / "memory" if isinstance(slug, str) else None


def _project_of(memory: Path) -> Path | None:
    projects = table(read_settings(_home() / "projects.json").get("projects"))
    named = (Path(path) for path, slug in projects.items() if slug == memory.parent.name)
    return next(filter(Path.is_dir, named), None)


def _settings() -> SettingsFile:
    return SettingsFile(_home() / "settings.json", Syntax.JSON5)


def _setup(_: Path, kit: Kit) -> Setup:
    """The hooks go into the user's settings, since a project's are shared and its memory is not."""
    changing = "write_file|replace|run_shell_command"
    hooks = {
        "SessionStart": hook_group(kit.native_hook, _TIMEOUT_MS),
        "BeforeTool": hook_group(kit.native_hook, _TIMEOUT_MS, f"^({changing})$"),
        "AfterTool": hook_group(kit.native_hook, _TIMEOUT_MS, f"^({changing}|read_file)$"),
    }
    entries = {_settings(): ({"hooks": hooks}, f"`guardian hook agent` on {', '.join(hooks)}")}
    return Setup(
        _home() / SKILL, "It takes effect in Gemini CLI's next session, in every trusted folder.", entries
    )


def _event(sent: Json) -> Json:
    call, name = table(sent.get("tool_input")), sent["hook_event_name"]
    return {
        **sent,
        "hook_event_name": _EVENTS.get(name, name),
        "tool_name": _TOOLS.get(sent.get("tool_name", "")),
        "tool_input": call | {"replace_all": call.get("allow_multiple")},
    }


def _reply(event: str, said: Json) -> Json:
    refusal = said.get("permissionDecisionReason")
    return {"decision": "deny", "reason": refusal} if refusal else usual_reply(event, said)


def _footprint() -> Footprint:
    return Footprint([_settings()], [_home() / SKILL])


def _mcp_step(command: Sequence[str], _: Path) -> str:
    """The host starts the server in the project, from where its memory of that project is found."""
    return "run: " + shell.join("gemini", "mcp", "add", "-s", "user", "guardian", *command)


HOST = Host(
    "gemini",
    "",
    _layout,
    (Marker(Evidence.OWN, _folders),),
    homes=_homes,
    is_home=lambda folder: folder.name == "memory" and folder.parent.parent == _home().resolve() / "tmp",
    below=(".gemini",),
    project_memory=_project_memory,
    project_of=_project_of,
    projects=lambda: map(Path, table(read_settings(_home() / "projects.json").get("projects"))),
    adapter=Adapter(
        _setup,
        lambda _: with_hook(_settings()),
        home=lambda _: _home(),
        dialect=Dialect(_event, _reply, can_only_refuse=True),
    ),
    mcp_step=_mcp_step,
    project_footprint=lambda top: _footprint() if top == _home().resolve() else Footprint(),
    user_footprint=_footprint,
    user_instructions=lambda: [_home() / "GEMINI.md"],
    other_copies="Gemini CLI's saved chats, under ~/.gemini/tmp",
)
