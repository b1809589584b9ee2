"""The table of commands, and the options before them. A command's module is imported only when it runs."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from memory_guardian import __version__
from memory_guardian.cli.options import Start
from memory_guardian.errors import GuardianError

#: Each has a module of its name here, which holds a function of its name or, for subcommands, an `app`.
COMMANDS = (
    *("check", "fix", "explain", "status", "sessions", "promote", "recover", "reindex", "undo"),
    *("log", "search", "graph", "init", "snapshot", "hook", "watch", "mcp"),
)


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            self.commands = dict.fromkeys(COMMANDS, self)  # for Typer's "Did you mean"
            return None
        module = import_module(f"{__package__}.{cmd_name}")
        own = getattr(module, "app", None)
        if own is None:
            own = typer.Typer(add_completion=False, rich_markup_mode=None)
            own.command()(getattr(module, cmd_name))
        return typer.main.get_command(own)


app = typer.Typer(
    cls=_Commands,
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
    layout: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="Read the folder with this layout, whatever is detected.", show_default=False
        ),
    ] = "",
    today: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Take this for today's date.")
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if folder and not folder.is_dir():
        raise GuardianError(f"{folder} is not a folder.", "Give -C the folder to run in.")
    context.obj = Start(folder, layout, today)
