"""`guardian uninstall`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from memory_guardian.api import uninstall as uninstalling
from memory_guardian.api.uninstall import Uninstall
from memory_guardian.cli import prompts
from memory_guardian.cli.options import DryRun, Yes, place_of
from memory_guardian.render import terminal
from memory_guardian.text import wording


def uninstall(
    context: typer.Context,
    everywhere: Annotated[
        bool, typer.Option("--all", help="Cover every project, and your own settings in each host.")
    ] = False,
    purge: Annotated[
        bool, typer.Option("--purge", help="Also delete snapshots, search indexes and records, permanently.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Remove Guardian's hooks, merge driver, skills and schedules. Your notes stay as they are."""
    removal = uninstalling.propose_uninstall(place_of(context, everywhere=everywhere), purge=purge)
    terminal.show(_preview(removal))
    if removal.is_empty:
        terminal.show(["There is nothing to remove."])
    elif dry_run:
        terminal.show(["Dry run: nothing was written."])
    else:
        if not yes:
            prompts.require_consent("Go ahead?")
        uninstalling.uninstall(removal)
        terminal.show(["Done."])
    if removal.stores and not purge:
        terminal.show(
            [f"The snapshots stay, unless you add --purge: {wording.listed(map(str, removal.stores))}"]
        )
    terminal.show(removal.steps)


def _preview(removal: Uninstall) -> Iterator[str]:
    yield from (f"Remove the git hooks and the merge driver from {repo.git.folder}" for repo in removal.repos)
    for change in removal.agents.changes:
        yield f"Delete {change.path}" if change.after is None else f"Remove {change.says} from {change.path}"
    yield from (f"Stop and delete {path}" for path in removal.schedules)
    if removal.purges and removal.stores:
        yield from (f"Delete {folder}" for folder in removal.stores)
        yield "Text and credentials that only the snapshots hold will be lost permanently."
