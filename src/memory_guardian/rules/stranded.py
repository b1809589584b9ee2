"""A credential's pointer has no value behind it.

Git ignores the credentials file, so a clone lacks it, and `git clean` or removing a worktree deletes it.

Fix: `guardian recover --lost` brings the value back from any snapshot in the repository. Otherwise copy the
file from the machine that saved it.
"""

from collections.abc import Iterator

from memory_guardian.analysis.pointers import without_values
from memory_guardian.memory.findings import Finding, Severity, guardian
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording


def find(memory: Memory) -> Iterator[Finding]:
    places = without_values(memory) if memory.former_credentials else {}
    former = memory.former_credentials() if memory.former_credentials and places else {}
    for is_saved in (True, False):
        if names := [name for name in places if (name in former) == is_saved]:
            path, line = places[names[0]].path, places[names[0]].line
            yield Finding(
                "stranded",
                Severity.WARNING,
                path,
                f"{memory.layout.credentials_file} has no value for {wording.listed(names, 3)}",
                "A snapshot has it"
                if is_saved
                else "No snapshot here has it. Copy the file from the machine that saved it.",
                line,
                related=tuple(places[name] for name in names[1:]),
                remedy=guardian("recover", "--lost", memory.layout.credentials_file) if is_saved else None,
            )
