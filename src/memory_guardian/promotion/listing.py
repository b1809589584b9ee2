"""List the notes that promotion writes to, so that the agent finds them."""

from collections.abc import Sequence

from memory_guardian.analysis.links import Links
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.listing import can_list, list_notes
from memory_guardian.memory.note import Note
from memory_guardian.promotion.routing import TITLES


def list_destinations(draft: Draft, promoted: Sequence[Note]) -> None:
    if promoted and can_list(draft.memory):
        reached = draft.memory.view(Links).reachable()
        unlisted = [note for note in promoted if note.path not in reached]
        described = dict(TITLES.values())
        list_notes(
            draft,
            unlisted,
            [described.get(n.title.partition(",")[0], "facts kept from old sessions") for n in unlisted],
        )
