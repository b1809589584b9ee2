"""The options that commands share, and how they find their workspace."""

import sys
from contextlib import nullcontext
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from memory_guardian import MOST_PIPED_BYTES
from memory_guardian.asking.reviewer import Reviewer
from memory_guardian.errors import GuardianError
from memory_guardian.render import terminal
from memory_guardian.rules import RULES
from memory_guardian.text import wording
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def complete_rule(incomplete: str) -> list[str]:
    """Return the rule ids that the shell may complete to."""
    return [rule for rule in RULES if rule.startswith(incomplete)]


Select = Annotated[
    list[str] | None, typer.Option(metavar="RULE", help="Only these rules.", autocompletion=complete_rule)
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(metavar="RULE", help="Leave these rules out.", autocompletion=complete_rule),
]
Folder = Annotated[
    Path | None,
    typer.Argument(metavar="[DIR]", help="The workspace, or any folder of notes.", show_default=False),
]
Paths = Annotated[
    list[str] | None,
    typer.Argument(metavar="[PATH]...", help="Only these notes or folders.", show_default=False),
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show everything, not only the first few.")]
Everywhere = Annotated[
    bool, typer.Option("--all", help="Cover every memory that a host keeps for this user.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Stop after the preview.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before writing.")]
Commit = Annotated[
    bool, typer.Option("--commit", help="Commit the memory paths that were touched, and no others.")
]
Mend = Annotated[
    bool, typer.Option("--mend", help="Repair overwritten logs and over-cap files without asking.")
]
Notify = Annotated[
    str,
    typer.Option(
        "--notify", metavar="COMMAND", help="Pipe each message to this command.", show_default=False
    ),
]


@dataclass(frozen=True)
class Start:
    """The options that come before the command."""

    folder: Path | None
    layout: str
    today: str | None


def place_of(context: typer.Context, named: Path | None = None, *, everywhere: bool = False) -> Place:
    """Return where the command should run: the folder `named` after it, else -C, else the current folder."""
    start: Start = context.obj
    if everywhere and named:
        raise GuardianError("--all and a folder cannot be used together.", "Choose one.")
    folder = (start.folder or Path()) / (named or "")
    return Place(
        folder,
        current_date(start.today),
        Path.cwd(),
        named is not None,
        start.folder is not None,
        start.layout,
        is_everywhere=everywhere,
    )


def at_most_one(**flags: object) -> None:
    """Refuse flags that exclude each other."""
    given = [f"--{name}" for name, value in flags.items() if value not in (None, False)]
    if len(given) > 1:
        raise GuardianError(f"{' and '.join(given)} cannot be used together.", "Choose one.")


def read_answer(folder: Path, name: str) -> bytes:
    """Return the bytes of the file given to --apply, where - is stdin."""
    with nullcontext(sys.stdin.buffer) if name == "-" else (folder / name).open("rb") as file:
        data = file.read(MOST_PIPED_BYTES + 1)
    if len(data) > MOST_PIPED_BYTES:
        raise GuardianError(
            f"The answer is larger than {wording.size(MOST_PIPED_BYTES)}.", "Send less at a time."
        )
    return data


class BriefFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    BRIEF = "brief"


ReviewerCommand = Annotated[
    str | None,
    typer.Option(
        "--reviewer",
        metavar="COMMAND",
        help="Send your notes to this model: claude, codex, gemini, ollama:MODEL, or any command.",
    ),
]
Timeout = Annotated[
    float, typer.Option(min=0.1, max=86_400, metavar="SECONDS", help="The reviewer's time limit per batch.")
]


_QUESTIONS = {"keep": "which facts to keep", "wrong": "what is no longer true"}


def reviewer_of(command: str, place: Place, seconds: float, *, dry_run: bool) -> Reviewer:
    """Return a reviewer that runs `command` and reports its progress on stderr."""

    def on_brief(key: str, progress: str) -> None:
        terminal.show([f"Asking the reviewer {_QUESTIONS[key]}: {progress}"], err=True)

    return Reviewer(command, place.caller, seconds, on_brief, saves_answers=not dry_run)
