"""Gemini CLI: for each project, a MEMORY.md that is loaded whole and is an index of the notes beside it."""

from collections.abc import Iterator
from pathlib import Path
from posixpath import join

from memory_guardian.hosts.host import (
    Evidence,
    Footprint,
    Host,
    Listing,
    Marker,
    home_folder,
    layout_in,
    read_settings,
    table,
)
from memory_guardian.hosts.settings_text import SettingsFile, Syntax
from memory_guardian.memory.layout import Layout


def _layout(ls: Listing, folder: str) -> Layout:
    excluded = (f"/{join(folder, 'skills')}", ".inbox", ".extraction*")
    return layout_in("gemini", folder, main=join(folder, "MEMORY.md"), needs_index=True, excluded=excluded)


def _folders(ls: Listing) -> Iterator[str]:
    """Its own folder has one memory for each project."""
    if ".project_root" in ls("") and "memory/" in ls(""):
        yield "memory"
    for project in sorted(ls("tmp")) if "tmp/" in ls("") else ():
        if "MEMORY.md" in ls(f"tmp/{project}memory"):
            yield f"tmp/{project}memory"


def _home() -> Path:
    return home_folder("GEMINI_CLI_HOME", "") / ".gemini"


def _project_memory(top: Path) -> Path | None:
    slug = table(read_settings(_home() / "projects.json").get("projects")).get(str(top))
    return _home() / "tmp" / slug / "memory" if isinstance(slug, str) else None


def _project_of(memory: Path) -> Path | None:
    projects = table(read_settings(_home() / "projects.json").get("projects"))
    named = (Path(path) for path, slug in projects.items() if slug == memory.parent.name)
    return next(filter(Path.is_dir, named), None)


HOST = Host(
    "gemini",
    "",
    _layout,
    (Marker(Evidence.OWN, _folders),),
    homes=lambda: sorted(_home().glob("tmp/*/memory")),
    is_home=lambda folder: folder.name == "memory" and folder.parent.parent == _home().resolve() / "tmp",
    below=(".gemini",),
    project_memory=_project_memory,
    project_of=_project_of,
    projects=lambda: map(Path, table(read_settings(_home() / "projects.json").get("projects"))),
    user_footprint=lambda: Footprint([SettingsFile(_home() / "settings.json", Syntax.JSON5)]),
)
