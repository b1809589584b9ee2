"""A note cannot be read as text.

It is binary junk, a broken link, closed to this user, or larger than `limits.file_mb` (32). Bytes that are
not UTF-8 are only a warning: a host shows them as junk, and Guardian keeps them exactly and never guesses
what they mean. UTF-16 with a byte order mark and any line ends are fine. Another text file in memory that
cannot be read is a warning, since it may hold a credential.

Fix: `guardian recover PATH` finds the last readable version. For stray bytes, save the note as UTF-8.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity, as_argument, guardian
from memory_guardian.memory.memory import Memory
from memory_guardian.text.paths import is_binary, is_markdown


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined_documents:
        if flaw := note.flaw:
            yield Finding(
                "unreadable",
                Severity.ERROR if flaw.severe else Severity.WARNING,
                note.path,
                flaw.cause,
                "Mend it, or find a readable version" if flaw.severe else "Save it as UTF-8.",
                flaw.line,
                identity=note.name,
                remedy=guardian("recover", as_argument(note.path)) if flaw.severe else None,
            )
    for path, file in sorted(memory.tree.files.items()):
        is_other_text = not is_markdown(path) and not is_binary(path) and memory.examines(path)
        if is_other_text and not file.is_link and not file.is_readable and path not in memory.tree.ignored():
            cause = f"was not searched for credentials: it {memory.note_of(path, file).why_unreadable}"
            yield Finding("unreadable", Severity.WARNING, path, cause, "Have git ignore it, or mend that.")
