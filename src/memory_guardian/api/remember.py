"""`remember`: add one fact to the right note."""

from memory_guardian.api.proposals import Proposal, propose
from memory_guardian.changes.finish import finish
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.host_format import overflow_of
from memory_guardian.promotion.remember import remember
from memory_guardian.workspace.discovery import Place, discover


def propose_remembering(place: Place, text: str, category: str = "") -> tuple[Proposal, str]:
    """Return a proposal to add the fact, and its note's path. The proposal is empty for a known fact."""
    workspace = discover(place)
    draft = Draft(workspace.on_disk())
    path = remember(draft, text, category)
    finished = finish(workspace, draft, f"Remember a fact in {path}")
    has_overflowed = any(change.path == overflow_of(path) for change in finished.plan.changes)
    return propose([finished]), overflow_of(path) if has_overflowed else path
