"""`guardian hook`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_guardian.cli.options import Format, FormatOption, Verbose, workspace_of
from memory_guardian.model.errors import GuardianError

if TYPE_CHECKING:
    from memory_guardian.storage.repo import Repo
    from memory_guardian.storage.workspace import Workspace

app = typer.Typer(
    help="Install the git hooks that stop damage at the commit.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def install(context: typer.Context) -> None:
    """Install the hooks. Any that are there are kept, and run first."""
    install_hooks(workspace_of(context))


def install_hooks(workspace: "Workspace") -> None:
    from memory_guardian.render import terminal
    from memory_guardian.setup import git_hooks
    from memory_guardian.storage.discovery import workspace_at

    if workspace.layout.name == "claude-code" and workspace.repo is None:
        raise GuardianError(
            f"{workspace.root} is in no git repository, so no commit hook can guard it.",
            "To guard it as the agent writes: guardian init --agent claude-code",
        )
    repo = workspace.require_repo("A commit hook")
    root = repo.prefix.rstrip("/") or "."
    if workspace_at(workspace.root, workspace.today) is None:  # it would not be recognised by itself
        root = f"{workspace.layout.name}:{root}"
    if manager := git_hooks.hook_status(repo).manager:
        opening = f"{manager} owns this repository's hooks, so nothing was installed. Add these lines:"
        return terminal.show([opening, "", *git_hooks.manager_lines(manager, root)])
    git_hooks.install(repo, root)
    status = git_hooks.hook_status(repo)
    kept = [f"Your own {', '.join(status.chained)} is kept, and runs first."] if status.chained else []
    return terminal.show([f"Installed {', '.join(status.hooks)} in {status.folder}.", *kept])


@app.command()
def uninstall() -> None:
    """Remove the hooks, and put back any that were there before."""
    from memory_guardian.render import terminal
    from memory_guardian.setup import git_hooks

    terminal.show(
        [
            "Removed Guardian's hooks."
            if git_hooks.uninstall(_repo())
            else "Guardian's hooks are not installed."
        ]
    )


@app.command()
def status(form: FormatOption = Format.TEXT, verbose: Verbose = False) -> None:
    """Say whether the hooks are installed."""
    from memory_guardian.render import as_json, terminal
    from memory_guardian.setup import git_hooks

    found = git_hooks.hook_status(repo := _repo())
    if form is Format.JSON:
        return as_json.show_json(found)
    if found.installed:
        lines = [f"Guardian's hooks are installed in {found.folder}, for {', '.join(found.workspaces)}"]
    else:
        state = f"only partly installed ({', '.join(found.hooks)})" if found.hooks else "not installed"
        lines = [f"Guardian's hooks are {state}. Run: guardian hook install"]
    if gone := [
        root for root in found.workspaces if not (repo.git.folder / root.rpartition(":")[2]).exists()
    ]:
        lines.append(f"There is no {', '.join(gone)} here. If it moved, run `guardian hook install` there.")
    lines += [f"{found.manager} owns this repository's hooks."] if found.manager else []
    return terminal.show([*lines, *(f"Your own {name} runs first." for name in found.chained)])


@app.command()
def agent() -> None:
    """Handle one Claude Code hook event from stdin. `init --agent claude-code` sets it up."""
    from memory_guardian.cli.agent_gate import run_agent_hook

    run_agent_hook()


@app.command(hidden=True)
def run(
    hook: str, roots: Annotated[str, typer.Argument()] = ".", message: Annotated[str, typer.Argument()] = ""
) -> None:
    """What the installed hooks call."""
    from memory_guardian.cli.commit import run_git_hook

    raise typer.Exit(run_git_hook(hook, roots, message))


def _repo() -> "Repo":
    from memory_guardian.storage.repo import open_repo

    if repo := open_repo(Path.cwd()):
        return repo
    raise GuardianError(
        f"{Path.cwd()} is not in a git repository.", "Run this in the repository that holds memory."
    )
