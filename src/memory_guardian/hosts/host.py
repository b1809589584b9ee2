"""What Guardian must know of a host, and the few helpers with which each host's file says it."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from pathlib import Path
from posixpath import join
from typing import Any

from memory_guardian import shell
from memory_guardian.hosts.dialect import Dialect
from memory_guardian.hosts.settings_text import Settings, SettingsFile
from memory_guardian.memory.layout import Layout
from memory_guardian.text.paths import is_markdown

#: The names in a folder, given its path from the workspace root. Folders end with a slash.
Listing = Callable[[str], Collection[str]]
SKILL = "skills/memory-guardian/SKILL.md"
LAYERS = ("sessions", "permanent", "archive")


class Evidence(IntEnum):
    """How surely a marker shows its host. Where two hosts claim a folder, the lower value wins."""

    #: Names that only this host uses.
    OWN = 1
    #: Guardian's three layers, which any host's memory may have been given.
    LAYERS = 2
    LIKELY = 3
    #: Counts only where nothing else is found.
    LAST_RESORT = 4


@dataclass(frozen=True)
class Marker:
    evidence: Evidence
    #: The memory folders that the names at a workspace root point to.
    folders: Callable[[Listing], Iterable[str]]


@dataclass(frozen=True)
class Kit:
    """What a host's adapter is made from."""

    #: The command line of the agent hook, and the commands that an agent may run without asking.
    hook: Sequence[str]
    safe_commands: Sequence[str]
    #: The folder of the files that Guardian ships for this host.
    templates: Path

    @property
    def shell_hook(self) -> str:
        """The hook for a POSIX shell. It exits 0 and prints nothing once Guardian has been removed."""
        return f"{shlex.join(self.hook)} 2>/dev/null || true"

    @property
    def native_hook(self) -> str:
        """The hook for a host that runs it in the system's own shell, which on Windows is not POSIX."""
        return shell.join(*self.hook) if sys.platform == "win32" else self.shell_hook


@dataclass(frozen=True)
class Setup:
    """What to write so that a host runs the agent hook."""

    skill: Path
    next_step: str
    #: The entries to merge into each settings file, with a description. They replace Guardian's older hooks.
    entries: Mapping[SettingsFile, tuple[Settings, str]] = field(default_factory=dict)
    #: Guardian's own files, each with a description.
    files: Mapping[Path, tuple[bytes, str]] = field(default_factory=dict)
    #: Files that are for this machine alone, and that git should ignore.
    private: Sequence[Path] = ()


@dataclass(frozen=True)
class Footprint:
    """Where a host may hold something of Guardian's. The files need not exist."""

    settings: Sequence[SettingsFile] = ()
    skills: Sequence[Path] = ()
    #: Files that only Guardian writes.
    files: Sequence[Path] = ()
    #: What the owner must do to remove the rest, such as a plugin.
    steps: Sequence[str] = ()


@dataclass(frozen=True)
class Adapter:
    """How the agent hook gets into a host. Each function takes the top of the project, or the workspace."""

    setup: Callable[[Path, Kit], Setup]
    #: The settings in which the hook is switched on for that folder.
    installed_in: Callable[[Path], Sequence[Path]]
    #: True where the agent works in its memory's own root, which Guardian may then have to find and lay out.
    has_workspace: bool = False
    #: Given a session's id: whether the host's write tool appends to a file there, instead of replacing it.
    appends_in: Callable[[str], bool] = lambda _: False
    #: For a host that has one set of hooks for all projects: its folder in the user's home, given any folder.
    #: Its hook's command ends with the host's name.
    home: Callable[[Path], Path] | None = None
    dialect: Dialect = field(default_factory=Dialect)


@dataclass(frozen=True)
class Host:
    name: str
    #: Where its memory is when the layout is named and nothing marks it.
    usual_folder: str
    #: Its layout, given the names at the root and the memory folder.
    layout: Callable[[Listing, str], Layout]
    markers: tuple[Marker, ...]
    #: The roots of all this user's memories of this host.
    homes: Callable[[], Iterable[Path]] = tuple
    #: Whether a folder is this host's memory by where it lies, even while it is empty.
    is_home: Callable[[Path], bool] = lambda _: False
    #: Where the host keeps its memory of the project with this top folder, if that is outside the project.
    project_memory: Callable[[Path], Path | None] = lambda _: None
    #: The reverse: the project that a memory in the user's home belongs to, if that project is on the disk.
    project_of: Callable[[Path], Path | None] = lambda _: None
    #: Where the host would load a memory that another machine knows by this name, if it is installed here.
    home_named: Callable[[str], Path | None] = lambda _: None
    #: Projects that the host has worked in on this machine, including all that it has no memory of yet.
    projects: Callable[[], Iterable[Path]] = tuple
    #: Patterns for where its workspace root lies below its home folder, or below the top of a backup.
    below: tuple[str, ...] = ()
    #: The memories whose project is gone. Given a project's top folder, only those that may have been its
    #: own, each with whether that is certain.
    strays: Callable[[Path | None], Iterable[tuple[Path, bool]]] = lambda _: ()
    #: The memories that a session in any project may write to.
    shared_memories: Callable[[], Iterable[Path]] = tuple
    adapter: Adapter | None = None
    #: What adds an MCP server to the host, given the command that serves a memory, and that memory's root.
    mcp_step: Callable[[Sequence[str], Path], str] | None = None
    #: Guardian's footprint in the project or workspace with this top folder, and in the user's own settings.
    project_footprint: Callable[[Path], Footprint] = lambda _: Footprint()
    user_footprint: Callable[[], Footprint] = Footprint
    #: The instruction files in the user's home that the host loads in every project.
    user_instructions: Callable[[], Sequence[Path]] = tuple
    #: Where the host itself keeps what the agent has read and written, for `forget` to say.
    other_copies: str = "the transcripts and any search index of the agent's host"
    #: True where the host writes over the git hooks of its memory, or never runs them.
    replaces_hooks: bool = False
    #: The layout as the host's own settings change it for the workspace at a root.
    with_settings: Callable[[Layout, Path], Layout] = lambda layout, _: layout
    #: When the host last read each note, given the root and the memory folder, where it keeps a record.
    reads: Callable[[Path, str], Mapping[str, datetime]] = lambda _root, _folder: {}


def marks(evidence: Evidence, folder: str, is_there: Callable[[Listing], object]) -> Marker:
    """A marker for one fixed folder."""
    return Marker(evidence, lambda ls: [folder] if is_there(ls) else [])


def layout_in(name: str, folder: str, **particular: Any) -> Layout:
    """A layout whose notes and three layers are all in one folder, but for what is `particular`."""
    usual: dict[str, Any] = {"places": (folder,)} | {layer: join(folder, layer) for layer in LAYERS}
    return Layout(name, folder, **usual | particular)


def main_file(ls: Listing, folder: str = "") -> str:
    """MEMORY.md in this folder, in whatever letter case it was saved, or the empty string."""
    names = sorted(name for name in ls(folder) if name.lower() == "memory.md")
    return join(folder, names[0]) if names else ""


def has_notes(ls: Listing, folder: str) -> bool:
    """Whether the folder holds Markdown, or a subfolder that may."""
    return any(is_markdown(name) or name.endswith("/") for name in ls(folder))


def home_folder(variable: str, usual: str) -> Path:
    """The folder that an environment variable names, or else the usual one in the user's home."""
    return Path(os.environ.get(variable) or Path.home() / usual).expanduser()


def read_settings(path: Path, parse: Callable[[bytes], Any] = json.loads) -> dict[str, Any]:
    """Another program's settings. If they are missing or do not parse, that program's defaults apply."""
    try:
        return table(parse(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return {}


def server_entry(command: Sequence[str], root: Path) -> str:
    """Return an MCP server for this memory as a member of a JSON object, in the form that most hosts take."""
    return '"guardian": ' + json.dumps({"command": command[0], "args": [*command[1:], str(root)]})


def any_client_step(command: Sequence[str], root: Path) -> str:
    """Return the MCP step for a memory whose agent may run in any host."""
    return f"add this to the agent's MCP servers: {server_entry(command, root)}"


def hook_group(command: str, timeout: int, matcher: str = "") -> list[Settings]:
    """Return one event's hooks in the form of Claude Code's settings, which other hosts share."""
    handlers = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    return [{"matcher": matcher, **handlers} if matcher else handlers]


def table(value: object) -> dict[str, Any]:
    """The value if it is a mapping, else an empty one."""
    return value if isinstance(value, dict) else {}


def positive(value: object) -> int:
    """The value if it is a whole number above 0, else 0."""
    return value if type(value) is int and value > 0 else 0


def configured_workspaces(home: Path, config: Path) -> list[Path]:
    """For a host whose JSON settings may name its workspace under agents.defaults."""
    named = table(table(read_settings(config).get("agents")).get("defaults")).get("workspace")
    return [*([Path(named).expanduser()] if isinstance(named, str) else []), *sorted(home.glob("workspace*"))]


def template_lines(name: str, text: str) -> Iterable[int]:
    """Every line of a MEMORY.md that is still the host's template: each section opens with a placeholder."""
    openings = re.findall(r"(?m)^## .*\n+(.*)", text) if name == "MEMORY.md" else []
    is_template = len(openings) > 1 and all(re.fullmatch(r"\(.*\)", line) for line in openings)
    # Below the last placeholder there is only the host's footer.
    has_facts = re.search(r"(?m)^\(.*\)\n+(?!## |---|\n|\Z)", text)
    return range(1, text.count("\n") + 2) if is_template and not has_facts else ()


CODE_PROJECT_FILES = {
    "src/",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "Gemfile",
}
