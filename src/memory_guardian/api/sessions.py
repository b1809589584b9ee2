"""`sessions`: the inventory of the session folder."""

from memory_guardian.analysis.health.sessions import Inventory, take_inventory
from memory_guardian.api.places import memories_at
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace


def sessions_at(place: Place) -> tuple[Workspace, Inventory]:
    """Return the memory at a place that has the most sessions, and the inventory of its session folder."""
    inventories = ((workspace, take_inventory(workspace.on_disk())) for workspace in memories_at(place))
    return max(inventories, key=lambda pair: pair[1].files)
