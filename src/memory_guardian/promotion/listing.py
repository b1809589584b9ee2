"""List the notes that promotion writes to, so that the agent finds them."""

from collections.abc import Sequence

from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.links import Links
from memory_guardian.edits import entries
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.index import NEW_INDEX, cap_warnings
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.promotion.routing import TITLES


def list_destinations(draft: Draft, promoted: Sequence[Note]) -> None:
    layout = draft.start.layout
    if not promoted or not (draft.file(layout.main) or layout.index):
        return
    if draft.file(layout.main) is None:
        draft.write(layout.main, NEW_INDEX)
    memory, main = draft.memory, draft.note(layout.main)
    reached = memory.view(Links).reachable()
    unlisted = [note for note in promoted if note.path not in reached]
    described = dict(TITLES.values())
    descriptions = [
        described.get(note.title.partition(",")[0], "facts kept from old sessions") for note in unlisted
    ]
    if not unlisted or main.why_unreadable or main.file.is_link:
        return
    if layout.index:
        draft.write(
            main.path,
            entries.with_entries(main, memory.view(Links), unlisted, descriptions),
            f"{len(unlisted)} listed",
        )
        draft.remarks += cap_warnings(draft.memory)
        return
    data = entries.with_section(main, unlisted, descriptions)
    after = memory.with_files([(main.path, file_of(data))])
    share, most = memory.config.host.warn_share, memory.config.limits.file_lines
    is_crowded = any(load.used >= load.limit * share for load in loads(after) if load.path == main.path)
    if not is_crowded and not main.line_count <= most < after.notes[main.path].line_count:
        draft.write(main.path, data, f"{len(unlisted)} listed")
