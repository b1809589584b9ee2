"""Find the files that the host loads at the start of every session."""

from memory_guardian.analysis import references
from memory_guardian.analysis.links import Links
from memory_guardian.analysis.references import Kind
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text.paths import matches

#: Claude Code follows `@imports` this far.
_MOST_HOPS = 4


def loaded_files(memory: Memory) -> list[Note]:
    """The instruction files, the main file, any others that the host loads, and all that those import."""
    layout = memory.layout
    skipped = (*layout.passing_instructions, *layout.unloaded_instructions)
    paths = [*(path for path in layout.instructions if path not in skipped), layout.main]
    paths += [cap.path for cap in layout.caps]
    paths += (
        [note.path for note in memory.long_term if matches(note.path, layout.loaded)] if layout.loaded else []
    )
    found = {path: memory.documents[path] for path in paths if path in memory.documents}
    for _ in range(_MOST_HOPS):
        for note in [note for note in found.values() if "@" in note.text]:
            imports = (one for one in references.paths(note) if one.kind is Kind.IMPORT and one.in_prose)
            targets = (path for one in imports for path in memory.view(Links).targets(note, one))
            found |= {path: memory.documents[path] for path in targets if path in memory.documents}
    return list(found.values())
