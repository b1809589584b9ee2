"""`guardian sessions`."""

import typer

from memory_guardian.api.sessions import sessions_at
from memory_guardian.cli.exits import FINDINGS, FINE
from memory_guardian.cli.options import Folder, Format, FormatOption, Verbose, place_of
from memory_guardian.render import as_json, terminal
from memory_guardian.render.findings import heading
from memory_guardian.render.status import session_lines


def sessions(
    context: typer.Context, folder: Folder = None, form: FormatOption = Format.TEXT, verbose: Verbose = False
) -> None:
    """Report on the session folder: counts, names and disk usage. It writes nothing."""

    workspace, inventory = sessions_at(place_of(context, folder))
    layout = workspace.layout
    if form is Format.JSON:
        as_json.show_json(
            inventory,
            layout=layout.name,
            status=inventory.status,
            date_folders=len(inventory.date_folders),
            date_folder_paths=inventory.date_folders,
            alerts=[alert.message for alert in inventory.alerts],
        )
    else:
        terminal.show(
            [
                heading(layout.name, workspace.root, layout.folder),
                *session_lines(inventory, verbose=verbose),
            ]
        )
    raise typer.Exit(FINDINGS if inventory.status == "critical" else FINE)
