"""The records of reviewed sessions and of sessions archived unreviewed. Both are committed with memory."""

from collections.abc import Iterable

from memory_guardian.errors import UnreadableError
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import File
from memory_guardian.text.decoding import decode
from memory_guardian.text.splice import append

_HEADER = b"# Sessions that `guardian promote` has reviewed. Format 1: SHA-256 of the text, then the path.\n"
_UNREVIEWED_HEADER = (
    b"# Sessions that were archived before anyone reviewed them. Format 1: one path a line.\n"
)


def fingerprints(record: File | None) -> frozenset[str]:
    """The fingerprints that the record lists."""
    try:
        lines = decode(record.data)[0].split("\n") if record else []
    except UnreadableError:
        return frozenset()
    return frozenset(line[:64] for line in lines if line[64:65] == " " and not line.startswith("#"))


def with_sessions(record: File | None, sessions: Iterable[Note]) -> bytes:
    """The record with these sessions added."""
    known = fingerprints(record)
    lines = [
        f"{note.fingerprint} {' '.join(note.path.split())}"
        for note in sessions
        if note.fingerprint not in known
    ]
    return append(record.data if record else _HEADER, lines)


def unreviewed_paths(record: File | None) -> frozenset[str]:
    """The paths that the record of unreviewed sessions lists."""
    return frozenset(decode(record.data)[0].split("\n")) if record and record.is_readable else frozenset()


def with_unreviewed(record: File | None, paths: Iterable[str]) -> bytes:
    """Return the record of unreviewed sessions with these paths added."""
    known = unreviewed_paths(record)
    return append(
        record.data if record else _UNREVIEWED_HEADER, [path for path in paths if path not in known]
    )


#: The names of Guardian's records in memory. Each is a set of lines, so two versions always merge.
RECORDS = (".reviewed", ".unreviewed", ".adopted", ".forgotten")


def is_record(path: str) -> bool:
    return path.rpartition("/")[2] in RECORDS
