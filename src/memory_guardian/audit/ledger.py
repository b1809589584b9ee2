"""The ledger of audit verdicts and the user's answers to them. It is kept in the state folder."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.verdicts import Untrue, VerdictKind
from memory_guardian.workspace.atomic import write_whole
from memory_guardian.workspace.workspace import Workspace

_FORMAT = 1
_MOST_BRIEFS = 6


@dataclass(frozen=True)
class Entry:
    """One numbered item of a brief."""

    #: The path of its note, or "git".
    source: str
    #: As the brief shows it.
    text: str
    day: str = ""
    #: For a statement under audit: its digest, and its note's fingerprint.
    digest: str = ""
    fingerprint: str = ""


@dataclass
class Ledger:
    #: The digests of the statements that the audit in progress has judged.
    judged: list[str] = field(default_factory=list)
    #: The digests of the statements whose verdict the user has dismissed.
    dismissed: list[str] = field(default_factory=list)
    verdicts: list[Untrue] = field(default_factory=list)
    #: The entries of each brief that was handed to an agent, by its token.
    briefs: dict[str, list[Entry]] = field(default_factory=dict)
    #: The day on which each marked statement was first seen, by its digest.
    marked: dict[str, str] = field(default_factory=dict)


def load(workspace: Workspace) -> Ledger:
    """Return the saved ledger, or an empty one if the file is missing or damaged."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        saved = json.loads(_file(workspace).read_bytes())
        return Ledger(
            saved["judged"],
            saved["dismissed"],
            [Untrue(**one | {"kind": VerdictKind(one["kind"])}) for one in saved["verdicts"]],
            {token: [Entry(**entry) for entry in entries] for token, entries in saved["briefs"].items()},
            saved["marked"],
        )
    return Ledger()


def open_verdicts(workspace: Workspace, memory: Memory) -> list[tuple[Note, Untrue]]:
    """Return the saved verdicts whose notes still exist, each with its note."""
    verdicts = load(workspace).verdicts
    notes = with_project_instructions(workspace, memory).documents if verdicts else {}
    return [(notes[untrue.path], untrue) for untrue in verdicts if untrue.path in notes]


def with_project_instructions(workspace: Workspace, memory: Memory) -> Memory:
    """Return memory with the instruction files that its host loads from the project beside it."""
    files = workspace.project_instructions()
    return memory.with_files(files.items()) if files else memory


def save(workspace: Workspace, ledger: Ledger) -> None:
    recent = replace(ledger, briefs=dict(list(ledger.briefs.items())[-_MOST_BRIEFS:]))
    write_whole(_file(workspace), json.dumps({"format": _FORMAT, **asdict(recent)}).encode())


def _file(workspace: Workspace) -> Path:
    return workspace.state_folder / "audit.json"
