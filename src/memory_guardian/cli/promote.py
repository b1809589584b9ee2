"""`guardian promote`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_guardian.cli.options import (
    Commit,
    DryRun,
    Format,
    FormatOption,
    Verbose,
    Yes,
    at_most_one,
    memory_path,
    workspace_of,
)
from memory_guardian.model import wording
from memory_guardian.model.errors import GuardianError

if TYPE_CHECKING:
    from memory_guardian.cli.applying import Manner
    from memory_guardian.model.memory import Memory
    from memory_guardian.model.note import Note
    from memory_guardian.promotion.review import Review
    from memory_guardian.storage.workspace import Workspace


def promote(
    context: typer.Context,
    named: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SESSION]...", help="These, not the stale ones.", show_default=False),
    ] = None,
    document: Annotated[
        str | None, typer.Option("--apply", metavar="FILE", help="Take edited JSON back; - is stdin.")
    ] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete the sessions once their facts are saved.")
    ] = False,
    archive: Annotated[bool, typer.Option("--archive", help="Move them to the archive instead.")] = False,
    commit: Commit = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Save the durable facts of stale sessions, then keep, archive or delete them."""
    from memory_guardian.cli import applying, guided
    from memory_guardian.promotion.document import reviews_in
    from memory_guardian.promotion.review import Review, digest, sessions_to_walk
    from memory_guardian.promotion.vault import knowing_credentials
    from memory_guardian.render import terminal

    at_most_one(delete=delete, archive=archive)
    if named and document:
        raise GuardianError(
            "--apply takes its sessions from the document.", "Leave out the SESSION arguments."
        )
    fate = "delete" if delete else "archive" if archive else None
    manner = applying.Manner(dry_run, yes, commit, verbose, form is Format.JSON)
    workspace = workspace_of(context)
    applying.warn_of_unfinished(workspace)
    memory = knowing_credentials(workspace.on_disk())
    if document is not None:
        data = sys.stdin.buffer.read() if document == "-" else Path(document).read_bytes()
        return _finish(
            workspace, reviews_in(data, "stdin" if document == "-" else document, memory), fate, manner
        )
    sessions = sessions_to_walk(memory, [memory_path(workspace, text) for text in named or ()])
    # A reviewed session that was kept is not offered again unless it is named, but it can still be removed.
    settled = [note for note in sessions if memory.is_reviewed(note) and not (named and not fate)]
    waiting = [note for note in sessions if note not in settled]
    if manner.as_json:
        if yes or fate or commit:
            terminal.show(["This only lists. To write, pass the document to --apply."], err=True)
        return _list(memory, waiting)
    if not dry_run and workspace.repo:
        workspace.repo.require_calm()  # better said now than after the review
    reviews = guided.walk(memory, waiting, accept_all=yes or dry_run)
    reviews += [Review(note.path, "", digest(note), ()) for note in settled if fate]
    if not reviews:
        return _say_nothing_to_do(workspace, len(waiting), len(settled))
    return _finish(workspace, reviews, fate, manner)


def _list(memory: "Memory", sessions: Sequence["Note"]) -> None:
    from memory_guardian.cli import guided
    from memory_guardian.render.as_json import show_json

    show_json({"sessions": guided.walk(memory, sessions, accept_all=True)})


def _finish(workspace: "Workspace", reviews: Sequence["Review"], fate: str | None, manner: "Manner") -> None:
    from memory_guardian.cli import applying, prompts
    from memory_guardian.promotion.plan import plan_promotion
    from memory_guardian.promotion.vault import knowing_credentials
    from memory_guardian.render import terminal

    # Read again: an agent may have written while the review went on.
    memory = knowing_credentials(workspace.on_disk())
    plan = plan_promotion(workspace, memory, reviews, fate or "keep")
    if manner.yes or manner.dry_run or plan.is_empty:
        return applying.carry_out(workspace, memory, plan, manner)
    terminal.show([""], err=True)
    waiver = applying.show_preview(workspace, memory, plan, manner)
    prompts.require_consent("Save these facts?")
    sessions = wording.count(len(reviews), "reviewed session")
    if fate:
        chosen = fate if prompts.confirm(f"{fate.capitalize()} the {sessions}? No keeps them.") else "keep"
    else:
        chosen = prompts.choose(
            f"The {sessions}: [d]elete, [a]rchive or [K]eep?",
            {"d": "delete", "a": "archive", "k": "keep", "n": "keep"},
            "keep",
        )
    if chosen != (fate or "keep"):
        shown, plan = plan, plan_promotion(workspace, memory, reviews, chosen)
        waiver = applying.show_preview(workspace, memory, plan, manner, beyond=shown)
    return applying.write(workspace, plan, waiver, manner)


def _say_nothing_to_do(workspace: "Workspace", waiting: int, settled: int) -> None:
    from memory_guardian.render import terminal
    from memory_guardian.storage import writing

    if waiting:
        return terminal.show(["No session was accepted, so nothing was written."])
    writing.settle(workspace)
    kept = (
        f" {wording.count(settled, 'reviewed session')} can be removed with --archive or --delete."
        if settled
        else ""
    )
    return terminal.show([f"No stale session is waiting for review.{kept}"])
