"""The host truncates a file that it loads, so the agent never sees part of it.

Claude Code loads the first 200 lines or 25,000 characters of MEMORY.md, not counting frontmatter and block
comments. OpenClaw cuts the middle out of any file over 20,000 characters (USER.md: 4,000), and loads at most
60,000 in all, with MEMORY.md last. Characters are UTF-16 code units. The finding gives the lines that are cut
and the notes that only those lines link to. A file that reaches `host.warn_share` (90%) of a cap is a
warning.

Codex cuts the middle out of a summary over 10,000 bytes. Hermes loads everything, but refuses writes past its
caps. A note in a place that the host never reads or searches is a warning.

Hosts change their caps: set `host.lines`, `host.chars` and `host.total_chars` to match yours. OpenClaw's own
settings are read where they name this workspace.

Fix: `guardian fix` moves just enough text to bring a truncated file down to 90% of its cap: the oldest dated
records first, then reference text. They go word for word to a few notes, by month or by subject, and a
pointer gives each note's dates or subjects. The newest text, standing rules and corrections stay, and so does
a section or a line that is marked `<!-- guardian-keep -->`. With `--select not-loaded`, text also leaves a
file that is only nearly full and, if the file would otherwise still be truncated, rules move too.
"""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from memory_guardian.analysis.caps import loads, mistaken_for_frontmatter
from memory_guardian.analysis.links import Links
from memory_guardian.analysis.moves import why_unprotected
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.caps import Load
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text import wording
from memory_guardian.text.paths import is_within

FIX = "move the oldest records and reference text out, so that the host cuts nothing"


def find(memory: Memory) -> Iterator[Finding]:
    yield from _passed_over(memory)
    yield from (
        _refusing_writes(memory) if memory.layout.entries_of(memory.layout.main) else _cut_or_nearly(memory)
    )


def _passed_over(memory: Memory) -> Iterator[Finding]:
    for place, why in memory.layout.unread:
        if paths := [path for path in memory.documents if is_within(path, place)]:
            cause, _, hint = why.partition(". ")
            said = cause if paths == [place] else f"{place}/ {cause} ({wording.count(len(paths), 'note')})"
            yield Finding("not-loaded", Severity.WARNING, paths[0], said, hint, identity=place)
    index = memory.notes.get(memory.layout.index)
    if index and memory.layout.caps and (last := mistaken_for_frontmatter(index)):
        said = f"opens with ---, so the host reads lines 1-{last} as frontmatter, and drops them"
        yield Finding(
            "not-loaded", Severity.ERROR, index.path, said, "Remove its first line.", 1, last, identity="---"
        )


def _refusing_writes(memory: Memory) -> Iterator[Finding]:
    """Yield an error for each file that is over its cap, for a host that then refuses writes.

    Hermes keeps its files near the cap, so a nearly full file is not reported.
    """
    for load in loads(memory):
        if load.used > load.limit:
            said = f"{_measure(load)}: the host refuses every write to it"
            fixable = not memory.documents[load.path].flaw
            yield Finding(
                "not-loaded",
                Severity.ERROR,
                load.path,
                said,
                "Move its oldest entries to another note",
                fixable=fixable,
            )


def _cut_or_nearly(memory: Memory) -> Iterator[Finding]:
    every = list(loads(memory))
    if memory.focus is not None and not any(load.path in memory.focus for load in every):
        return  # a hook reports only new findings, and no loaded file has changed
    for path, group in groupby(every, key=lambda load: load.path):
        caps = list(group)
        fullest = max(caps, key=lambda load: load.used / max(1, load.limit))
        if cuts := [(load.cut, load) for load in caps if load.cut]:
            found = _cut(memory, *min(cuts, key=lambda pair: pair[0]))
        elif fullest.used >= round(fullest.limit * memory.config.host.warn_share, 6):
            found = Finding("not-loaded", Severity.WARNING, path, f"{_measure(fullest)}: nearly full", "")
        else:
            continue
        yield _with_its_fix(memory, found)


def _with_its_fix(memory: Memory, finding: Finding) -> Finding:
    from memory_guardian.edits.filing import folders_for
    from memory_guardian.edits.shrink import movable
    from memory_guardian.edits.staying import Rank
    from memory_guardian.edits.under_cap import sources_for

    sources = [memory.documents[path] for path in sources_for(memory, finding.path)]
    is_cut = finding.severity is Severity.ERROR
    if memory.layout.is_hosts_own or any(movable(memory, note, Rank.NEEDED) for note in sources):
        reason = "" if is_cut else "the host still loads all of it"
        return replace(finding, hint="Move detail to other notes", fixable=is_cut, held_back=reason)
    if is_cut and any(movable(memory, note, Rank.ESSENTIAL) for note in sources):
        reason = "only rules, corrections and the newest text remain"
        return replace(finding, hint="Shorten its rules by hand, or move some out", held_back=reason)
    target = posixpath.join(memory.layout.folder_for_parts(finding.path), "part.md")
    cause = why_unprotected(memory, finding.path, target) if not folders_for(memory, finding.path) else ""
    return replace(finding, hint=f"Shorten it by hand: {cause or 'nothing in it can move safely'}.")


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    from memory_guardian.edits.host_format import cap_of, fit_entries
    from memory_guardian.edits.shrink import TARGET_SHARE
    from memory_guardian.edits.staying import Rank
    from memory_guardian.edits.under_cap import bring_under_cap

    for finding in findings:
        if entries := draft.start.layout.entries_of(finding.path):
            fit_entries(draft, finding.path, entries, int(cap_of(draft, finding.path) * TARGET_SHARE))
        else:
            is_selected = finding.held_back and finding.severity is Severity.ERROR
            bring_under_cap(draft, finding.path, Rank.ESSENTIAL if is_selected else Rank.NEEDED)


def _measure(load: Load) -> str:
    limit = f"{load.limit:,} left of the shared total" if load.shared else f"cap {load.limit:,}"
    return f"{load.used:,} {load.unit}, {limit}"


def _cut(memory: Memory, cut: tuple[int, int], load: Load) -> Finding:
    note, (first, last) = memory.documents[load.path], cut
    topics = [note.excerpt(h.line, width=30) for h in note.structure.headings if first <= h.line <= last]
    message = f"{_measure(load)}: the agent will not see lines {first}-{last}"
    message += f" ({wording.listed(topics or [note.excerpt(first, width=40)])})"
    hidden: list[str] = []
    links = memory.view(Links)
    if load.path == memory.layout.main:
        # A hook must not read every note, so it names only those that the cut lines lead to directly.
        reach = links.reachable if memory.focus is None else links.listed
        hidden = sorted(reach() - reach(range(first, last + 1)))
    if hidden:
        message += f", nor find {wording.listed(hidden)}"
    return Finding(
        "not-loaded", Severity.ERROR, load.path, message, "", first, last, tuple(map(Location, hidden))
    )
