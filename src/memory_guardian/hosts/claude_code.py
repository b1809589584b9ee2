"""Claude Code: MEMORY.md is an index of the notes beside it, in a folder for each project or subagent."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from posixpath import join

from memory_guardian.hosts.host import (
    LAYERS,
    Evidence,
    Host,
    Listing,
    Marker,
    has_notes,
    home_folder,
    layout_in,
    main_file,
    marks,
    read_settings,
)
from memory_guardian.memory.layout import Cap, Layout

_INDEX_LINES, _INDEX_CHARS = 200, 25_000
_LONGEST_SLUG = 200
_CODE_PROJECT = {
    "src/",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "Gemfile",
}


def _layout(ls: Listing, folder: str) -> Layout:
    main = main_file(ls, folder) or (folder == "memory" and main_file(ls)) or join(folder, "MEMORY.md")
    return layout_in(
        "claude-code",
        folder,
        places=(folder,) if folder else ("", "memory", *LAYERS),
        main=main,
        needs_index=True,
        is_marked_by_index=not folder.startswith(".claude"),
        shares_root=not folder and not _CODE_PROJECT.isdisjoint(ls("")),
        caps=(Cap(main, _INDEX_CHARS, _INDEX_LINES),),
    )


def _own_folders(ls: Listing) -> Iterator[str]:
    if has_notes(ls, ".claude/memory"):
        yield ".claude/memory"
    for parent in (".claude/agent-memory", ".claude/agent-memory-local"):
        yield from (join(parent, name[:-1]) for name in sorted(ls(parent)) if name.endswith("/"))


def _has_index_of_memory_folder(ls: Listing) -> bool:
    return bool(main_file(ls, "memory") or (main_file(ls) and has_notes(ls, "memory")))


def claude_home() -> Path:
    """The user's ~/.claude, or what stands in for it."""
    return home_folder("CLAUDE_CONFIG_DIR", ".claude")


def _homes() -> list[Path]:
    home = claude_home()
    found = [*sorted(home.glob("projects/*/memory")), *sorted(home.glob("agent-memory/*"))]
    return [*found, *filter(None, [_chosen_folder(home / "settings.json")])]


def _is_home(folder: Path) -> bool:
    home = claude_home().resolve()
    is_projects = folder.name == "memory" and folder.parent.parent == home / "projects"
    return is_projects or folder.parent == home / "agent-memory"


def _project_memory(top: Path) -> Path:
    """Where Claude Code keeps the memory of the project whose top folder this is. It may not exist."""
    for file in (
        top / ".claude/settings.local.json",
        top / ".claude/settings.json",
        claude_home() / "settings.json",
    ):
        if chosen := _chosen_folder(file):
            return chosen
    projects = claude_home() / "projects"
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    if os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        return projects / name / "memory"
    path = unicodedata.normalize("NFC", str(_main_checkout(top)))
    slug = re.sub(r"[^a-zA-Z0-9]", "-", path)
    if len(slug) > _LONGEST_SLUG:  # the hash that follows differs between Claude Code's versions
        return min(
            projects.glob(f"{slug[:_LONGEST_SLUG]}-*/memory"),
            default=projects / slug[:_LONGEST_SLUG] / "memory",
        )
    usual, twin = (projects / name / "memory" for name in (slug, re.sub(r"[^a-zA-Z0-9_]", "-", path)))
    return twin if os.path.isdir(twin) and not os.path.isdir(usual) else usual


def _chosen_folder(settings: Path) -> Path | None:
    chosen = read_settings(settings).get("autoMemoryDirectory")
    is_valid = isinstance(chosen, str) and (chosen.startswith("~/") or os.path.isabs(chosen))
    return Path(str(chosen)).expanduser() if is_valid else None


def _main_checkout(top: Path) -> Path:
    """Linked worktrees share their main checkout's memory."""
    try:
        git_dir = top / (top / ".git").read_text().strip().removeprefix("gitdir: ")
        return (git_dir / (git_dir / "commondir").read_text().strip()).resolve().parent
    except (OSError, ValueError):
        return top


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
)
