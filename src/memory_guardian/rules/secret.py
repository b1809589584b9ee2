"""A credential is in a file that git tracks or would add.

Once pushed, it stays in history even if the line is deleted. The rule knows about a hundred providers' tokens
by their shape, private keys, and passwords in URLs. It knows other values by what precedes them: a label
in any language that `promote` knows, a login, a command's option, or a table's header. A value recognised in
one note, or stored in the credentials file, is also found in every other note. Hashes, UUIDs, placeholders
and the names of environment variables are not reported. Nor is a password that is not labelled as one
anywhere.

It reads the host's instruction files, every text file in memory, and the files' names. In a git-ignored note
it is a warning. A password made only of common words and a few digits, such as `admin123`, has only the level
`note`: it is usually an example or a default, and anyone could guess it. The value is never printed.

Fix: `guardian fix` moves the value from any note or transcript to the git-ignored credentials file, and
leaves a pointer. Rotate it if it was ever committed. For a false alarm, end the line with `<!--
guardian-ignore: secret -->`.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.vault import move_out
from memory_guardian.memory.findings import Finding, Remedy, Severity, by_path
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text.decoding import utf8
from memory_guardian.text.paths import is_binary, is_markdown
from memory_guardian.text.secrets import without_tokens

FIX = "move the value to the git-ignored credentials file, and leave a pointer"
#: File types in which a value can safely be replaced by a pointer. Any other file may be a program's
#: settings, which need the value.
_RECORDS = (".md", ".markdown", ".mdx", ".txt", ".log", ".jsonl", ".csv", ".bak", ".old", ".orig")
_STOCK_WORDS = re.compile(r"password|pass|secret|secure|admin|root|user|test|demo|sample|default|super|my")


def find(memory: Memory) -> Iterator[Finding]:
    examined = {path: file for path, file in sorted(memory.tree.files.items()) if memory.examines(path)}
    for path in examined if without_tokens(names := "\n".join(examined)) != names else ():
        if without_tokens(path) != path and path not in memory.tree.ignored():
            yield Finding(
                "secret",
                Severity.ERROR,
                path,
                "a token in the file's name",
                "Rename it, and rotate the token.",
            )
    for path, file in examined.items():
        if path == memory.layout.credentials_file:
            if file.blob:
                remedy = Remedy(("rm", "--cached", "--", path), "git")
                yield Finding(
                    "secret",
                    Severity.ERROR,
                    path,
                    "the credentials file is in git",
                    "Untrack it",
                    remedy=remedy,
                )
        # An ignored data file is where a credential belongs.
        elif not file.is_link and (
            is_markdown(path) or not (is_binary(path) or path in memory.tree.ignored())
        ):
            yield from _in_note(memory.note_of(path, file), memory)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    for path, own in by_path(findings).items():
        note, lines = draft.note(path), {finding.line for finding in own}
        move_out(draft, path, [secret for line, secret in note.with_lines(note.secrets) if line in lines])
    draft.remarks.append("Rotate each credential that was ever committed: git's history still holds it.")


def _in_note(note: Note, memory: Memory) -> Iterator[Finding]:
    secrets = (
        note.secrets if memory.focus is None or _repeats_a_known_value(note, memory) else note.own_secrets
    )
    is_ignored = bool(secrets) and note.path in memory.tree.ignored()
    fixable = note.path.lower().endswith(_RECORDS) and not note.why_unreadable
    for line, secret in note.with_lines(secrets):
        severity = Severity.WARNING if is_ignored else Severity.ERROR
        yield Finding(
            "secret",
            Severity.NOTE if _is_stock_password(secret.value) else severity,
            note.path,
            secret.kind + (" in a git-ignored note" if is_ignored else ""),
            "Rotate it if it was ever committed, and move it out"
            if fixable
            else "Rotate it if it was ever committed. Add the file to .gitignore, then untrack it",
            line,
            line + secret.value.count("\n"),
            identity=hashlib.sha256(utf8(secret.value)).hexdigest(),
            fixable=fixable,
            remedy=None
            if fixable
            else Remedy(("rm", "--cached", "--ignore-unmatch", "--", note.path), "git"),
        )


def _is_stock_password(value: str) -> bool:
    """Return whether the value is only common password words, with up to four digits and a final symbol."""
    rest, words = _STOCK_WORDS.subn("", value.lower())
    return words > 0 and bool(re.fullmatch(r"[-_@]*\d{0,4}\W?", rest))


def _repeats_a_known_value(note: Note, memory: Memory) -> bool:
    """Return whether the note's new lines contain a credential that is known from another file.

    Only the new lines are checked, so that a hook need not search all of memory.
    """
    old = memory.baselines[0].memory.documents.get(note.path) if memory.baselines else None
    return bool(memory.known_secrets.among("\n".join(set(note.lines).difference(old.lines if old else ()))))
