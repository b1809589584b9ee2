"""Gemini CLI: for each project, a MEMORY.md that is loaded whole and is an index of the notes beside it.

What it saves for every project stands in ~/.gemini/GEMINI.md.
"""

from collections.abc import Iterator
from pathlib import Path
from posixpath import join

from memory_guardian.hosts.host import (
    CODE_PROJECT_FILES,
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
    user_footprint=lambda: Footprint([SettingsFile(_home() / "settings.json", Syntax.JSON5)]),
)
