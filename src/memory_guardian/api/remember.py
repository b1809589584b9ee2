"""`remember`: add one fact to the right note."""

from memory_guardian.api.changes import Proposal, part_for, propose
from memory_guardian.edits.draft import Draft
from memory_guardian.promotion.remember import remember
from memory_guardian.workspace.discovery import Place, discover
from memory_guardian.workspace.recognition import keep_layout


def propose_remembering(place: Place, text: str, category: str = "") -> tuple[Proposal, str]:
    """The proposal, which is empty if memory has the fact already, and the note that holds it."""
    workspace = discover(place)
    draft = Draft(workspace.on_disk())
    path = remember(draft, text, category)
    keep_layout(workspace, draft)
    return propose([part_for(workspace, draft.start, draft.plan(f"Remember a fact in {path}"))]), path
