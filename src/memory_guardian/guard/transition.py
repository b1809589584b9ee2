"""The findings that a change to memory brings, less those that someone has accepted."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from memory_guardian import rules
from memory_guardian.analysis.links import names_of
from memory_guardian.edits.waiver import Waiver, joined
from memory_guardian.memory.findings import Finding
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.tree import same_bytes
from memory_guardian.rules import Rule
from memory_guardian.text.words import plain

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
