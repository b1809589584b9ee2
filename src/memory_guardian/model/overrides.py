"""Layouts as the settings change them."""

import posixpath
from dataclasses import replace

from memory_guardian.model import hosts
from memory_guardian.model.config import Config
from memory_guardian.model.layout import Cap, Layout


def layouts_for(config: Config, ls: hosts.Listing) -> list[Layout]:
    """The memories in a folder: those detected, or the one that the settings describe."""
    name, folder = config.text("layout"), config.values.get("paths.memory")
    found = hosts.detect(ls)
    if folder is not None:
        inside = hosts.detect(lambda path: ls(posixpath.join(str(folder), path).rstrip("/")))
        likely = [*(layout for layout in found if layout.folder == folder), *inside]
        found = [hosts.named(name or (likely[0].name if likely else "notes"), ls, str(folder))]
    elif name or (not found and any(key in config.values for key in ("paths.sessions", "paths.permanent"))):
        found = [hosts.named(name or "guardian", ls)]
    return [configured(layout, config) for layout in found]


def configured(layout: Layout, config: Config) -> Layout:
    paths = {key: config.text(f"paths.{key}") for key in ("index", "sessions", "permanent", "archive")}
    main = paths["index"] or layout.main
    chars, lines = config.whole("host.chars"), config.whole("host.lines")
    caps = [replace(cap, path=main) if cap.path == layout.main else cap for cap in layout.caps]
    caps = caps or ([Cap(main)] if main and (chars or lines) else [])
    moved = [paths[layer] for layer in ("sessions", "permanent", "archive") if paths[layer]]
    return replace(
        layout,
        places=tuple(dict.fromkeys((*layout.places, *moved, *config.patterns("paths.include")))),
        main=main,
        needs_index=layout.needs_index or bool(paths["index"]),
        sessions=paths["sessions"] or layout.sessions,
        permanent=paths["permanent"] or layout.permanent,
        archive=paths["archive"] or layout.archive,
        caps=tuple(with_cap(cap, chars, lines if cap.path == main else 0) for cap in caps),
        total_chars=config.whole("host.total_chars") or layout.total_chars,
        working_state=layout.working_state + config.patterns("paths.working_state"),
        generated=layout.generated + config.patterns("paths.generated"),
        excluded=config.patterns("paths.exclude"),
    )


def with_cap(cap: Cap, chars: int, lines: int = 0) -> Cap:
    if cap.path == "USER.md":  # OpenClaw lets this one only be lowered
        chars = min(chars, cap.chars)
    return replace(cap, chars=chars or cap.chars, lines=lines or cap.lines)
