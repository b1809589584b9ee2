"""The table of hosts. Each has one file, and nothing outside that file asks which host it is dealing with."""

from dataclasses import replace

from memory_guardian.hosts import (
    aget,
    claude_code,
    cline,
    codex,
    gemini,
    guardian,
    hermes,
    letta,
    maenifold,
    nanobot,
    notes,
    openclaw,
    picoclaw,
    serena,
)
from memory_guardian.hosts.dialect import Dialect
from memory_guardian.hosts.host import Evidence, Host, Listing
from memory_guardian.memory.layout import Layout

HOSTS: dict[str, Host] = {
    module.HOST.name: module.HOST
    for module in (
        *(codex, hermes, letta, gemini, nanobot, picoclaw),
        *(maenifold, openclaw, aget, claude_code, serena, cline, guardian, notes),
    )
}
_MARKERS = sorted(
    ((host, marker) for host in HOSTS.values() for marker in host.markers), key=lambda pair: pair[1].evidence
)


def detect(ls: Listing) -> list[Layout]:
    """Every memory whose workspace root is this folder, the best evidence first. No file is in two."""
    found: dict[str, Layout] = {}
    for host, marker in _MARKERS:
        if found and marker.evidence is Evidence.LAST_RESORT:
            break
        for folder in marker.folders(ls):
            # The root, where it is all of one host's memory, is not also the parent of a guessed one.
            is_taken = marker.evidence is not Evidence.OWN and "" in found and not found[""].takes_layers
            if folder not in found and not is_taken:
                found[folder] = host.layout(ls, folder)
    if (at_root := found.get("")) and "" in at_root.places:
        found[""] = replace(at_root, excluded=(*at_root.excluded, *(f"/{other}" for other in found if other)))
    return list(found.values())


def named(name: str, ls: Listing, folder: str | None = None) -> Layout:
    """The layout that a user asked for, in its usual folder unless another is given."""
    host = HOSTS[name]
    if folder is None:
        folder = next((found.folder for found in detect(ls) if found.name == name), host.usual_folder)
    return host.layout(ls, folder)


def dialect_of(name: str) -> Dialect:
    """Return the form of this host's hook events. With no name, that is Claude Code's."""
    adapter = HOSTS[name].adapter if name else None
    return adapter.dialect if adapter else Dialect()
