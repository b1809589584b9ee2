"""The preview of `fix`, on one screen: what each kind of fix does, what it achieves, and what is left."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from memory_guardian.api.fix import Repair
from memory_guardian.api.report import Summary
from memory_guardian.edits.plan import Plan
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.render import terminal
from memory_guardian.render.plan import action_of, diff, warnings
from memory_guardian.render.terminal import Line, Piece, Styled
from memory_guardian.text import wording

_MOST_REMARKS, _MOST_LEFT, _MOST_SECTIONS = 5, 5, 12


def repair_lines(repair: Repair, *, verbose: bool) -> Iterator[Line]:
    """Yield the numbered kinds of fix, then the figures. With `verbose`, the whole diff comes first."""
    plan = repair.proposal.plan
    if verbose:
        yield from diff(plan, verbose=True)
    yield from repair.reviewed
    if repair.mends:
        yield [Styled("Fix memory", "bold"), f": {_files(plan)}. Nothing is reworded or lost."]
        rows: list[list[Piece]] = [
            [str(number), Styled(m.rule, "bold"), f"{m.findings:,}", m.does]
            for number, m in enumerate(repair.mends, 1)
        ]
        yield from terminal.table(rows, "rlrl")
        yield from _figures(repair.before, repair.after)
    for path, sections in groupby(repair.unloaded, key=lambda section: section[0]):
        titles = [wording.shorten(title, 50) for _, title in sections]
        shown = wording.listed((f'"{title}"' for title in titles), len(titles) if verbose else _MOST_SECTIONS)
        yield from terminal.wrap(f"Moving out of {path}, whole or in part: {shown}", 0)
    left = [finding for finding in repair.left if finding.severity is not Severity.NOTE]
    yield from _held_back(left)
    remarks = list(warnings(plan, repair.proposal.brought))
    if not verbose and len(remarks) > _MOST_REMARKS:
        remarks[_MOST_REMARKS - 1 :] = [
            f"and {len(remarks) - _MOST_REMARKS + 1} more remarks (--verbose shows them, and the diff)"
        ]
    yield from remarks
    yield from _left(left)


def _files(plan: Plan) -> str:
    moved = sum(bool(change.moved_from) for change in plan.changes)
    actions = Counter(map(action_of, plan.changes))
    counts = {"changed": actions["change"], "created": actions["create"] - moved, "moved": moved}
    return ", ".join(f"{wording.count(number, 'file')} {verb}" for verb, number in counts.items() if number)


def _figures(before: Summary, after: Summary) -> list[Line]:
    def row(name: str, health: Summary) -> list[Piece]:
        counts = (wording.count(health.errors, "error"), wording.count(health.warnings, "warning"))
        return [
            name,
            wording.count(health.lines, "line"),
            Styled(f"size {health.zone}", health.zone),
            *counts,
        ]

    return terminal.table([row("Before", before), row("After", after)], "lrlrr", indent=0)


def _held_back(findings: Sequence[Finding]) -> Iterator[Line]:
    """Yield the fixes that are skipped unless their rule is selected, one sentence for each reason."""
    paths: dict[tuple[str, str], list[str]] = {}
    for finding in (finding for finding in findings if finding.held_back and finding.path.endswith(".md")):
        paths.setdefault((finding.rule, finding.held_back), []).append(finding.path)
    for (rule, reason), own in list(paths.items())[:_MOST_REMARKS]:
        yield from terminal.wrap(
            f"Skipped unless you add --select {rule}, since {reason}: {wording.listed(own, 2)}", 0
        )


def _left(findings: Sequence[Finding]) -> Iterator[Line]:
    """Yield the findings that will remain, one line and hint for each rule, errors first."""
    by_rule: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.severity.rank):
        by_rule.setdefault(finding.rule, []).append(finding)
    if by_rule:
        yield Styled("Still to do (`guardian check` lists them):", "bold")
    for rule, own in list(by_rule.items())[:_MOST_LEFT]:
        yield [f"  {rule} ({len(own):,}): ", Styled(own[0].hint, "dim")]
    if rest := list(by_rule)[_MOST_LEFT:]:
        yield f"  and {', '.join(rest)}"
