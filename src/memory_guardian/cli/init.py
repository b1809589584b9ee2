"""`guardian init`."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from memory_guardian import shell
from memory_guardian.api import agents, offers
from memory_guardian.api import init as scaffold
from memory_guardian.api.demo import make_demo
from memory_guardian.api.offers import Offer
from memory_guardian.api.places import everywhere_if_home
from memory_guardian.cli import prompts
from memory_guardian.cli.hook import install_for
from memory_guardian.cli.options import DryRun, Folder, ReviewerCommand, Yes, at_most_one, place_of
from memory_guardian.cli.schedule import set_up_schedule
from memory_guardian.errors import GuardianError, NoMemoryError
from memory_guardian.guard.install import HookOptions
from memory_guardian.guard.observe import Guard
from memory_guardian.guard.upkeep import upkeep_of
from memory_guardian.render import terminal
from memory_guardian.render.findings import heading
from memory_guardian.render.terminal import Styled
from memory_guardian.text import wording
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace

_MOST_SHOWN = 8


class Agent(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    GEMINI = "gemini"
    HERMES = "hermes"
    OPENCLAW = "openclaw"


def init(
    context: typer.Context,
    folder: Folder = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Make a sample repository in DIR to try Guardian on.")
    ] = False,
    agent: Annotated[
        Agent | None, typer.Option(help="Guard this host's writes, and teach its agent.")
    ] = None,
    schedule: Annotated[
        bool, typer.Option("--schedule", help="Run `fix` every week, and `sync` if that is set up.")
    ] = False,
    reviewer: ReviewerCommand = None,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Find your memories and set up their guards. It overwrites no note."""
    at_most_one(demo=demo, agent=agent, schedule=schedule)
    if reviewer is not None and not schedule:
        raise GuardianError("--reviewer is for the weekly job.", "Add --schedule.")
    at_most_one(demo=demo, **{"dry-run": dry_run})
    if demo:
        _make_demo(place_of(context, folder or Path("guardian-demo")))
    elif schedule:
        set_up_schedule(place_of(context, folder), reviewer, dry_run=dry_run, yes=yes)
    elif agent:
        _set_up_agent(place_of(context, folder), agent, dry_run=dry_run, yes=yes)
    elif prompts.is_interactive() and not yes and not dry_run:
        _guide(place_of(context, folder))
    elif folder is None and everywhere_if_home(place_of(context)).is_everywhere:
        _guard_all(place_of(context), writes=yes and not dry_run)
    else:
        _lay_out(place_of(context, folder), dry_run=dry_run)


def _make_demo(place: Place) -> None:
    make_demo(place.folder, place.today)
    commands = (
        f"cd {shell.quote(str(place.folder))}",
        *(f"guardian {name}" for name in ("check", "fix", "recover", "promote")),
    )
    terminal.show(
        [f"Made a demo workspace in {place.folder}. Try:", *(f"  {command}" for command in commands)]
    )


def _lay_out(place: Place, *, dry_run: bool) -> None:
    workspace = scaffold.workspace_to_set_up(place, "guardian")
    missing = scaffold.missing_files(workspace)
    made = list(missing) if dry_run else scaffold.create(workspace.root, missing)
    lines = [f"  {'would create' if dry_run else 'created'} {path.removesuffix('.gitkeep')}" for path in made]
    terminal.show(
        [
            heading(workspace.layout.name, workspace.root, workspace.layout.folder),
            *(lines or ["Nothing is missing."]),
        ]
    )
    if not dry_run and offers.lacks_hooks(workspace) and not prompts.is_interactive():
        terminal.show([f"To stop damage at the commit: {workspace.command('hook', 'install')}"])
    _offer_mcp_where_no_hook_fits([workspace])


def _set_up_agent(place: Place, host: str, *, dry_run: bool, yes: bool) -> None:
    setup = agents.propose_setup(place, host)
    for change in setup.changes:
        path = str(change.path).removesuffix(".gitkeep")
        terminal.show(
            [f"{'Create' if change.before is None else 'Change'} {path}", Styled(f"  {change.says}", "dim")]
        )
    if dry_run:
        terminal.show(["Dry run: nothing was written."])
        return
    if not yes and any(change.before is not None for change in setup.changes):
        prompts.require_consent("Go ahead? All that is not Guardian's is kept.")
    saved = agents.apply_setup(setup)
    terminal.show([f"Took a snapshot of {wording.count(saved, 'memory', 'memories')}."] if saved else [])
    terminal.show([f"{'Done' if setup.changes else 'Nothing is missing'}. {setup.next_step}"])
    _offer_mcp(host, setup.top)


def _offer_mcp(host: str, root: Path) -> None:
    terminal.show(filter(None, [agents.mcp_advice(host, root)]))


def _offer_mcp_where_no_hook_fits(memories: Sequence[Workspace]) -> None:
    for memory in memories:
        if offers.suits_mcp_instead(memory):
            _offer_mcp(memory.layout.name, memory.root)


def _show_memories(memories: Sequence[Workspace]) -> None:
    for one in memories[:_MOST_SHOWN]:
        terminal.show(
            [[Styled(f"{one.name}: ", "bold"), *heading(one.layout.name, one.root, one.layout.folder)]]
        )
    terminal.show([f"and {len(memories) - _MOST_SHOWN:,} more"] if memories[_MOST_SHOWN:] else [])


def _guard_all(place: Place, *, writes: bool) -> None:
    """In the home folder, set up every guard that fits the user's memories, or only preview that."""
    memories = offers.memories_to_guard(place)
    _show_memories(memories)
    for offer in offers.offers_for(memories):
        if offer.guard is Guard.AGENT:
            _set_up_agent(replace(place, folder=offer.folder), offer.host, dry_run=not writes, yes=True)
        elif offer.guard is Guard.COMMIT and writes:
            install_for(offer.workspace, HookOptions())
        elif offer.guard is Guard.COMMIT:
            terminal.show([f"Would install the commit hooks in {offer.folder}."])
        else:
            _make_offer(offer, place)
    _offer_mcp_where_no_hook_fits(memories)
    terminal.show(["To see how memory stands: guardian" if writes else "To go ahead: guardian init --yes"])


def _guide(place: Place) -> None:
    """Show the user's memories, and offer each guard that fits one and is not on yet."""
    memories = offers.memories_to_guard(place)
    if not memories:
        if not prompts.confirm(f"No agent memory was found. Lay out a new one in {place.folder.resolve()}?"):
            return
        _lay_out(place, dry_run=False)
        memories = offers.memories_to_guard(place)
    _show_memories(memories)
    for offer in offers.offers_for(memories):
        _make_offer(offer, place)
    _offer_mcp_where_no_hook_fits(memories)
    _offer_schedule(place, memories)
    is_here = place.folder.resolve().is_relative_to(memories[0].root)
    terminal.show(["", f"To see how memory stands: guardian{'' if is_here else ' status --all'}"])


def _offer_schedule(place: Place, memories: Sequence[Workspace]) -> None:
    """Offer the weekly job for this project or, where it has no memory, for all of the user's."""
    if all(upkeep_of(memory).is_scheduled(place.today) for memory in memories):
        return
    terminal.show([""])
    if prompts.confirm("Run `guardian fix` every week, so that memory stays under its cap?", default=True):
        try:
            set_up_schedule(place, None, dry_run=False, yes=False)
        except NoMemoryError:
            set_up_schedule(replace(place, is_everywhere=True), None, dry_run=False, yes=False)


def _make_offer(offer: Offer, place: Place) -> None:
    workspace = offer.workspace
    scope = "in all your projects" if offer.folder == Path.home() else f"in {offer.folder}"
    terminal.show([""])
    if offer.guard is Guard.WATCH:
        terminal.show(
            [
                f"No hook sees every write to {workspace.layout.name}'s memory. Keep this running: "
                f"{workspace.command('watch', '--mend')}"
            ]
        )
    elif offer.guard is Guard.AGENT and prompts.confirm(
        f"Stop overwrites in {offer.host} as they happen, {scope}?", default=True
    ):
        _set_up_agent(replace(place, folder=offer.folder), offer.host, dry_run=False, yes=True)
    elif offer.guard is Guard.COMMIT and prompts.confirm(
        f"Guard the commits in {offer.folder}?", default=True
    ):
        install_for(
            workspace,
            HookOptions(
                mend=prompts.confirm("Does a script or an agent commit there, with nobody watching?")
            ),
        )
