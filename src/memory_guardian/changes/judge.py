"""Compute the findings that a change to memory introduces, excluding those that were accepted."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from memory_guardian import rules
from memory_guardian.analysis.damage import find_losses
from memory_guardian.analysis.links import names_of
from memory_guardian.analysis.loss import Loss
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.tree import same_bytes
from memory_guardian.memory.waiver import Removal, Waiver, joined
from memory_guardian.rules import Rule
from memory_guardian.text.words import plain

_Key = Callable[[Finding, Memory], str]


@dataclass(frozen=True)
class Transition:
    """A change to memory: the resulting state, and the earlier states that it is compared with."""

    memory: Memory
    #: Findings in the first baseline are not new. Losses are checked against every baseline.
    baselines: tuple[Baseline, ...]
    #: The damage in this change that someone has accepted.
    waiver: Waiver = field(default_factory=Waiver)
    #: Names of Markdown files outside memory that the change removes.
    removed_outside: Collection[str] = ()
    #: The notes that a pull or a merge changed. A guard may report their losses, but never repairs them.
    pulled: Collection[str] = ()

    @property
    def compared(self) -> Memory:
        """The resulting memory with its baselines attached, as the rules expect it."""
        baselines = (replace(one, waiver=joined([one.waiver, self.waiver])) for one in self.baselines)
        return replace(self.memory, baselines=tuple(baselines))


def between(before: Memory, after: Memory) -> Transition:
    """Return the change from one state of memory to another, such as a write or a plan."""
    return Transition(after, (Baseline(before, ""),))


def losses_in(change: Transition) -> list[Loss]:
    """Return the losses that nobody has accepted, starting with those against the newest baseline."""
    memory = change.compared
    return [loss for baseline in reversed(memory.baselines) for loss in find_losses(baseline, memory)]


def removed_between(before: Memory, after: Memory) -> Waiver:
    """Return a waiver for every line that a note has in one state and lacks in the other."""
    changed = filter(None, map(before.documents.get, after.differs_from(before)))
    pairs = ((old, after.documents.get(old.path)) for old in changed)
    return Waiver(
        tuple(Removal(old.path, old.plain_set - (new.plain_set if new else set())) for old, new in pairs)
    )


def all_findings(change: Transition, chosen: Sequence[Rule]) -> list[Finding]:
    """Return all findings in the resulting memory, whether new or not."""
    return list(rules.run(change.compared, chosen))


def new_findings(change: Transition, chosen: Sequence[Rule], *, quick: bool) -> list[Finding]:
    """Return the findings that the change introduces.

    With `quick`, run only the quick rules, and only on the notes that the change could affect.
    """
    base = change.baselines[0].memory
    if quick:
        focus = _affected(change.memory, base, change.removed_outside)
        chosen = [rule for rule in chosen if rule.is_quick]
        change, base = replace(change, memory=replace(change.memory, focus=focus)), replace(base, focus=focus)
    found = [f for f in all_findings(change, chosen) if f.fingerprint not in change.waiver.findings]
    firing = {finding.rule for finding in found}
    old = list(rules.run(base, [rule for rule in chosen if rule.id in firing]))
    # An improvement is not a new finding, as when an index shrinks from over its cap to nearly full.
    eased = {(f.rule, f.path, f.severity.rank - 1) for f in old if not f.identity}
    found = [f for f in found if f.identity or (f.rule, f.path, f.severity.rank) not in eased]
    # Match old findings by text and path first, so that the one left to report is the one that was added.
    for key in (_with_text, _with_path, lambda f, _: f.fingerprint):
        old_keys, new_keys = Counter(key(f, base) for f in old), Counter(key(f, change.memory) for f in found)
        found, old = _beyond(found, old_keys, key, change.memory), _beyond(old, new_keys, key, base)
    return found


def _affected(memory: Memory, base: Memory, removed_outside: Collection[str]) -> set[str]:
    """Return the changed files, and the notes that may refer to a removed name."""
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
    """Return the findings that remain after cancelling as many of each key as `counts` has."""
    left = []
    for finding in findings:
        name = key(finding, memory)
        counts[name] -= 1
        if counts[name] < 0:
            left.append(finding)
    return left
