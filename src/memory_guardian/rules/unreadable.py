r"""A note cannot be read as text.

It is binary junk, a broken link, not readable by this user, or larger than `limits.file_mb` (32). Bytes that
are not UTF-8 are only a warning: a host shows them as junk, and Guardian keeps them exactly and never guesses
what they mean. UTF-16 with a byte order mark and any line ends are fine. Another text file in memory that
cannot be read is a warning, since it may hold a credential. Hermes starts without its memory if MEMORY.md or
USER.md is not UTF-8, so there it is an error.

Fix: `guardian recover PATH` finds the last readable version. For invalid bytes, save the note as UTF-8. In
Hermes's two files, `guardian fix` does that, and writes each invalid byte as an escape, such as `\xe9`.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import lines_of
from memory_guardian.memory.findings import Finding, Severity, as_argument, guardian
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text.decoding import raw_text, utf8
from memory_guardian.text.paths import is_binary, is_markdown

FIX = "save a file as UTF-8 where the host would otherwise load no memory"


def find(memory: Memory) -> Iterator[Finding]:
    for note in memory.examined_documents:
        if _turns_memory_off(memory, note):
            yield Finding(
                "unreadable",
                Severity.ERROR,
                note.path,
                "is not UTF-8, so the host starts without its memory",
                "Save it as UTF-8",
                note.flaw.line if note.flaw else None,
                identity=note.name,
                fixable=True,
            )
        elif flaw := note.flaw:
            yield Finding(
                "unreadable",
                Severity.ERROR if flaw.severe else Severity.WARNING,
                note.path,
                flaw.cause,
                "Repair it, or find a readable version" if flaw.severe else "Save it as UTF-8.",
                flaw.line,
                identity=note.name,
                remedy=guardian("recover", as_argument(note.path)) if flaw.severe else None,
            )
    for path, file in sorted(memory.tree.files.items()):
        is_other_text = not is_markdown(path) and not is_binary(path) and memory.examines(path)
        if is_other_text and not file.is_link and not file.is_readable and path not in memory.tree.ignored():
            cause = f"was not searched for credentials: it {memory.note_of(path, file).why_unreadable}"
            yield Finding(
                "unreadable", Severity.WARNING, path, cause, "Have git ignore it, or make it readable."
            )


def _turns_memory_off(memory: Memory, note: Note) -> bool:
    entries = memory.layout.entries_of(note.path)
    if not entries or not entries.needs_utf8 or note.why_unreadable:
        return False
    return bool(note.flaw) or raw_text(note.file.data)[1] != "utf-8"


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for finding in findings:
        note, entries = draft.note(finding.path), draft.start.layout.entries_of(finding.path)
        separator = entries.separator if entries else ""
        # An editor that saves as Latin-1 turns the separator into a stray byte too.
        lines = [
            separator if line == separator.encode("latin-1") else line.decode(errors="backslashreplace")
            for line in utf8(note.text).split(b"\n")
        ]
        draft.give_up(line for line in lines_of(note.file) if line not in lines)
        draft.write(finding.path, "\n".join(lines).encode(), "saved as UTF-8")
