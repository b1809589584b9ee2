"""A credential stands in a file that git tracks or would add.

Once pushed, it stays in history even if the line is deleted. The rule knows common providers' tokens, private
keys, passwords in URLs and assignments to names such as `password` or `api_key`. Hashes, UUIDs, placeholders
and the names of environment variables pass. It also reads the host's instruction files and the .env, JSON,
YAML and text files in memory. In a git-ignored note it is a warning. The value is never printed. A
password that no word near it names as one is not found.

Fix: put the value in a git-ignored file, leave a pointer to it, and rotate it if it was ever committed.
`guardian promote SESSION` does the first two for a session. For a false alarm, end the line with
`<!-- guardian-ignore: secret -->`.
"""

import hashlib
from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Remedy, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text.decoding import utf8
from memory_guardian.text.paths import is_markdown

_DATA_FILES = (".env", ".json", ".yaml", ".yml", ".toml", ".txt", ".pem", ".key")
_LARGEST_DATA_FILE = 1024 * 1024


def find(memory: Memory) -> Iterator[Finding]:
    for path, file in sorted(memory.tree.files.items()):
        if not memory.examines(path) or file.is_link:
            continue
        if not is_markdown(path) and not (path.endswith(_DATA_FILES) and file.size <= _LARGEST_DATA_FILE):
            continue
        note = memory.note_of(path, file)
        is_store = path == memory.layout.credentials_file
        is_ignored = bool(note.secrets or is_store) and path in memory.tree.ignored()
        if not is_markdown(path) and (is_ignored or (is_store and not file.blob)):
            continue  # an ignored data file is where a credential belongs
        if is_store:
            yield Finding(
                "secret",
                Severity.ERROR,
                path,
                "the credentials file is in git",
                "Take it out",
                remedy=Remedy(("rm", "--cached", "--", path), "git"),
            )
            continue
        line, counted = 1, 0
        for secret in note.secrets:
            line += note.text.count("\n", counted, secret.start)
            counted = secret.start
            yield Finding(
                "secret",
                Severity.WARNING if is_ignored else Severity.ERROR,
                path,
                secret.kind + (" in a git-ignored note" if is_ignored else ""),
                "Move the value to a git-ignored file, and rotate it if it was ever committed.",
                line,
                line + secret.value.count("\n"),
                identity=hashlib.sha256(utf8(secret.value)).hexdigest(),
            )
