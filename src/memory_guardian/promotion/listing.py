"""List the notes that promotion writes to, so that the agent finds them."""

from collections.abc import Sequence

from memory_guardian.model.links import Links
from memory_guardian.model.loading import loads
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note
from memory_guardian.model.plan import Change, rewrite
from memory_guardian.promotion.routing import TITLES
from memory_guardian.recovery import entries, reindex


def with_destinations_listed(memory: Memory, promoted: Sequence[Note]) -> Change | None:
    """The main file with an entry for each destination that the agent could not yet find."""
    layout, before = memory.layout, memory.tree.files.get(memory.layout.main)
    main = memory.notes.get(layout.main)
    if not promoted or (main is None and (before or not layout.index)) or (main and main.why_unreadable):
        return None
    memory = memory if main else reindex.with_text(memory, layout.main, reindex.new_index())
    main, links = memory.notes[layout.main], memory.view(Links)
    reached = links.reachable()
    unlisted = [note for note in promoted if note.path not in reached]
    described = dict(TITLES.values())
    descriptions = [
        described.get(note.title.partition(",")[0], "facts kept from old sessions") for note in unlisted
    ]
    if not unlisted:
        return None
    if layout.index:
        return rewrite(
            main.path,
            before,
            entries.with_entries(main, links, unlisted, descriptions),
            f"{len(unlisted)} listed",
        )
    # Here the main file is content, and the host's search finds permanent notes anyway. So it gains a
    # section only while that leaves it clear of its cap and of the length limit.
    data = entries.with_section(main, unlisted, descriptions)
    after = reindex.with_text(memory, main.path, data)
    share, most = memory.config.number("host.warn_share"), memory.config.whole("limits.file_lines")
    is_crowded = any(load.used >= load.limit * share for load in loads(after) if load.path == main.path)
    is_crowded |= main.line_count <= most < after.notes[main.path].line_count
    return None if is_crowded else rewrite(main.path, before, data, f"{len(unlisted)} listed")
