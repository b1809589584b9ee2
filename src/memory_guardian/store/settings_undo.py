"""Make uninstalling restore a host's settings file byte for byte.

Adding and then removing Guardian's entries usually changes nothing, and then there is no record. Otherwise
the difference is an empty table or some spacing. Only that difference is recorded, since settings may hold
credentials.
"""

import hashlib
import json
import re
from difflib import SequenceMatcher
from pathlib import Path

from memory_guardian.workspace import atomic, folders


def record(path: Path, original: bytes | None, stripped: bytes | None) -> None:
    """Save the edits that turn `stripped`, the file after removing Guardian's entries, into `original`."""
    if original is None or original == stripped:
        return
    old, new = _tokens(stripped), _tokens(original)
    edits = [
        (start, end, new[new_start:new_end])
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
    atomic.write_whole(_record_of(path), json.dumps([_digest(stripped), edits]).encode())


def restored(path: Path, stripped: bytes | None) -> bytes | None:
    """Return the original file if nobody else has changed it since, and otherwise `stripped`."""
    try:
        digest, edits = json.loads(_record_of(path).read_bytes())
        tokens = _tokens(stripped)
        for start, end, replacement in reversed(edits):
            tokens[start:end] = replacement
        return "".join(tokens).encode("latin-1") if digest == _digest(stripped) else stripped
    except (OSError, ValueError, TypeError):
        return stripped


def discard(path: Path) -> None:
    """Delete the record for this settings file, if there is one."""
    _record_of(path).unlink(missing_ok=True)


def _record_of(path: Path) -> Path:
    return folders.state_folder(path, "").with_suffix(".settings.json")


def _tokens(data: bytes | None) -> list[str]:
    return re.findall(r"\w+|\W", (data or b"").decode("latin-1"))


def _digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()
