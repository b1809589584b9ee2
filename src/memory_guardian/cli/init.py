"""`guardian init`."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from memory_guardian.cli.options import DryRun, Folder, Yes, at_most_one


class Agent(StrEnum):
    CLAUDE_CODE = "claude-code"
    OPENCLAW = "openclaw"


def init(
    context: typer.Context,
    folder: Folder = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Make a sample repository in DIR to try Guardian on.")
    ] = False,
    agent: Annotated[Agent | None, typer.Option(help="Teach this agent to use Guardian.")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Set up memory's three layers, an index and a config. It overwrites nothing."""
    from memory_guardian.cli import hook, prompts
    from memory_guardian.render import findings, terminal
    from memory_guardian.setup import agents, git_hooks, scaffold
    from memory_guardian.setup.demo import make_demo

    at_most_one(demo=demo, agent=agent)
    at_most_one(demo=demo, **{"dry-run": dry_run})
    if demo:
        folder = folder or Path("guardian-demo")
        make_demo(folder, context.obj.today)
        commands = (
            f"cd {shlex.quote(str(folder))}",
            *(f"guardian {name}" for name in ("check", "recover", "promote", "status")),
        )
        return terminal.show(
            [f"Made a demo workspace in {folder}. Try:", *(f"  {command}" for command in commands)]
        )
    if agent is Agent.CLAUDE_CODE:
        return _set_up_claude_code(folder or Path(), dry_run, yes)
    workspace = scaffold.workspace_to_set_up(
        folder or Path(), context.obj.today, agent or "guardian", named=folder is not None
    )
    missing = list(scaffold.missing_files(workspace, for_agent=agent is not None))
    if agent and not (workspace.root / agents.SKILL).exists():
        missing.append((agents.SKILL, agents.skill_text()))
    made = [path for path, _ in missing] if dry_run else scaffold.create(workspace.root, missing)
    lines = [f"  {'would create' if dry_run else 'created'} {path.removesuffix('.gitkeep')}" for path in made]
    terminal.show(
        [
            findings.heading(workspace.layout.name, workspace.root, workspace.layout.folder),
            *(lines or ["Nothing is missing."]),
        ]
    )
    repo = None if dry_run else workspace.usable_repo
    if repo and not git_hooks.hook_status(repo).installed:
        if (
            not yes
            and prompts.is_interactive()
            and prompts.confirm("Install the git hook that stops memory loss?")
        ):
            return hook.install_hooks(workspace)
        terminal.show(["To stop damage at the commit: guardian hook install"])
    return None


def _set_up_claude_code(folder: Path, dry_run: bool, yes: bool) -> None:
    """Claude Code makes its own memory folder, so only the skill and the hooks are added."""
    import json

    from memory_guardian.cli import prompts
    from memory_guardian.render import terminal
    from memory_guardian.setup import agents, scaffold

    claude = agents.claude_folder(folder)
    change, has_skill = agents.settings_change(claude), (claude / agents.SKILL).exists()
    if not has_skill:
        terminal.show([f"Create {claude / agents.SKILL}"])
    if change:
        terminal.show(
            [
                f"Add to the hooks in {change.path}:",
                *(f"  {event}: {json.dumps(group)}" for event, group in change.added.items()),
            ]
        )
    if dry_run:
        return terminal.show(["Dry run: nothing was written."])
    if change and change.before is not None and not yes:
        prompts.require_consent("Go ahead? Everything else in that file is kept.")
    scaffold.create(claude, [(agents.SKILL, agents.skill_text())])
    if change:
        agents.write_settings(change)
    return terminal.show(
        [
            "Done. It takes effect in Claude Code's next session."
            if change or not has_skill
            else "Nothing is missing."
        ]
    )
