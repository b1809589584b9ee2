"""Claude Code: MEMORY.md is an index of the notes beside it, in a folder for each project or subagent."""

import json
import os
import re
import string
import sys
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from posixpath import join

from memory_guardian import shell
from memory_guardian.hosts.entries import has_hook
from memory_guardian.hosts.host import (
    CODE_PROJECT_FILES,
    LAYERS,
    SKILL,
    Adapter,
    Evidence,
    Footprint,
    Host,
    Kit,
    Listing,
    Marker,
    Setup,
    has_notes,
    home_folder,
    layout_in,
    main_file,
    marks,
    read_settings,
    table,
)
from memory_guardian.hosts.loading import cut_at_the_end
from memory_guardian.hosts.settings_text import SettingsFile
from memory_guardian.memory.caps import Cap
from memory_guardian.memory.layout import USUAL_INSTRUCTIONS, Layout

_INDEX_LINES, _INDEX_CHARS = 200, 25_000
_LONGEST_SLUG = 200
#: A slug starts with the root folder, or with a Windows drive as in `C--Users-x`.
_START_OF_A_PATH = re.compile(r"-|(?P<drive>[A-Za-z])--")


def _layout(ls: Listing, folder: str) -> Layout:
    main = main_file(ls, folder) or (folder == "memory" and main_file(ls)) or join(folder, "MEMORY.md")
    return layout_in(
        "claude-code",
        folder,
        places=(folder,) if folder else ("", "memory", *LAYERS),
        main=main,
        needs_index=True,
        instructions=(*USUAL_INSTRUCTIONS, *_rules_in(ls, ".claude/rules")),
        unloaded_instructions=("GEMINI.md", *(["AGENTS.md"] if "CLAUDE.md" in ls("") else [])),
        is_marked_by_index=not folder.startswith(".claude"),
        shares_root=not folder and not CODE_PROJECT_FILES.isdisjoint(ls("")),
        caps=(Cap(main, cut_at_the_end, _INDEX_CHARS, _INDEX_LINES),),
    )


def _rules_in(ls: Listing, folder: str, depth: int = 3) -> Iterator[str]:
    """Yield the files of rules in a folder and below it. The host loads them as it does CLAUDE.md."""
    for name in sorted(ls(folder)):
        if name.endswith("/") and depth:
            yield from _rules_in(ls, join(folder, name[:-1]), depth - 1)
        elif name.endswith(".md"):
            yield join(folder, name)


def _own_folders(ls: Listing) -> Iterator[str]:
    if has_notes(ls, ".claude/memory"):
        yield ".claude/memory"
    for parent in (".claude/agent-memory", ".claude/agent-memory-local"):
        yield from (join(parent, name[:-1]) for name in sorted(ls(parent)) if name.endswith("/"))


def _has_index_of_memory_folder(ls: Listing) -> bool:
    return bool(main_file(ls, "memory") or (main_file(ls) and has_notes(ls, "memory")))


def _claude_home() -> Path:
    """The user's ~/.claude, or what stands in for it."""
    return home_folder("CLAUDE_CONFIG_DIR", ".claude")


def _subagents_of_user() -> list[Path]:
    return sorted(_claude_home().glob("agent-memory/*"))


def _homes() -> list[Path]:
    home = _claude_home()
    found = [*sorted(home.glob("projects/*/memory")), *_subagents_of_user()]
    return [*found, *filter(None, [_chosen_folder(home / "settings.json")])]


def _is_home(folder: Path) -> bool:
    home = _claude_home().resolve()
    is_projects = folder.name == "memory" and folder.parent.parent == home / "projects"
    return is_projects or folder.parent == home / "agent-memory"


def _project_memory(top: Path) -> Path:
    """Where Claude Code keeps the memory of the project whose top folder this is. It may not exist."""
    for file in (
        top / ".claude/settings.local.json",
        top / ".claude/settings.json",
        _claude_home() / "settings.json",
    ):
        if chosen := _chosen_folder(file):
            return chosen
    projects = _claude_home() / "projects"
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    if os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        return projects / name / "memory"
    path = str(_main_checkout(top))
    # Some versions normalise the path first, and some keep its underscores.
    names = (_slug(path), _slug(unicodedata.normalize("NFC", path)), re.sub(r"[^a-zA-Z0-9_]", "-", path))
    folders = [projects / name / "memory" for name in names]
    return next(filter(os.path.isdir, folders), folders[0])


def _slug(path: str) -> str:
    """The host works in UTF-16 units, and ends a long slug with Java's hash of the path, in base 36."""
    units = array("H", path.encode(f"utf-16-{sys.byteorder[0]}e", "surrogatepass"))
    slug = re.sub(r"[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= _LONGEST_SLUG:
        return slug
    hashed, digits = reduce(lambda total, unit: (31 * total + unit) % 2**32, units, 0), ""
    hashed = min(hashed, 2**32 - hashed)
    while hashed:
        hashed, digit = divmod(hashed, 36)
        digits = (string.digits + string.ascii_lowercase)[digit] + digits
    return f"{slug[:_LONGEST_SLUG]}-{digits}"


def _strays(top: Path | None) -> list[tuple[Path, bool]]:
    """A moved project keeps its name, and a renamed one its parent.

    The match is certain where there is one such memory and the name is the same, or more speaks for it.
    """
    folders = sorted(_claude_home().glob("projects/*/memory"))
    if top is None:
        return [(folder, False) for folder in folders if _is_stray(folder)]
    top = _main_checkout(top)
    name, parent = _slug(f"/{top.name}"), _slug(f"{top.parent}/")
    alike = (one for one in folders if one.parent.name.endswith(name) or one.parent.name.startswith(parent))
    found = [folder for folder in alike if _is_stray(folder)]
    likely = [one for one in found if one.parent.name.endswith(name) or _was_renamed_to(one, top)]
    return [(folder, likely == [folder]) for folder in found]


def _is_stray(memory: Path) -> bool:
    slug = memory.parent.name
    is_a_path = bool(_START_OF_A_PATH.match(slug)) and len(slug) <= _LONGEST_SLUG
    return is_a_path and any(memory.glob("*.md")) and not _folder_named(slug)


def _project_of(memory: Path) -> Path | None:
    found = _folder_named(memory.parent.name) if memory.name == "memory" else ""
    return Path(found) if found and _project_memory(Path(found)).resolve() == memory else None


def _projects_without_memory() -> list[Path]:
    started = (folder.resolve() / "memory" for folder in sorted(_claude_home().glob("projects/*")))
    return list(filter(None, (_project_of(memory) for memory in started if not any(memory.glob("*.md")))))


def _subagent_named(name: str) -> Path | None:
    is_subagent = re.fullmatch(r"agent-memory/\w[\w.-]*", name) and _claude_home().is_dir()
    return _claude_home() / name if is_subagent else None


def _folder_named(slug: str) -> str:
    """Return the folder on this machine that has this slug, or the empty string."""
    start = _START_OF_A_PATH.match(slug)
    return _folder_with(slug.replace("_", "-"), f"{start['drive']}:" if start and start["drive"] else "")


def _folder_with(slug: str, start: str) -> str:
    """Return the folder below `start` that has this slug, or a closed folder that may hide it, or "".

    A slug cannot be turned back into a path, so the folders that could lead to it are tried.
    """
    try:
        paths = [f"{start}/{name}" for name in os.listdir(f"{start}/")]
    except OSError as error:
        return start if isinstance(error, PermissionError) else ""
    own = [(path, _slug(path)) for path in paths]
    deeper = (_folder_with(slug, path) for path, beginning in own if slug.startswith(f"{beginning}-"))
    return next((path for path, whole in own if slug == whole), "") or next(filter(None, deeper), "")


def _was_renamed_to(memory: Path, top: Path) -> bool:
    """Whether the folder was renamed since the notes were written, or they name files deep in it."""
    notes, facts = list(memory.glob("*.md")), top.stat()
    if facts.st_ctime_ns > facts.st_mtime_ns and facts.st_ctime_ns >= max(
        note.lstat().st_mtime_ns for note in notes
    ):
        return True
    text = b" ".join(note.read_bytes() for note in notes if note.is_file()).decode(errors="replace")
    named = set(re.findall(r"(?<![\w/.-])\w[\w.-]{0,60}(?:/[\w.-]{1,60}){1,8}\.\w{1,5}\b", text))
    return sum(os.path.exists(top / path) for path in named) * 2 > len(named)


def _chosen_folder(settings: Path) -> Path | None:
    chosen = read_settings(settings).get("autoMemoryDirectory")
    is_valid = isinstance(chosen, str) and (chosen.startswith("~/") or os.path.isabs(chosen))
    return Path(str(chosen)).expanduser() if is_valid else None


def _main_checkout(top: Path) -> Path:
    """Linked worktrees share their main checkout's memory, or their bare repository's."""
    try:
        git_dir = top / (top / ".git").read_text("utf-8").strip().removeprefix("gitdir: ")
        common = (git_dir / (git_dir / "commondir").read_text("utf-8").strip()).resolve()
        return common.parent if common.name == ".git" else common
    except (OSError, ValueError):
        return top


def _setup(top: Path, kit: Kit) -> Setup:
    """Hooks in settings.json do not run in a subfolder or a worktree. In settings.local.json they do."""
    is_users = top.is_relative_to(_claude_home().resolve()) or top == Path.home().resolve()
    folder = _claude_home().resolve() if is_users else _main_checkout(top) / ".claude"
    shared, local = folder / "settings.json", folder / "settings.local.json"
    groups = json.loads((kit.templates / "hooks/hooks.json").read_bytes())["hooks"]
    for handler in (handler for own in groups.values() for group in own for handler in group["hooks"]):
        handler["command"] = kit.shell_hook
    added = {"hooks": groups, "permissions": {"allow": [f"Bash({one})" for one in kit.safe_commands]}}
    says = (
        f"`guardian hook agent` on {', '.join(groups)}, "
        "and permission to run the read-only and restore commands"
    )
    entries = {SettingsFile(shared if is_users else local): (added, says)}
    if not is_users and has_hook(read_settings(shared)):
        entries[SettingsFile(shared)] = ({}, f"Guardian's hooks move to {local.name}")
    next_step = "It takes effect in Claude Code's next session."
    return Setup(folder / SKILL, next_step, entries, private=() if is_users else (local,))


def _installed_in(top: Path) -> list[Path]:
    project = _main_checkout(top) / ".claude"
    files = dict.fromkeys(
        (project / "settings.local.json", project / "settings.json", _claude_home() / "settings.json")
    )
    return [file for file in files if _plugins_in(file) or has_hook(read_settings(file))]


def _plugins_in(settings: Path) -> list[str]:
    """Return the full names under which these settings enable Guardian's plugin."""
    plugins = table(read_settings(settings).get("enabledPlugins")).items()
    return [name for name, is_on in plugins if re.fullmatch(r"memory-guardian@[\w.-]+", name) and is_on]


def _project_footprint(top: Path) -> Footprint:
    folder = _main_checkout(top) / ".claude"
    scopes = {"local": folder / "settings.local.json", "project": folder / "settings.json"}
    is_users = folder.resolve() == _claude_home().resolve()
    return Footprint() if is_users else _footprint(folder, scopes, top / ".mcp.json")


def _user_footprint() -> Footprint:
    servers = home_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"
    return _footprint(_claude_home(), {"user": _claude_home() / "settings.json"}, servers)


def _footprint(folder: Path, scopes: dict[str, Path], servers: Path) -> Footprint:
    steps = [
        f"To remove Claude Code's plugin, run: claude plugin uninstall {name} --scope {scope}"
        for scope, file in scopes.items()
        for name in _plugins_in(file)
    ]
    return Footprint([*map(SettingsFile, (*scopes.values(), servers))], [folder / SKILL], steps=steps)


def _mcp_step(command: Sequence[str], _: Path) -> str:
    """The host starts the server in the project, from where its memory of that project is found."""
    return "run: " + shell.join("claude", "mcp", "add", "--scope", "user", "guardian", "--", *command)


HOST = Host(
    "claude-code",
    "",
    _layout,
    (
        Marker(Evidence.OWN, _own_folders),
        marks(Evidence.LIKELY, "memory", _has_index_of_memory_folder),
        marks(Evidence.LAST_RESORT, "", main_file),
    ),
    homes=_homes,
    is_home=_is_home,
    project_memory=_project_memory,
    project_of=_project_of,
    home_named=_subagent_named,
    projects=_projects_without_memory,
    strays=_strays,
    shared_memories=_subagents_of_user,
    adapter=Adapter(_setup, _installed_in),
    mcp_step=_mcp_step,
    project_footprint=_project_footprint,
    user_footprint=_user_footprint,
    user_instructions=lambda: [_claude_home() / "CLAUDE.md", *_claude_home().glob("rules/**/*.md")],
    other_copies="Claude Code's transcripts and its copies of edited files, under ~/.claude",
)
