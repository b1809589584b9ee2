"""Find the memories that lie below a workspace root, such as a subproject's in a monorepo."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from memory_guardian import hosts
from memory_guardian.hosts.host import Evidence
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.memory.layout import SKIPPED_FOLDERS
from memory_guardian.text.paths import is_markdown, matches
from memory_guardian.workspace import disk
from memory_guardian.workspace.discovery import Place, workspace_at
from memory_guardian.workspace.workspace import Workspace

#: A memory's root is the folder above the first path component that is hidden or contains "memor".
_ROOT = re.compile(r"(?i)((?:[^./][^/]*/)+?)(?:\.|[^/]*memor)")
#: These folders hold samples, backups or third-party files, which must not be changed.
_NOT_LIVE = (
    *("test", "tests", "testdata", "*fixture*", "*example*", "*sample*", "*template*", "demo*", "evals"),
    *("*backup*", "*archive*", "*snapshot*", "old", "vendor", "third_party", "skills", "dist", "build"),
    *SKIPPED_FOLDERS,
)
#: Memory in these folders may be live, or a copy that a program serves. It is named, and not covered.
_MAYBE_COPIES = ("data", "public", "static", "assets", "*copy*", "*copies*", "*mirror*", "export*")
_MOST_ROOTS = 50


def nested_in(outer: Workspace, paths: Iterable[str]) -> list[Workspace]:
    """Return the memories below this one's root that hold any of these paths."""
    if outer.is_named or outer.layout.is_vault or outer.config.paths.memory is not None:
        return []
    place = Place(outer.root, outer.today, outer.site.caller)
    return nested_below(
        place, outer.root, outside_of(outer, (path for path in paths if "memor" in path.lower()))
    )


def outside_of(outer: Workspace, paths: Iterable[str]) -> list[str]:
    """Return the paths that no memory at this root watches, and that its settings do not exclude."""
    layouts = (outer.layout, *outer.others)
    unwatched = (path for path in paths if not any(layout.watches(path) for layout in layouts))
    return [path for path in unwatched if not matches(path, outer.layout.excluded)]


def nested_below(place: Place, top: Path, paths: Iterable[str]) -> list[Workspace]:
    """Return the memories below `top` that hold any of these paths.

    Each must have a settings file, or a marker that is unique to one host.
    """
    found: list[Workspace] = []
    for folder in (root for root in possible_roots(paths) if not matches(root.rstrip("/"), _MAYBE_COPIES)):
        ls = disk.listing(top / folder)
        markers = (m for host in hosts.HOSTS.values() for m in host.markers if m.evidence is Evidence.OWN)
        is_marked = CONFIG_FILE in ls("") or any(list(marker.folders(ls)) for marker in markers)
        if is_marked and (workspace := workspace_at(place, top / folder)):
            found += (replace(one, shown_as=folder) for one in workspace.with_siblings())
    return found


def possible_roots(paths: Iterable[str]) -> list[str]:
    """Return the subfolders, each ending in a slash, that may be the root of a memory with these paths."""
    notes = (path for path in paths if is_markdown(path) and "memor" in path.lower())
    roots = {found[1] for path in notes if (found := _ROOT.match(path))}
    return [root for root in sorted(roots) if not matches(root.rstrip("/"), _NOT_LIVE)][:_MOST_ROOTS]
