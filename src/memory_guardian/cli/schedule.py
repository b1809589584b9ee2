"""`guardian init --schedule`."""

import os

from memory_guardian.api import schedule
from memory_guardian.cli import prompts
from memory_guardian.guard.schedule import Scheduler, line_to_add
from memory_guardian.render import terminal
from memory_guardian.render.terminal import Styled
from memory_guardian.workspace.discovery import Place


def set_up_schedule(place: Place, reviewer: str | None, *, dry_run: bool, yes: bool) -> None:
    """Show the weekly job and install it or, where Guardian cannot, print the line to add."""
    setup = schedule.propose_schedule(place, reviewer)
    terminal.show([f"Every week, in {setup.job.folder}:", *(f"  {command}" for command in setup.commands)])
    if not setup.files:
        where = "Add this line with `crontab -e`" if setup.scheduler is Scheduler.CRON else "Run this once"
        terminal.show([f"{where}:", line_to_add(setup.job, setup.scheduler)])
        return
    for path, data in setup.files.items():
        terminal.show(
            [f"Create {path}", *(Styled(f"  {line}", "dim") for line in os.fsdecode(data).splitlines())]
        )
    if dry_run:
        terminal.show(["Dry run: nothing was written."])
        return
    if not yes:
        prompts.require_consent("Go ahead?")
    schedule.install(setup)
    terminal.show(
        [f"Done. {setup.scheduler} runs it from now on, and `guardian` shows how the last run went."]
    )
