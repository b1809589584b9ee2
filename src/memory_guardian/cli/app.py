"""The table of commands, and the options before them. A command's module is imported only when it runs."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from memory_guardian import __version__
from memory_guardian.cli.options import Start
from memory_guardian.errors import GuardianError

#: The commands, grouped as in --help. Command NAME is the function NAME in `cli/NAME.py` or, if it has
#: subcommands, that module's `app`.
_JOBS = {
    "Everyday commands": ("init", "check", "fix", "recover", "undo"),
    "Improve what the agent knows": ("promote", "audit", "forget"),
    "Look at memory": ("status", "log", "search", "sessions", "graph", "explain"),
    "Set up and maintain": ("hook", "watch", "sync", "mcp", "snapshot", "reindex", "uninstall"),
}
COMMANDS = tuple(name for names in _JOBS.values() for name in names)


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

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for job, names in _JOBS.items():
            summaries = (self.get_command(ctx, name).get_short_help_str(formatter.width) for name in names)
            with formatter.section(job):
                formatter.write_dl(list(zip((name.ljust(width) for name in names), summaries, strict=True)))


app = typer.Typer(
    cls=_Commands,
    help="Check, protect and restore the Markdown memory of AI agents.\n\n"
    "With no command, it shows the state of the memory here, and what to do next.",
    invoke_without_command=True,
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
        typer.Option(metavar="NAME", help="Use this layout instead of detecting one.", show_default=False),
    ] = "",
    today: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Use this as today's date.")] = None,
    _version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if folder and not folder.is_dir():
        raise GuardianError(f"{folder} is not a folder.", "Give -C the folder to run in.")
    context.obj = Start(folder, layout, today)
    if context.invoked_subcommand is None:
        from memory_guardian.cli.standing import standing

        standing(context)
