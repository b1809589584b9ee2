"""Apply the host's settings and .guardian.yaml to layouts."""

import posixpath
from dataclasses import replace
from pathlib import Path

from memory_guardian import hosts
from memory_guardian.hosts import guardian, notes
from memory_guardian.hosts.host import Listing
from memory_guardian.hosts.loading import cut_at_the_end
from memory_guardian.memory.caps import Cap
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.settings import Config
from memory_guardian.workspace.owners_structure import with_owners_structure


def layouts_for(config: Config, ls: Listing) -> list[Layout]:
    """Return the layouts of a folder's memories: the one that the settings describe, or those detected."""
    folder, found = config.paths.memory, hosts.detect(ls)
    if folder is not None:
        inside = hosts.detect(lambda path: ls(posixpath.join(folder, path).rstrip("/")))
        likely = [layout.name for layout in found if layout.folder == folder] + [one.name for one in inside]
        return [hosts.named(config.layout or next(iter(likely), notes.HOST.name), ls, folder)]
    if config.layout or (not found and (config.paths.sessions or config.paths.permanent)):
        return [hosts.named(config.layout or guardian.HOST.name, ls)]
    return found


def configured(layout: Layout, root: Path, config: Config) -> Layout:
    """Return the layout with the host's settings applied, and then Guardian's, which take precedence."""
    layout = hosts.HOSTS[layout.name].with_settings(layout, root)
    paths, host = config.paths, config.host
    main = paths.index or layout.main
    caps = [replace(cap, path=main) if cap.path == layout.main else cap for cap in layout.caps]
    if not caps and main and (host.chars or host.lines):
        caps = [Cap(main, cut_at_the_end)]
    moved_layers = filter(None, (paths.sessions, paths.permanent, paths.archive))
    layout = replace(
        layout,
        places=tuple(dict.fromkeys((*layout.places, *moved_layers, *paths.include))),
        main=main,
        needs_index=layout.needs_index or bool(paths.index),
        sessions=paths.sessions or layout.sessions,
        permanent=paths.permanent or layout.permanent,
        archive=paths.archive or layout.archive,
        caps=tuple(cap.resized(host.chars, host.lines if cap.path == main else 0) for cap in caps),
        total_chars=host.total_chars or layout.total_chars,
        working_state=layout.working_state + paths.working_state,
        generated=layout.generated + paths.generated,
        excluded=layout.excluded + paths.exclude,
    )
    found = with_owners_structure(layout, root)
    found = replace(found, archive=paths.archive) if paths.archive else found
    return replace(found, owners_folder="") if paths.permanent else found
