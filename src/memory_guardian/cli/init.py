"""`guardian init`."""

import json
import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from memory_guardian.api import agents
from memory_guardian.api import init as scaffold
from memory_guardian.api.demo import make_demo
from memory_guardian.cli import prompts
from memory_guardian.cli.hook import install_for
from memory_guardian.cli.options import DryRun, Folder, Yes, at_most_one, place_of
from memory_guardian.guard.install import hook_status
from memory_guardian.render import terminal
from memory_guardian.render.findings import heading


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

    at_most_one(demo=demo, agent=agent)
    at_most_one(demo=demo, **{"dry-run": dry_run})
    if demo:
        place = place_of(context, folder or Path("guardian-demo"))
        make_demo(folder := place.folder, place.today)
        commands = (
            f"cd {shlex.quote(str(folder))}",
            *(f"guardian {name}" for name in ("check", "recover", "promote", "status")),
        )
        return terminal.show(
            [f"Made a demo workspace in {folder}. Try:", *(f"  {command}" for command in commands)]
        )
    if agent is Agent.CLAUDE_CODE:
        return _set_up_claude_code(place_of(context, folder).folder, dry_run, yes)
    workspace = scaffold.workspace_to_set_up(place_of(context, folder), agent or "guardian")
    missing = scaffold.missing_files(workspace)
    if agent and not (workspace.root / agents.SKILL).exists():
        missing[agents.SKILL] = agents.skill_text()
    made = list(missing) if dry_run else scaffold.create(workspace.root, missing)
    lines = [f"  {'would create' if dry_run else 'created'} {path.removesuffix('.gitkeep')}" for path in made]
    terminal.show(
        [
            heading(workspace.layout.name, workspace.root, workspace.layout.folder),
            *(lines or ["Nothing is missing."]),
        ]
    )
    repo = None if dry_run else workspace.usable_repo
    if repo and not hook_status(repo).installed:
        if (
            not yes
            and prompts.is_interactive()
            and prompts.confirm("Install the git hook that stops memory loss?")
        ):
            return install_for(workspace)
        terminal.show(["To stop damage at the commit: guardian hook install"])
    return None


def _set_up_claude_code(folder: Path, dry_run: bool, yes: bool) -> None:
    """Claude Code makes its own memory folder, so only the skill and the hooks are added."""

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
    scaffold.create(claude, {agents.SKILL: agents.skill_text()})
    if change:
        agents.write_settings(change)
    return terminal.show(
        [
            "Done. It takes effect in Claude Code's next session."
            if change or not has_skill
            else "Nothing is missing."
        ]
    )
