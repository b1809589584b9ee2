"""The small reports: the session folder, and the graph of notes."""

from memory_guardian.analysis.graph import Graph, graph_of
from memory_guardian.analysis.health.sessions import Inventory, take_inventory
from memory_guardian.workspace import usage
from memory_guardian.workspace.discovery import Place, discover
from memory_guardian.workspace.workspace import Workspace


def sessions_at(place: Place) -> tuple[Workspace, Inventory]:
    """Return the memory at a place, and the inventory of its session folder."""
    workspace = discover(place)
    return workspace, take_inventory(workspace.on_disk())


def graph_at(place: Place) -> Graph:
    """Return the graph of the notes at a place and their references."""
    workspace = discover(place)
    return graph_of(workspace.on_disk(), usage.all_reads(workspace))
