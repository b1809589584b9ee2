"""Findings as text: the one-screen report of `check`, and the commit hook's messages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from memory_guardian import shell
from memory_guardian.api.check import Verdict
from memory_guardian.api.hooks import Refusal
from memory_guardian.memory.findings import Finding, Severity, as_argument
from memory_guardian.render.terminal import Line, Piece, Styled
from memory_guardian.store.records import Refusals
from memory_guardian.text import wording

if TYPE_CHECKING:  # the commit hook has no use for it, and imports are most of its time
    from memory_guardian.api.report import CheckReport

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_SCREEN, _OTHER_LINES = 34, 9


def heading(layout: str, root: Path, folder: str) -> list[Piece]:
    """Return the line that says which memory was found, and where."""
    return [Styled(f"{layout} memory", "bold"), f" in {short_path(root / folder)}"]


def short_path(folder: Path) -> str:
    """Return a folder's path from the current folder or from the home folder, ending in a slash."""
    for start, prefix in ((Path.cwd(), ""), (Path.home(), "~/")):
        if folder.is_relative_to(start) and folder != start:
            return f"{prefix}{folder.relative_to(start).as_posix()}/"
    return f"{str(folder).rstrip('/')}/"


def report_lines(report: "CheckReport", *, verbose: bool, only_new: bool = False) -> Iterator[Line]:
    """Yield the whole report: memory's size, the findings by rule, and their count."""
    yield from head_lines(report)
    yield ""
    if not report.findings:
        yield Styled("No new problems found." if only_new else "No problems found.", "green")
        return
    yield from grouped(report.findings, verbose=verbose)
    yield [
        Styled(tally(report.findings), "bold"),
        Styled(". See all: --verbose. About a rule: guardian explain RULE", "dim"),
    ]
    if fixable := sum(finding.fixable for finding in report.findings):
        yield f"{fixable:,} can be fixed, with nothing lost: {report.fix_command}"


def head_lines(report: "CheckReport") -> Iterator[Line]:
    """Yield the top of a report: which memory it covers, its size, and any notices."""
    totals = report.totals
    if len(report.memories) > 1:
        names = wording.listed(short_path(report.root / memory.folder) for memory in report.memories)
        yield [Styled(f"{len(report.memories)} memories", "bold"), f" in {names}"]
    else:
        yield heading(report.layout, report.root, report.folder)
    sizes = f"{wording.count(totals.files, 'note')}, {wording.count(totals.lines, 'line')}"
    counted = f" ({report.active_lines:,} lines are active)" if report.active_lines != totals.lines else ""
    yield [f"{sizes}, about {totals.tokens:,} tokens, size zone ", Styled(report.zone, report.zone), counted]
    yield from report.notices


def summary_row(report: "CheckReport") -> list[str | Styled]:
    """Return one memory's row in `check --all`."""
    colour = {"ok": "green", "warn": "yellow", "critical": "red"}[report.status]
    facts = f"{wording.count(report.totals.lines, 'line')}, {tally(report.findings) or 'no problems'}"
    facts += ", stranded" if any(finding.rule == "stranded" for finding in report.findings) else ""
    return [Styled(report.status, colour), report.layout, report.name, str(report.root), facts]


def tally(findings: Sequence[Finding]) -> str:
    """Return the number of findings at each level, as in "1 error, 2 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(wording.count(counts[level], level) for level in _COLOURS if counts[level])


def grouped(findings: Sequence[Finding], *, verbose: bool) -> Iterator[Line]:
    """Return the findings grouped by level and rule, worst first, with as many examples as fit a screen."""
    ordered = sorted(findings, key=lambda finding: -finding.severity.rank)
    groups = [
        list(group) for _, group in groupby(ordered, key=lambda finding: (finding.severity, finding.rule))
    ]
    if verbose:
        return (line for group in groups for line in _group(group, len(group)))
    lines: list[Line] = []
    for errors, others in ((8, 5), (5, 3), (3, 2), (3, 1), (1, 1)):
        shown = {Severity.ERROR: errors, Severity.WARNING: others, Severity.NOTE: min(others, 2)}
        lines = [line for group in groups for line in _group(group, shown[group[0].severity], brief=True)]
        if len(lines) <= _SCREEN - _OTHER_LINES:
            break
    return iter(lines)


def refusal(refused: Refusal, *, verbose: bool) -> Iterator[Line]:
    """Yield the message for a refused commit.

    An agent often reads it, so it gives the repair before the override.
    """
    blocking, untracked, merging = refused.findings, refused.untracked, refused.is_merging
    yield Styled("Guardian stopped this commit: it would damage memory.", "bold")
    yield "Nothing was committed. Your changes are as they were, and what you staged is still staged."
    yield ""
    yield from grouped([*map(_during_a_merge, blocking)] if merging else blocking, verbose=verbose)
    yield ""
    if untracked and any(finding.rule in ("lost-content", "dead-link") for finding in blocking):
        yield f"These are not in the commit, so `git add` may be enough: {wording.listed(untracked, 8)}"
    if merging:
        yield "Edit the notes here, `git add` them and commit, or `git merge --abort` and fix the branch."
    elif any(finding.rule == "lost-content" for finding in blocking):
        yield "Repair first (add --yes to skip the question), `git add` the result, and commit again."
    else:
        yield "Repair first, `git add` the result, and commit again."
    allow = ",".join(sorted({finding.rule for finding in blocking}))
    command, *in_other_shells = shell.with_variable("GUARDIAN_ALLOW", allow, "git commit ...")
    yield from (f"Only if the owner of this memory wants this change: {command}", *in_other_shells)
    if refused.so_far and refused.so_far.count > 1:
        yield from refusals_lines(refused.so_far)


def refusals_lines(refusals: Refusals) -> Iterator[Line]:
    """Yield how many commits were refused and since when. After more than one, suggest --mend."""
    commits = wording.count(refusals.count, "commit")
    yield [
        Styled(f"{commits} refused since {refusals.since}.", "red"),
        " Snapshots hold what was not committed.",
    ]
    if refusals.count > 1:
        yield "If a script makes these commits unattended: guardian hook install --mend"


def _during_a_merge(finding: Finding) -> Finding:
    """Return the finding with a hint that uses `git diff`, since `recover` cannot write during a merge."""
    path = shell.quote(finding.path)
    sides = f"`git diff HEAD -- {path}` and `git diff MERGE_HEAD -- {path}`"
    return (
        replace(finding, hint=f"Put back what {sides} show as removed.")
        if finding.rule == "lost-content"
        else finding
    )


def aside(findings: Sequence[Finding]) -> Line:
    """Return one line about new findings that do not stop the commit."""
    first = findings[0]
    more = f" and {len(findings) - 1} more" if len(findings) > 1 else ""
    # Once it is committed, `check` no longer sees a loss.
    command = f"recover {shell.quote(as_argument(first.path))}" if first.rule == "lost-content" else "check"
    what = f": {first.message}" if first.rule in ("lost-content", "not-loaded") else ""
    place = wording.place(first.path, first.line)
    return f"guardian: {first.rule} in {place}{more}{what} (see `guardian {command}`)"


def _group(findings: Sequence[Finding], most: int, *, brief: bool = False) -> Iterator[Line]:
    first = findings[0]
    label: list[Piece] = [Styled(first.severity, _COLOURS[first.severity]), " ", Styled(first.rule, "bold")]
    if brief and first.rule == "stale-session" and len(findings) > 1:
        yield [
            *label,
            f": {len(findings):,} sessions; the oldest, {first.path}, is {first.message}. ",
            Styled(first.hint, "dim"),
        ]
        return
    entries = _one_for_each_missing_file(findings) if first.rule in ("dead-link", "stale-path") else findings
    shown = _spread(entries, most)
    count = f" ({len(findings):,}, {len(shown)} shown)" if len(shown) < len(entries) else ""
    yield [*label, count]
    for finding, following in zip(shown, [*shown[1:], None], strict=True):
        yield f"  {wording.place(finding.path, finding.line, finding.end_line)}: {finding.message}"
        if following is None or following.hint != finding.hint:
            yield Styled(f"    {finding.hint}", "dim")


def _one_for_each_missing_file(findings: Sequence[Finding]) -> list[Finding]:
    """Return one finding for each missing file, with its number of references, most referenced first."""
    times = Counter(finding.identity for finding in findings)
    firsts = {finding.identity: finding for finding in reversed(findings)}
    return [
        replace(firsts[name], message=f"{firsts[name].message} ({number:,} references)")
        if number > 1
        else firsts[name]
        for name, number in times.most_common()
    ]


def _spread(findings: Sequence[Finding], most: int) -> Sequence[Finding]:
    """Return at most `most` findings, from different notes if there are enough."""
    if len(findings) <= most:
        return findings
    firsts = list({finding.path: finding for finding in reversed(findings)}.values())
    chosen = {id(finding) for finding in (firsts if len(firsts) >= most else findings)}
    return [finding for finding in findings if id(finding) in chosen][:most]


def commit_lines(verdict: Verdict, refused: Refusal | None, *, verbose: bool) -> Iterable[Line]:
    """Return the commit hook's output: the refusal for new damage, one line for new warnings, or nothing."""
    if refused:
        return refusal(refused, verbose=verbose)
    if verbose:
        return grouped(verdict.findings, verbose=True)
    # Skip note-level findings, such as a log over 300 lines: they would show at every commit.
    worth_a_word = [finding for finding in verdict.findings if finding.severity is not Severity.NOTE]
    return [aside(worth_a_word)] if worth_a_word else []
