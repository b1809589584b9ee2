"""The names that file-sync tools give to the second version of a file that two machines changed."""

import re

#: Dropbox, Nextcloud, Obsidian Sync and Seafile put it in brackets. Syncthing and ownCloud add a time.
_SUFFIX = re.compile(
    r"(?i)(?: ?\([^()/]*(?:conflicted copy|sfconflict)[^()/]*\)|\.sync-conflict-\d{8}-\d{6}(?:-\w+)?"
    r"|_conflict-\d{8}-\d{6})(?=\.md$)"
)


def original_of(path: str) -> str:
    """Return the path of the note that this file is a conflicted copy of, or "" if it is no such copy."""
    original = _SUFFIX.sub("", path) if "conflict" in path.lower() else path
    return "" if original == path else original
