"""Nothing refers to a long-term note, so the agent has no reason to open it.

Any kind of reference counts, from any note, from the host's instruction files, and by path from the other
Markdown at the workspace root. Sessions, templates, the archive and generated files are never orphans.
Serena, Cline and Maenifold find their notes without references, so the rule does not apply there.

It is a warning where the agent depends on an index to find the note. The level is only `note` in a layout
without an index, such as OpenClaw's, whose host searches memory. It is also `note` in a subfolder from
which the index lists nothing, such as a folder of saved pages. A missing MEMORY.md is one warning for all the
notes.

Fix: `guardian fix` lists the note in the index. If MEMORY.md holds facts and is not an index, or has no room,
the note is listed in a catalogue note that MEMORY.md links to.
"""

import posixpath
from collections.abc import Iterator, Sequence

from memory_guardian.analysis.links import Links, indexed_folders
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.listing import can_list, lacks_main_file, list_notes
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording

FIX = "list them, in the index or in a catalogue that MEMORY.md names"


def find(memory: Memory) -> Iterator[Finding]:
    layout, fixable = memory.layout, can_list(memory)
    if not layout.finds_orphans or (layout.index and lacks_main_file(memory)):
        return
    orphans = _orphans(memory)
    if orphans and lacks_main_file(memory):
        message = f"is missing, so nothing leads the agent to {wording.count(len(orphans), 'note')}"
        yield Finding("orphan", Severity.WARNING, layout.main, message, "Create it", fixable=True)
        return
    hint = "Add it to the index" if fixable else "Link to it from a related note."
    indexed = memory.view(indexed_folders) if orphans else set()
    for path in orphans:
        yield Finding(
            "orphan",
            Severity.WARNING if posixpath.dirname(path) in indexed else Severity.NOTE,
            path,
            "nothing refers to it",
            hint,
            fixable=fixable,
        )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    paths = (
        _orphans(draft.memory) if lacks_main_file(draft.memory) else [finding.path for finding in findings]
    )
    list_notes(draft, [draft.note(path) for path in paths])


def _orphans(memory: Memory) -> list[str]:
    """Return the paths of the long-term notes that nothing refers to.

    In a layout with no index, notes of promoted facts are exempt: the host's search finds them.
    """
    unreferenced = (path for path, referrer in memory.view(Links).unreachable.items() if referrer is None)
    return [path for path in unreferenced if memory.layout.index or not memory.notes[path].promoted_lines]
