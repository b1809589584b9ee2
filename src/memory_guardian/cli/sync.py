"""`guardian sync`."""

from typing import Annotated

import typer

from memory_guardian.api import sync as syncing
from memory_guardian.api.sync_members import Reason
from memory_guardian.cli import prompts
from memory_guardian.cli.applying import WriteFlags
from memory_guardian.cli.exits import COULD_NOT_RUN, FINDINGS, FINE
from memory_guardian.cli.options import DryRun, Format, FormatOption, Verbose, Yes, place_of
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.sync import sync_lines
from memory_guardian.sync.settings import SyncSettings, read_sync_settings
from memory_guardian.workspace.discovery import Place


def sync(
    context: typer.Context,
    remote: Annotated[
        str | None,
        typer.Argument(
            metavar="[REMOTE]", help="A private git repository. It is remembered.", show_default=False
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="What to call this project, if it has no remote URL."),
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Keep memory that is outside any repository the same on all your machines."""
    place, flags = place_of(context), WriteFlags(dry_run, yes, verbose, form is Format.JSON)
    settings = syncing.settings_for(place, remote, name)
    if not (dry_run or yes) and settings.remote != read_sync_settings().remote:
        settings = _ask(place, settings, flags)
    with terminal.working("Syncing"):
        report = syncing.preview(place, settings) if dry_run else syncing.sync(place, settings)
    flags.say([*sync_lines(report, verbose=verbose), *(["Dry run: nothing was sent or written."] * dry_run)])
    if flags.as_json:
        show_json(report)
    needs_a_person = any(memory.held or memory.conflicts for memory in report.memories)
    raise typer.Exit(COULD_NOT_RUN if report.failures else FINDINGS if needs_a_person else FINE)


def _ask(place: Place, settings: SyncSettings, flags: WriteFlags) -> SyncSettings:
    """Before the first sync with a remote, ask for missing names, show what would be sent, and confirm."""
    report = syncing.preview(place, settings)
    unnamed = [one for one in report.left_out if one.reason is Reason.UNNAMED and prompts.is_interactive()]
    for one in unnamed:
        if name := prompts.ask(
            f"{one.folder} has no remote URL. Its name on all machines (Enter leaves it out):"
        ):
            settings = syncing.with_name(settings, one.folder, name)
    flags.say(sync_lines(syncing.preview(place, settings) if unnamed else report, verbose=flags.verbose))
    flags.say([f"Whoever can read {settings.remote} can read these notes. Later runs do not ask."])
    prompts.require_consent("Go ahead?")
    return settings
