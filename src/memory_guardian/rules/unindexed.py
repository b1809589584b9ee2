"""A long-term note is referred to, but no chain of references leads to it from the index.

It applies to layouts that have an index. The host's instruction files count as starting points too. In a
subfolder from which the index lists nothing, the level is only `note`. Where the index itself is missing,
there is one finding about that.

Fix: `guardian fix` lists the note, as for `orphan`.
"""

import posixpath
from collections.abc import Iterator, Sequence

from memory_guardian.analysis.links import Links, indexed_folders
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.listing import can_list, lacks_main_file, list_notes
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording

FIX = "list them, in the index or in a catalogue that it names"


def find(memory: Memory) -> Iterator[Finding]:
    index, fixable = memory.layout.index, can_list(memory)
    if not index:
        return
    unreachable = memory.view(Links).unreachable
    if lacks_main_file(memory):
        message = (
            f"the index is missing, so nothing leads the agent to {wording.count(len(unreachable), 'note')}"
        )
        yield Finding("unindexed", Severity.WARNING, index, message, "Create it", fixable=True)
        return
    for path, referrer in unreachable.items():
        if referrer:
            message = f"not reachable from {index}, though {referrer} refers to it"
            hint = "Add it to the index" if fixable else f"Fix {index} first."
            is_expected = posixpath.dirname(path) in memory.view(indexed_folders)
            yield Finding(
                "unindexed",
                Severity.WARNING if is_expected else Severity.NOTE,
                path,
                message,
                hint,
                related=(Location(referrer),),
                fixable=fixable,
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    memory = draft.memory
    paths = (
        memory.view(Links).unreachable if lacks_main_file(memory) else [finding.path for finding in findings]
    )
    # A part of a split note needs no entry, since the original note links to it.
    list_notes(
        draft,
        [note for note in map(draft.note, paths) if note.family == note.path or note.family not in paths],
    )
