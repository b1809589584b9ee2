"""Find credential pointers whose value is missing from the credentials file."""

from memory_guardian.memory.findings import Location
from memory_guardian.memory.memory import Memory
from memory_guardian.text import credentials_file


def without_values(memory: Memory) -> dict[str, Location]:
    """Map each credential name that has no saved value to the first place that points to it."""
    file = memory.tree.files.get(memory.layout.credentials_file)
    saved = credentials_file.names_in(file.data) if file and file.is_readable else set()
    found: dict[str, Location] = {}
    for note in (note for note in memory.documents.values() if "[CREDENTIAL_" in note.text):
        for number, line in enumerate(note.lines, 1):
            for name in sorted(
                set(map(credentials_file.name_in, credentials_file.POINTER.findall(line))) - saved
            ):
                found.setdefault(name, Location(note.path, number))
    return found
