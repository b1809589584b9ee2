"""A credential stands in a file that git tracks or would add.

Once pushed, it stays in history even if the line is deleted. The rule knows common providers' tokens, private
keys, passwords in URLs and assignments to names such as `password` or `api_key`. Hashes, UUIDs, placeholders
and the names of environment variables pass. It also reads the host's instruction files and the .env, JSON,
YAML and text files in memory. In a git-ignored note it is a warning. The value is never printed. A
password that no word near it names as one is not found.

Fix: `guardian fix` moves the value from any note to the git-ignored credentials file, and leaves a pointer.
Rotate it if it was ever committed. For a false alarm, end the line with `<!-- guardian-ignore: secret -->`.
"""

import hashlib
from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.vault import move_out
from memory_guardian.memory.findings import Finding, Remedy, Severity, by_path
from memory_guardian.memory.memory import Memory
from memory_guardian.text.decoding import utf8
from memory_guardian.text.paths import is_markdown

FIX = "move the value to the git-ignored credentials file, and leave a pointer"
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
        line, counted, fixable = 1, 0, is_markdown(path) and not note.why_unreadable
        for secret in note.secrets:
            line += note.text.count("\n", counted, secret.start)
            counted = secret.start
            yield Finding(
                "secret",
                Severity.WARNING if is_ignored else Severity.ERROR,
                path,
                secret.kind + (" in a git-ignored note" if is_ignored else ""),
                "Rotate it if it was ever committed, and move it out"
                if fixable
                else "Have git ignore this file, and rotate the value if it was ever committed.",
                line,
                line + secret.value.count("\n"),
                identity=hashlib.sha256(utf8(secret.value)).hexdigest(),
                fixable=fixable,
            )


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for path, own in by_path(findings).items():
        note, lines = draft.note(path), {finding.line for finding in own}
        move_out(draft, path, [s for s in note.secrets if note.text.count("\n", 0, s.start) + 1 in lines])
    draft.remarks.append("Rotate each credential that was ever committed: git's history still holds it.")
