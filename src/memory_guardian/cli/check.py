"""`guardian check`."""

from enum import StrEnum
from typing import Annotated

import typer

from memory_guardian.api import check as checking
from memory_guardian.api.check import Scope
from memory_guardian.api.hooks import refusal_of
from memory_guardian.api.report import report_of
from memory_guardian.cli.exits import COULD_NOT_RUN, FINDINGS, FINE
from memory_guardian.cli.options import Everywhere, Folder, Ignore, Select, Verbose, at_most_one, place_of
from memory_guardian.errors import GuardianError, NoMemoryError
from memory_guardian.memory.findings import Severity
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json, write_json
from memory_guardian.render.findings import commit_lines, report_lines, summary_row
from memory_guardian.render.sarif import sarif_of
from memory_guardian.workspace.discovery import Place


class CheckFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def check(
    context: typer.Context,
    folder: Folder = None,
    staged: Annotated[bool, typer.Option("--staged", help="Check what is about to be committed.")] = False,
    rev: Annotated[str | None, typer.Option("--rev", metavar="REV", help="Check this commit.")] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REV", help="Report only what is new since this commit.")
    ] = None,
    select: Select = None,
    ignore: Ignore = None,
    fail_on: Annotated[
        Severity, typer.Option(case_sensitive=False, help="Exit with 1 for a finding at or above this level.")
    ] = Severity.ERROR,
    everywhere: Everywhere = False,
    form: Annotated[
        CheckFormat, typer.Option("--format", case_sensitive=False, help="How to print the result.")
    ] = CheckFormat.TEXT,
    verbose: Verbose = False,
) -> None:
    """Report on memory's health. It writes nothing."""
    at_most_one(staged=staged, rev=rev, all=everywhere)
    at_most_one(all=everywhere, base=base)
    is_for_a_commit = staged and form is CheckFormat.TEXT
    scope = Scope(
        select or (), ignore or (), staged, rev, base, quick=is_for_a_commit and not verbose, may_fork=True
    )
    if everywhere:
        raise typer.Exit(_check_all(place_of(context), scope, fail_on, form))
    with terminal.working("Checking"):
        verdict = checking.check(place_of(context, folder), scope)
    if is_for_a_commit:
        terminal.show(commit_lines(verdict, refusal_of(verdict, verdict.failing(fail_on)), verbose=verbose))
    elif not verdict.memories:
        raise NoMemoryError("No agent memory was found, so there is no report.", "Leave out --format.")
    elif form is CheckFormat.JSON:
        show_json(report_of(verdict))
    elif form is CheckFormat.SARIF:
        write_json(sarif_of(report_of(verdict)))
    else:
        terminal.show(report_lines(report_of(verdict), verbose=verbose, only_new=scope.only_new))
    raise typer.Exit(FINDINGS if verdict.failing(fail_on) else FINE)


def _check_all(place: Place, scope: Scope, fail_on: Severity, form: CheckFormat) -> int:
    if form is CheckFormat.SARIF:
        raise GuardianError(
            "SARIF describes one repository, not --all.", "Use --format json, or name the folder."
        )
    verdicts, failures = checking.check_all(place, scope)
    reports = list(map(report_of, verdicts))
    if form is CheckFormat.JSON:
        show_json({"memories": reports, "failures": failures})
    else:
        terminal.show(terminal.table(list(map(summary_row, reports)), "lllll", indent=0))
    terminal.show(failures, err=True)
    if failures:
        return COULD_NOT_RUN
    return FINDINGS if any(verdict.failing(fail_on) for verdict in verdicts) else FINE
