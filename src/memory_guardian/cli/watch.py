"""`guardian watch`."""

import signal
from datetime import datetime
from threading import Event

import typer

from memory_guardian.api import watch as watching
from memory_guardian.api.places import memories_at
from memory_guardian.cli.options import Folder, Mend, Notify, place_of
from memory_guardian.guard.notify import notify
from memory_guardian.render import terminal
from memory_guardian.render.findings import heading
from memory_guardian.render.guards import news_lines


def watch(context: typer.Context, folder: Folder = None, mend: Mend = False, command: Notify = "") -> None:
    """Snapshot memory whenever it has changed, and report damage. It runs until it is stopped."""
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):  # so that a merge which has begun is finished
        signal.signal(number, lambda *_: stop.set())
    memories, has_begun = memories_at(place_of(context, folder)), False
    for news in watching.watch(memories, may_mend=mend, today=lambda: place_of(context).today, stop=stop):
        if not has_begun:
            terminal.show(heading(one.layout.name, one.root, one.layout.folder) for one in memories)
            terminal.show(["Watching. Ctrl-C stops it."])
            has_begun = True
        if lines := list(news_lines(news)):
            terminal.show([f"{datetime.now():%Y-%m-%d %H:%M:%S}", *lines])
            if command and (
                failure := notify(
                    command, terminal.as_text([f"Memory Guardian, in {memories[0].root}:", *lines])
                )
            ):
                terminal.show([failure], err=True)
