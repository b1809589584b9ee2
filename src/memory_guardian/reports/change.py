"""Judge a change: the findings that it brings, less those that someone has accepted."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from memory_guardian import rules
from memory_guardian.model.findings import Finding
from memory_guardian.model.layout import is_markdown
from memory_guardian.model.links import names_of
from memory_guardian.model.memory import Baseline, Memory
from memory_guardian.model.plan import Waiver, joined
from memory_guardian.model.tree import same_bytes
from memory_guardian.model.words import plain
from memory_guardian.rules import DAMAGE, RULES, Rule
from memory_guardian.storage import commit_context, history, journal
from memory_guardian.storage.snapshots import store_of
from memory_guardian.storage.workspace import Workspace

_Key = Callable[[Finding, Memory], str]


@dataclass(frozen=True)
class Transition:
    """A state of memory, and what it is judged against."""

    memory: Memory
    #: The first is the base: its findings are old. Text may be lost from any of them.
    baselines: tuple[Baseline, ...]
    waiver: Waiver
    #: Names of Markdown files outside memory that the change removes.
    removed_outside: Collection[str] = ()


def staged_change(workspace: Workspace, base: str | None = None) -> Transition:
    repo = workspace.require_repo("--staged")
    head, merged = repo.head, commit_context.merged_commits(repo)
    bases = [(head, "HEAD")]
    if head and base:
        bases = [_since(workspace, base, head)]
    elif head and commit_context.is_amending():
        bases.insert(0, (next(iter(repo.parents(head)), None), "HEAD~1"))
    baselines = [Baseline(workspace.at_commit(commit), name) for commit, name in bases]
    if head:
        baselines += [_merged_side(workspace, head, other) for other in merged]
    # Commits that this one takes in, or takes the place of, bring their trailers with them.
    tips = [tip for tip in (head, *merged) if tip and tip != bases[0][0]]
    waiver = joined([journal.awaiting_commit(store_of(workspace)), _trailers(workspace, bases[0][0], tips)])
    removed = [d.path for d in repo.staged_differences if d.new is None and is_markdown(d.path)]
    return Transition(workspace.staged(), tuple(baselines), waiver, removed)


def committed_change(workspace: Workspace, rev: str, base: str | None = None) -> Transition:
    repo = workspace.require_repo("--rev")
    commit = repo.require_commit(rev)
    first, *merged = repo.parents(commit) or [""]
    start, name = _since(workspace, base, commit) if base else (first or None, first[:12])
    baselines = [
        Baseline(workspace.at_commit(start), name),
        *(_merged_side(workspace, first, o) for o in merged if not base),
    ]
    return Transition(workspace.at_commit(commit), tuple(baselines), _trailers(workspace, start, [commit]))


def disk_change(workspace: Workspace, base: str) -> Transition:
    head = workspace.require_repo("--base").require_commit("HEAD")
    start, name = _since(workspace, base, head)
    waiver = joined([journal.awaiting_commit(store_of(workspace)), _trailers(workspace, start, [head])])
    return Transition(workspace.on_disk(), (Baseline(workspace.at_commit(start), name),), waiver)


def all_findings(change: Transition, chosen: Sequence[Rule]) -> list[Finding]:
    """Old findings too, and the loss of text."""
    lines = change.waiver.lines
    baselines = tuple(
        replace(b, given_up=joined([Waiver(b.given_up), Waiver(lines)]).lines) for b in change.baselines
    )
    return list(rules.run(replace(change.memory, baselines=baselines), chosen))


def new_findings(change: Transition, chosen: Sequence[Rule], *, quick: bool) -> list[Finding]:
    """With `quick`, only the notes that the change could affect are read, and only by the quick rules."""
    base = change.baselines[0].memory
    if quick:
        focus = _affected(change.memory, base, change.removed_outside)
        chosen = [rule for rule in chosen if rule.is_quick]
        change, base = replace(change, memory=replace(change.memory, focus=focus)), replace(base, focus=focus)
    found = [f for f in all_findings(change, chosen) if f.fingerprint not in change.waiver.findings]
    firing = {finding.rule for finding in found}
    old = list(rules.run(base, [rule for rule in chosen if rule.id in firing]))
    # Getting better is not new: an index that falls from over its cap to nearly full.
    eased = {(f.rule, f.path, f.severity.rank - 1) for f in old if not f.identity}
    found = [f for f in found if f.identity or (f.rule, f.path, f.severity.rank) not in eased]
    # Old faults are matched where they stand first, so that the one reported is the one that was added.
    for key in (_with_text, _with_path, lambda f, _: f.fingerprint):
        old_keys, new_keys = Counter(key(f, base) for f in old), Counter(key(f, change.memory) for f in found)
        found, old = _beyond(found, old_keys, key, change.memory), _beyond(old, new_keys, key, base)
    return found


def allowed_by_environment() -> set[str]:
    return {rules.rule_named(name).id for name in history.allowed_rules(os.environ.get("GUARDIAN_ALLOW", ""))}


def trailers_due(change: Transition) -> set[str]:
    """The rules for which someone accepted what this commit does."""
    allowed = allowed_by_environment() | change.waiver.rules
    unwaived = new_findings(
        replace(change, waiver=Waiver()), [rule for rule in DAMAGE if rule.id in allowed], quick=True
    )
    # A confirmed loss is recorded even where it is too small to have stopped the commit.
    before, after = change.baselines[0].memory.notes, change.memory.notes
    gives_up = any(path in before and path not in after for path in change.waiver.lines)
    return {finding.rule for finding in unwaived} | ({"lost-content"} if gives_up else set())


def _since(workspace: Workspace, base: str, tip: str) -> tuple[str | None, str]:
    """Where the two lines of history part, so that what the base gained since is not taken for lost."""
    repo = workspace.require_repo("--base")
    commit = repo.require_commit(base)
    start = repo.merge_base(commit, tip) or commit
    return start, start[:12]


def _merged_side(workspace: Workspace, head: str, other: str) -> Baseline:
    """Of the other side of a merge, only what it wrote since the branches parted can be lost here."""
    theirs = workspace.at_commit(other)
    parted = workspace.at_commit(workspace.require_repo("A merge").merge_base(head, other))
    changed = theirs.differs_from(parted)
    older = frozenset().union(*(parted.notes[path].plain_set for path in changed if path in parted.notes))
    untouched = [(path, None) for path in theirs.notes if path not in changed]
    return Baseline(theirs.with_files(untouched), "", dict.fromkeys(changed, older))


def _trailers(workspace: Workspace, start: str | None, tips: Sequence[str]) -> Waiver:
    """What the commits after `start` declared with a Guardian-Allow trailer."""
    if not tips:
        return Waiver()
    repo, found = workspace.require_repo("Reading history"), []
    revisions = [*tips, *([f"^{start}"] if start else [])]
    for commit in history.commits(
        repo, revisions, [""], "--full-history", "-i", f"--grep={history.TRAILER}:"
    ):
        before, after = workspace.at_commit(next(iter(commit.parents), None)), workspace.at_commit(commit.id)
        changed = [
            path
            for path in after.differs_from(before)
            if path in before.notes and "lost-content" in commit.allows
        ]
        lines = {
            p: before.notes[p].plain_set - (after.notes[p].plain_set if p in after.notes else set())
            for p in changed
        }
        allowed = [RULES[name] for name in commit.allows if name in RULES]
        brought = new_findings(Transition(after, (Baseline(before, ""),), Waiver(lines)), allowed, quick=True)
        found.append(Waiver(lines, [finding.fingerprint for finding in brought]))
    return joined(found)


def _affected(memory: Memory, base: Memory, removed_outside: Collection[str]) -> set[str]:
    """The files that changed, and the notes that may refer to a name that is gone."""
    ours, theirs = memory.tree.files, base.tree.files
    changed = {path for path in {*ours, *theirs} if not same_bytes(ours.get(path), theirs.get(path))}
    gone = {os.path.basename(path)[:-3] for path in removed_outside}
    for path in changed & base.notes.keys():
        old, new = base.notes[path], memory.notes.get(path)
        if new is None:
            gone |= {old.stem, *names_of(old)}
        elif not new.text.startswith(old.text[:2_000]):
            gone |= names_of(old) - names_of(new)
    if not gone:
        return changed
    # A wikilink may spell a name in any way, but it must hold each of its words.
    spellings = [
        words
        for name in gone
        for words in (plain(name).split(), [quote(name, errors="surrogateescape").lower()])
        if words
    ]
    for path, note in memory.notes.items():
        text = note.text.lower()
        if len(spellings) > 100 or any(all(word in text for word in words) for words in spellings):
            changed.add(path)
    return changed


def _with_path(finding: Finding, _: Memory) -> str:
    return f"{finding.fingerprint}\0{finding.path}"


def _with_text(finding: Finding, memory: Memory) -> str:
    note = memory.documents.get(finding.path)
    text = note.text_of(finding.line, (finding.end_line or finding.line)) if note and finding.line else ""
    return f"{_with_path(finding, memory)}\0{hash(text)}"


def _beyond(findings: Iterable[Finding], counts: Counter[str], key: _Key, memory: Memory) -> list[Finding]:
    """The findings that are left once each of `counts` has cancelled one."""
    left = []
    for finding in findings:
        name = key(finding, memory)
        counts[name] -= 1
        if counts[name] < 0:
            left.append(finding)
    return left
