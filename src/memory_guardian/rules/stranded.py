"""Memory was left behind when its project moved, or a note points to a credential whose value is missing.

Claude Code keeps a project's memory under that project's path, so after a move or a rename the agent starts
with nothing. Guardian is certain that such a memory belongs to this project if it is the only likely match. A
likely match has the project's name, or has the same parent folder and more evidence: the project's folder was
renamed since, or the notes mention its files.

Git ignores the credentials file, so a clone lacks it, and `git clean` or removing a worktree deletes it.

Fix: in the project, `guardian fix` copies the old memory in if the match is certain. Otherwise use `guardian
fix --from FOLDER`. Notes of the same name are merged, and the old folder stays. `guardian recover --lost`
brings a value back from any snapshot in the repository. Otherwise copy the credentials file from the machine
that saved it.
"""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_guardian import shell
from memory_guardian.analysis.pointers import without_values
from memory_guardian.edits.adopt import adopt, line_digest
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import lines_of
from memory_guardian.memory.findings import Finding, Severity, guardian
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.strays import ADOPTED
from memory_guardian.text import wording
from memory_guardian.text.paths import is_markdown

FIX = "copy in the memory that the project had under its old path"


#: In the `.adopted` file, this prefix starts a list of digests of the copied lines. Its other lines are
#: folders.
_COPIED = "# copied: "


def find(memory: Memory) -> Iterator[Finding]:
    for stray in memory.strays():
        said = (
            f"{stray.folder} {'is' if stray.is_certain else 'may be'} this project's memory from "
            "before it moved"
        )
        hint, remedy = "If so, copy it in", guardian("fix", "--from", stray.folder)
        finding = Finding(
            "stranded", Severity.WARNING, memory.layout.main, said, hint, identity=stray.folder, remedy=remedy
        )
        if stray.is_this_one:
            command = shell.join("guardian", *remedy.arguments)
            finding = replace(
                finding,
                message="its project's folder is gone",
                hint=f"If it has moved, run this there: {command}",
                remedy=None,
            )
        elif stray.is_certain:
            finding = replace(finding, hint="Copy it in", remedy=None, fixable=True)
        if stray.is_named or stray.folder not in lines_of(memory.tree.files.get(_record(memory))):
            yield finding
    yield from _pointers(memory)


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    record = _record(draft.start)
    for stray in draft.memory.strays():
        if any(finding.identity == stray.folder for finding in findings):
            known, files = lines_of(draft.file(record)), stray.files()
            copied = {digest for line in known if line.startswith(_COPIED) for digest in line.split()[2:]}
            adopt(draft, files, copied)
            notes = (Note(name, file) for name, file in files.items() if is_markdown(name))
            new = {line_digest(note.path, line) for note in notes for line in note.lines} - copied
            lines = [*({stray.folder} - {*known}), *([_COPIED + " ".join(sorted(new))] if new else [])]
            if lines:
                draft.append(record, lines, "so that it is not copied twice")


def _record(memory: Memory) -> str:
    return posixpath.join(memory.layout.permanent, ADOPTED)


def _pointers(memory: Memory) -> Iterator[Finding]:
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
