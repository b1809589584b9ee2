"""`guardian hook`."""

from typing import Annotated

import typer

from memory_guardian.api import hooks
from memory_guardian.api.guards import guards_at
from memory_guardian.cli.agent_gate import run_agent_hook
from memory_guardian.cli.commit import run_git_hook
from memory_guardian.cli.options import Format, FormatOption, Notify, Verbose, place_of
from memory_guardian.guard.install import HookOptions
from memory_guardian.render import as_json, terminal
from memory_guardian.render.guards import guard_lines
from memory_guardian.workspace.discovery import discover
from memory_guardian.workspace.workspace import Workspace

app = typer.Typer(
    name="hook",
    add_completion=False,
    help="Install the git hooks that stop damage at the commit.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def install(
    context: typer.Context,
    mend: Annotated[
        bool,
        typer.Option(
            "--mend", help="For unattended commits: repair damage where possible, and let them through."
        ),
    ] = False,
    notify: Notify = "",
) -> None:
    """Install the commit hooks and the merge driver. Your own hooks are kept, and run first."""
    install_for(discover(place_of(context)), HookOptions(mend, notify))


def install_for(workspace: Workspace, options: HookOptions) -> None:
    """Install the hooks, or print the lines to add where another tool owns them."""
    status, lines = hooks.install_hooks(workspace, options)
    if lines:
        terminal.show(
            [
                f"{status.manager} owns this repository's hooks, so only the merge driver was installed.",
                "Add these lines:",
                "",
                *lines,
            ]
        )
        return
    terminal.show([f"Installed {', '.join(status.hooks)} in {status.folder}, and a merge driver for notes."])
    if (status.mend, status.notify) != (options.mend, options.notify):
        terminal.show(["They keep their earlier options. To drop those, first run: guardian hook uninstall"])
    terminal.show(f"Your own {name} is kept, and runs first." for name in status.chained)
    terminal.show(hooks.beyond_the_hooks(workspace))


@app.command()
def uninstall(context: typer.Context) -> None:
    """Remove the commit hooks and the merge driver, and put back the hooks that were there before."""
    removed = hooks.uninstall_hooks(place_of(context))
    terminal.show(["Removed Guardian's hooks." if removed else "Guardian's hooks are not installed."])


@app.command()
def status(context: typer.Context, form: FormatOption = Format.TEXT, verbose: Verbose = False) -> None:
    """Show each guard, and when it last ran."""
    found = guards_at(place_of(context))
    if form is Format.JSON:
        as_json.show_json(found.hooks or {"installed": False}, guards=found.guards, refusals=found.refusals)
    else:
        terminal.show(guard_lines(found))


@app.command()
def agent(
    host: Annotated[str, typer.Argument(help="The sender, if it is codex, gemini or hermes.")] = "",
) -> None:
    """Handle one event of an agent's host from stdin. `init --agent` sets it up."""

    run_agent_hook(host)


@app.command(hidden=True)
def run(
    hook: str, roots: Annotated[str, typer.Argument()] = ".", message: Annotated[str, typer.Argument()] = ""
) -> None:
    """Run a git hook. The installed hook scripts call this."""

    raise typer.Exit(run_git_hook(hook, roots, message))
