"""`guardian check`."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from memory_guardian.cli.exits import COULD_NOT_RUN, FINDINGS, FINE
from memory_guardian.cli.options import Folder, Verbose, at_most_one, workspace_of
from memory_guardian.model.errors import GuardianError, NoMemoryError
from memory_guardian.model.findings import RULE_IDS, Severity

if TYPE_CHECKING:
    from memory_guardian.reports.check import CheckReport
    from memory_guardian.rules import Rule
    from memory_guardian.storage.workspace import Workspace


class CheckFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def complete_rule(incomplete: str) -> list[str]:
    return [rule for rule in RULE_IDS if rule.startswith(incomplete)]


def check(
    context: typer.Context,
    folder: Folder = None,
    staged: Annotated[bool, typer.Option("--staged", help="Judge what is about to be committed.")] = False,
    rev: Annotated[str | None, typer.Option("--rev", metavar="REV", help="Judge this commit.")] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REV", help="Report only what is new since this commit.")
    ] = None,
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE", help="Run only these rules.", autocompletion=complete_rule),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE", help="Leave these rules out.", autocompletion=complete_rule),
    ] = None,
    fail_on: Annotated[
        Severity, typer.Option(case_sensitive=False, help="Exit with 1 from this level.")
    ] = Severity.ERROR,
    everywhere: Annotated[
        bool, typer.Option("--all", help="Check every Claude Code and OpenClaw memory of this user.")
    ] = False,
    form: Annotated[
        CheckFormat, typer.Option("--format", case_sensitive=False, help="How to print the result.")
    ] = CheckFormat.TEXT,
    verbose: Verbose = False,
) -> None:
    """Report on memory's health. It writes nothing."""
    from memory_guardian import rules
    from memory_guardian.cli import commit
    from memory_guardian.storage.discovery import with_siblings

    at_most_one(staged=staged, rev=rev, all=everywhere)
    at_most_one(all=everywhere, base=base)
    chosen = rules.choose(select or (), ignore or ())
    if everywhere:
        raise typer.Exit(_check_all(context, chosen, fail_on, form))
    workspace = workspace_of(context, folder, rev)
    if staged and form is CheckFormat.TEXT:
        raise typer.Exit(commit.judge(with_siblings(workspace), chosen, fail_on, base=base, verbose=verbose))
    report = _report(workspace, chosen, staged, rev, base)
    only_new = staged or base is not None
    _show(report, workspace, form, verbose, only_new)
    counted = [f for f in report.findings if not only_new or rules.RULES[f.rule].is_damage]
    raise typer.Exit(FINDINGS if any(finding.severity.rank >= fail_on.rank for finding in counted) else FINE)


def _report(
    workspace: "Workspace", chosen: Sequence["Rule"], staged: bool, rev: str | None, base: str | None
) -> "CheckReport":
    from memory_guardian.reports.check import check_disk, report_of

    if not staged and rev is None and base is None:
        return check_disk(workspace, chosen)
    from memory_guardian.reports import change as changes

    if staged:
        change = changes.staged_change(workspace, base)
        chosen = [rule for rule in chosen if rule.id not in changes.allowed_by_environment()]
    else:
        change = (
            changes.disk_change(workspace, base or "")
            if rev is None
            else changes.committed_change(workspace, rev, base)
        )
    found = (
        changes.new_findings(change, chosen, quick=False)
        if staged or base is not None
        else changes.all_findings(change, chosen)
    )
    return report_of(workspace, change.memory, found)


def _show(
    report: "CheckReport", workspace: "Workspace", form: CheckFormat, verbose: bool, only_new: bool
) -> None:
    from memory_guardian.render import as_json, findings, sarif, terminal

    if form is CheckFormat.JSON:
        as_json.show_json(report)
    elif form is CheckFormat.SARIF:
        as_json.write_json(
            sarif.sarif_of(report, workspace.usable_repo.prefix if workspace.usable_repo else "")
        )
    else:
        terminal.show(findings.report_lines(report, verbose=verbose, only_new=only_new))


def _check_all(context: typer.Context, chosen: Sequence["Rule"], fail_on: Severity, form: CheckFormat) -> int:
    """One memory that cannot be checked does not keep the others from it."""
    from memory_guardian.render import as_json, findings, terminal
    from memory_guardian.reports.check import check_disk
    from memory_guardian.storage import discovery

    if form is CheckFormat.SARIF:
        raise GuardianError(
            "SARIF describes one memory, not --all.", "Use --format json, or name the folder."
        )
    reports, failures = [], []
    for root, layout in discovery.all_of_user().items():
        try:
            reports.append(check_disk(discovery.as_layout(root, layout, context.obj.today), chosen))
        except GuardianError as error:
            failures.append(f"{root}: {error}")
    if not reports and not failures:
        raise NoMemoryError(
            "No memory was found under ~/.claude or ~/.openclaw.", "Name a folder: guardian check DIR"
        )
    if form is CheckFormat.JSON:
        as_json.show_json({"memories": reports, "failures": failures})
    else:
        terminal.show(terminal.table([findings.summary_row(report) for report in reports], "llll", indent=0))
    terminal.show(failures, err=True)
    has_findings = any(
        finding.severity.rank >= fail_on.rank for report in reports for finding in report.findings
    )
    return COULD_NOT_RUN if failures else FINDINGS if has_findings else FINE
