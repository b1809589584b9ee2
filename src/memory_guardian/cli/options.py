"""The options that commands share, and how they find their workspace."""

import os
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_guardian.model.errors import GuardianError, NoMemoryError

if TYPE_CHECKING:
    from memory_guardian.storage.workspace import Workspace


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


Folder = Annotated[
    Path | None,
    typer.Argument(metavar="[DIR]", help="The workspace, or any folder of notes.", show_default=False),
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show everything, not only the first few.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Stop after the preview.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before writing.")]
Commit = Annotated[
    bool, typer.Option("--commit", help="Commit the memory paths that were touched, and no others.")
]


@dataclass(frozen=True)
class Settings:
    """The options that come before the command."""

    today: date
    folder_was_named: bool


def workspace_of(context: typer.Context, folder: Path | None = None, rev: str | None = None) -> "Workspace":
    from memory_guardian.storage.discovery import discover

    settings: Settings = context.obj
    try:
        return discover(folder or Path(), settings.today, named=folder is not None, rev=rev)
    except NoMemoryError:
        if folder is None and settings.folder_was_named:
            return discover(Path(), settings.today, named=True, rev=rev)
        raise


def memory_path(workspace: "Workspace", text: str) -> str:
    """A path that the user typed, from the current folder or from the workspace root. It need not exist."""
    layout, root = workspace.layout, workspace.root
    readings = []
    for base in (Path.cwd(), root, root / layout.sessions):
        typed = Path(os.path.abspath(base / text))
        for full in (typed, typed.parent.resolve() / typed.name):
            if full.is_relative_to(root):
                readings.append("" if full == root else full.relative_to(root).as_posix())
    inside = [path for path in readings if not path or layout.holds(path) or layout.enters(path)]
    found = next((path for path in inside if os.path.lexists(root / path)), None)
    if found is None and "/" in text:  # a path with folders in it is not a bare session name
        inside = [path for path in inside if not path.startswith(f"{layout.sessions}/{text}")]
    if found is None and not inside:
        raise GuardianError(
            f"{text} is not part of this memory.", f"Its notes are in {root / layout.folder}."
        )
    return inside[0] if found is None else found


def at_most_one(**flags: object) -> None:
    given = [f"--{name}" for name, value in flags.items() if value not in (None, False)]
    if len(given) > 1:
        raise GuardianError(f"{' and '.join(given)} cannot be used together.", "Choose one.")
