"""Recognise each host's layout from the names in a folder. A new host is one more entry in `_HOSTS`."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from posixpath import join
from typing import Any

from memory_guardian.model.dates import find_date
from memory_guardian.model.layout import Cap, Layout, is_markdown

#: The names in a folder, given its path from the workspace root. Folders end with a slash.
Listing = Callable[[str], Collection[str]]

_LAYERS = ("sessions", "permanent", "archive")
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
_OPENCLAW_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md")


def detect(ls: Listing) -> list[Layout]:
    """Every memory whose workspace root is this folder, the strongest claim first."""
    found: dict[str, Layout] = {}
    for make, folders in _HOSTS:
        for folder in folders(ls):
            # A weak claim to the whole root does not stand beside a memory with a folder of its own.
            if folder not in found and (folder or not found or make is not claude_code):
                found[folder] = make(ls, folder)
    return list(found.values())


def named(name: str, ls: Listing, folder: str | None = None) -> Layout:
    """The layout that a user asked for, in its usual folder unless another is given."""
    make, usual = _BY_NAME[name]
    if folder is None:
        folder = next((found.folder for found in detect(ls) if found.name == name), usual)
    return make(ls, folder)


def _layout(name: str, folder: str, **particular: Any) -> Layout:
    usual = Layout(name, folder, (folder,), *(join(folder, layer) for layer in _LAYERS))  # type: ignore[arg-type]
    return replace(usual, **particular)


def _main(ls: Listing, folder: str = "") -> str:
    """MEMORY.md in this folder, in whatever letter case it was saved, if it is there."""
    names = sorted(name for name in ls(folder) if name.lower() == "memory.md")
    return join(folder, names[0]) if names else ""


def openclaw(ls: Listing, folder: str) -> Layout:
    main = _main(ls) or "MEMORY.md"
    return _layout(
        "openclaw",
        folder,
        places=(folder, "permanent"),
        sessions=folder,
        main=main,
        dated_notes_are_sessions=True,
        instructions=(*_OPENCLAW_FILES, "TOOLS.md", "HEARTBEAT.md", "BOOT.md", "CLAUDE.md"),
        caps=tuple(
            Cap(
                path,
                4_000 if path == "USER.md" else 20_000,
                0,
                (0.45, 0.15) if path == "AGENTS.md" else (0.75, 0.25),
            )
            for path in (*_OPENCLAW_FILES, main)
        ),
        total_chars=60_000,
        window_days=30,
        generated=("dreaming", ".dreams", "dreams.md", ".openclaw-repair", "imports"),
    )


def claude_code(ls: Listing, folder: str) -> Layout:
    main = _main(ls, folder) or (folder == "memory" and _main(ls)) or join(folder, "MEMORY.md")
    return _layout(
        "claude-code",
        folder,
        places=(folder,) if folder else ("", "memory", *_LAYERS),
        main=main,
        needs_index=True,
        shares_root=not folder and not _CODE_PROJECT.isdisjoint(ls("")),
        caps=(Cap(main, chars=25_000, lines=200),),
    )


def guardian(ls: Listing, folder: str) -> Layout:
    # A layer that exists at the root stays there, but a project's own archive/ is not taken for memory's.
    at_root = not folder or "permanent/" in ls("") or "sessions/" in ls("")
    layers = {
        layer: layer
        if at_root and f"{layer}/" in ls("") and f"{layer}/" not in ls(folder)
        else join(folder, layer)
        for layer in _LAYERS
    }
    return _layout(
        "guardian",
        folder,
        places=tuple(dict.fromkeys((folder or "memory", *layers.values()))),
        main=_main(ls) or _main(ls, folder) or "MEMORY.md",
        needs_index=True,
        session_names_matter=True,
        **layers,
    )


def aget(ls: Listing, folder: str) -> Layout:
    return replace(guardian(ls, folder), name="aget", places=tuple(join(folder, layer) for layer in _LAYERS))


def maenifold(ls: Listing, folder: str) -> Layout:
    sessions = join(folder, "thinking")
    return _layout("maenifold", folder, sessions=sessions, finds_orphans=False, wikilinks_name_files=False)


def serena(ls: Listing, folder: str) -> Layout:
    return _layout("serena", folder, finds_orphans=False)


def cline(ls: Listing, folder: str) -> Layout:
    return _layout("cline", folder, finds_orphans=False, working_state=("progress.md", "*reflection*log*"))


def notes(ls: Listing, folder: str) -> Layout:
    return _layout("notes", folder)


def _if(condition: object, folder: str) -> Iterator[str]:
    if condition:
        yield folder


def _has_notes(ls: Listing, folder: str) -> bool:
    return any(is_markdown(name) or name.endswith("/") for name in ls(folder))


def _is_openclaw(ls: Listing) -> bool:
    daily = any(re.match(r"\d{4}-\d\d-\d\d", name) and is_markdown(name) for name in ls("memory"))
    return daily or ("SOUL.md" in ls("") and bool(_main(ls) or "memory/" in ls("")))


def _claude_folders(ls: Listing) -> Iterator[str]:
    yield from _if(_has_notes(ls, ".claude/memory"), ".claude/memory")
    for parent in (".claude/agent-memory", ".claude/agent-memory-local"):
        yield from (join(parent, name[:-1]) for name in sorted(ls(parent)) if name.endswith("/"))


def _guardian_folders(ls: Listing) -> Iterator[str]:
    if any(f"{layer}/" in ls("memory") for layer in _LAYERS):
        yield "memory"
    elif "permanent/" in ls("") or ("sessions/" in ls("") and _main(ls)):
        yield ""


def _has_aget_names(ls: Listing) -> bool:
    return any(re.match(r"(?i)session_\d{4}-\d\d-\d\d", name) for name in ls("sessions"))


def _has_dated_notes(ls: Listing) -> bool:
    return not _main(ls, "memory") and any(is_markdown(name) and find_date(name) for name in ls("memory"))


_Make = Callable[[Listing, str], Layout]

# A host's own markers come first, then Guardian's layers, then what is only likely.
_HOSTS: tuple[tuple[_Make, Callable[[Listing], Iterator[str]]], ...] = (
    (maenifold, lambda ls: _if("thinking/" in ls("memory") and "SOUL.md" not in ls(""), "memory")),
    (openclaw, lambda ls: _if(_is_openclaw(ls), "memory")),
    (aget, lambda ls: _if(".aget/" in ls("") and "sessions/" in ls(""), "")),
    (claude_code, _claude_folders),
    (serena, lambda ls: _if(_has_notes(ls, ".serena/memories"), ".serena/memories")),
    (cline, lambda ls: _if(_has_notes(ls, "memory-bank"), "memory-bank")),
    (guardian, _guardian_folders),
    (aget, lambda ls: _if(_has_aget_names(ls), "")),
    (openclaw, lambda ls: _if(_has_dated_notes(ls), "memory")),
    (claude_code, lambda ls: _if(_main(ls, "memory") or (_main(ls) and _has_notes(ls, "memory")), "memory")),
    (claude_code, lambda ls: _if(_main(ls), "")),
    (notes, lambda ls: _if(".obsidian/" in ls("") and not _main(ls), "")),
)
_BY_NAME: dict[str, tuple[_Make, str]] = {
    "guardian": (guardian, "memory"),
    "openclaw": (openclaw, "memory"),
    "claude-code": (claude_code, ""),
    "aget": (aget, ""),
    "maenifold": (maenifold, "memory"),
    "serena": (serena, ".serena/memories"),
    "cline": (cline, "memory-bank"),
    "notes": (notes, ""),
}
LAYOUT_NAMES = tuple(_BY_NAME)
