"""Guardian's own layout, which `init` makes: sessions, permanent notes and an archive, with an index."""

from collections.abc import Iterator
from posixpath import join

from memory_guardian.hosts.host import LAYERS, Evidence, Host, Listing, Marker, layout_in, main_file
from memory_guardian.memory.layout import Layout


def layout(ls: Listing, folder: str) -> Layout:
    """A layer that exists at the root stays there, but a project's own archive/ is not taken for memory's."""
    has_layers_at_root = not folder or "permanent/" in ls("") or "sessions/" in ls("")
    layers = {}
    for layer in LAYERS:
        is_at_root = has_layers_at_root and f"{layer}/" in ls("") and f"{layer}/" not in ls(folder)
        layers[layer] = layer if is_at_root else join(folder, layer)
    return layout_in(
        "guardian",
        folder,
        places=tuple(dict.fromkeys((folder or "memory", *layers.values()))),
        main=main_file(ls) or main_file(ls, folder) or "MEMORY.md",
        needs_index=True,
        session_names_matter=True,
        **layers,
    )


def _folders(ls: Listing) -> Iterator[str]:
    if any(f"{layer}/" in ls("memory") for layer in LAYERS):
        yield "memory"
    elif "permanent/" in ls("") or ("sessions/" in ls("") and main_file(ls)):
        yield ""


HOST = Host("guardian", "memory", layout, (Marker(Evidence.LAYERS, _folders),))
