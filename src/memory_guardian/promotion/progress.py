"""Save the choices of an unfinished review. The file is in the state folder, and is safe to delete."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from memory_guardian.promotion.board import Choice, Choices
from memory_guardian.workspace.atomic import write_whole
from memory_guardian.workspace.workspace import Workspace

_FORMAT = 1
_MOST_BATCHES = 20


@dataclass(frozen=True)
class Progress:
    choices: Choices = field(default_factory=dict)
    #: The batches given to an agent, by token. Each block is (session path, session digest, line).
    batches: dict[str, list[tuple[str, str, int]]] = field(default_factory=dict)


def load(workspace: Workspace) -> Progress:
    """Return the saved progress, or empty progress if the file is missing or damaged."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        saved = json.loads(_file(workspace).read_bytes())
        choices = {
            session: {int(line): Choice(**choice) for line, choice in own.items()}
            for session, own in saved["choices"].items()
        }
        return Progress(
            choices, {token: [tuple(b) for b in blocks] for token, blocks in saved["batches"].items()}
        )
    return Progress()


def save(workspace: Workspace, progress: Progress, finished: Collection[str] = ()) -> None:
    """Store the progress, without the choices of the sessions whose digests are `finished`."""
    choices = {
        session: {line: asdict(choice) for line, choice in own.items()}
        for session, own in progress.choices.items()
        if session not in finished
    }
    batches = dict(list(progress.batches.items())[-_MOST_BATCHES:])
    if choices or batches or _file(workspace).exists():
        write_whole(
            _file(workspace), json.dumps({"format": _FORMAT, "choices": choices, "batches": batches}).encode()
        )


def drop_edits(workspace: Workspace, is_unwanted: Callable[[str], bool]) -> None:
    """Drop the choices whose edited text is unwanted, and the batches that were handed out."""
    choices = {
        session: {line: choice for line, choice in own.items() if not is_unwanted(choice.text)}
        for session, own in load(workspace).choices.items()
    }
    save(workspace, Progress(choices))


def _file(workspace: Workspace) -> Path:
    return workspace.state_folder / "review.json"
