"""The table of commands, and the options before them. Each command imports what it needs when it runs."""

import os
from pathlib import Path
from typing import Annotated

import typer

from memory_guardian import __version__
from memory_guardian.cli import (
    check,
    explain,
    graph,
    hook,
    init,
    promote,
    recover,
    reindex,
    search,
    sessions,
    snapshot,
    status,
    undo,
)
from memory_guardian.cli.options import Settings
from memory_guardian.model.errors import GuardianError
from memory_guardian.storage.clock import current_date

app = typer.Typer(
    help="Check, protect and restore the Markdown memory of AI agents.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"guardian {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="Run as if started in this folder.")
    ] = None,
    today: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Take this for today's date.")
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if folder and not folder.is_dir():
        raise GuardianError(f"{folder} is not a folder.", "Give -C the folder to run in.")
    if folder:
        os.chdir(folder)
    context.obj = Settings(current_date(today), folder is not None)


for command in (
    *(check.check, explain.explain, status.status, sessions.sessions),
    *(promote.promote, recover.recover, reindex.reindex, undo.undo),
    *(search.search, graph.graph, init.init),
):
    app.command()(command)
app.add_typer(snapshot.app, name="snapshot")
app.add_typer(hook.app, name="hook")
