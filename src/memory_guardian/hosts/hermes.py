"""Hermes: two small lists of entries, MEMORY.md and USER.md, which it loads whole and will not
let outgrow.
"""

from dataclasses import replace
from pathlib import Path
from posixpath import join

from memory_guardian.hosts.host import (
    Evidence,
    Footprint,
    Host,
    Listing,
    home_folder,
    layout_in,
    marks,
    read_settings,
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


def _homes() -> list[Path]:
    home = home_folder("HERMES_HOME", ".hermes")
    return [folder for folder in (home, *sorted(home.glob("profiles/*"))) if (folder / "memories").is_dir()]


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


HOST = Host(
    "hermes",
    "memories",
    _layout,
    (marks(Evidence.OWN, "memories", _is_home), marks(Evidence.LIKELY, "", _is_memories_alone)),
    homes=_homes,
    below=(".hermes", "hermes"),
    with_settings=_with_settings,
    user_footprint=lambda: Footprint(
        [SettingsFile(home_folder("HERMES_HOME", ".hermes") / "config.yaml", Syntax.YAML)]
    ),
)
