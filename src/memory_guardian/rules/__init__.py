"""The table of rules. Each is a module, whose docstring is its page in the manual.

A module has `find(memory)`, which yields findings. If some of them are `fixable`, it also has `fix(draft,
findings)`, which fixes those, and `FIX`, a few words that describe the fix. It may have
`find_fixable(memory)`, if that is much less work than `find`, and `COSTLY`, the views of memory that are slow
enough to compute in a forked process.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import cycle, islice
from types import ModuleType

from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import Change
from memory_guardian.errors import GuardianError, UnprotectedMoveError
from memory_guardian.memory.findings import Finding, Location, Severity, guardian
from memory_guardian.memory.memory import Memory
from memory_guardian.text.paths import matches
from memory_guardian.text.wording import nearest


@dataclass(frozen=True)
class Rule:
    id: str
    #: Only damage can stop a commit. The rest is upkeep.
    is_damage: bool
    #: Whether its cost depends on the size of the change, not of all memory. Only such rules run in the hook.
    is_quick: bool

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.id.replace('-', '_')}")

    @property
    def costly_views(self) -> tuple[Callable[[Memory], object], ...]:
        return getattr(self.module, "COSTLY", ())

    @property
    def kind(self) -> str:
        return "damage" if self.is_damage else "upkeep"

    @property
    def explanation(self) -> str:
        return (self.module.__doc__ or self.id).strip()

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n")[0]


RULES = {
    rule.id: rule
    for rule in (
        Rule("lost-content", is_damage=True, is_quick=True),
        Rule("secret", is_damage=True, is_quick=True),
        Rule("conflict-marker", is_damage=True, is_quick=True),
        Rule("unreadable", is_damage=True, is_quick=True),
        Rule("garbled", is_damage=True, is_quick=True),
        Rule("hidden-text", is_damage=True, is_quick=True),
        Rule("dead-link", is_damage=True, is_quick=True),
        Rule("not-loaded", is_damage=True, is_quick=True),
        Rule("forgotten", is_damage=False, is_quick=True),
        Rule("conflicted-copy", is_damage=False, is_quick=False),
        Rule("stranded", is_damage=False, is_quick=False),
        Rule("stale-path", is_damage=False, is_quick=False),
        Rule("orphan", is_damage=False, is_quick=False),
        Rule("unindexed", is_damage=False, is_quick=False),
        Rule("duplicate", is_damage=False, is_quick=False),
        Rule("contradiction", is_damage=False, is_quick=False),
        Rule("outdated", is_damage=False, is_quick=False),
        Rule("file-too-long", is_damage=False, is_quick=True),
        Rule("memory-size", is_damage=False, is_quick=False),
        Rule("stale-session", is_damage=False, is_quick=False),
        Rule("frontmatter", is_damage=False, is_quick=True),
        Rule("unportable-name", is_damage=False, is_quick=False),
        Rule("bulky-entry", is_damage=False, is_quick=False),
        Rule("session-date", is_damage=False, is_quick=False),
        Rule("session-name", is_damage=False, is_quick=False),
        Rule("session-folder", is_damage=False, is_quick=False),
        Rule("session-count", is_damage=False, is_quick=False),
        Rule("session-disk", is_damage=False, is_quick=False),
    )
}
DAMAGE = tuple(rule for rule in RULES.values() if rule.is_damage)
#: Damaged text is repaired before it is moved. Files are shortened last, after every fix that adds to them.
_FIX_ORDER = (
    *("stranded", "unreadable", "garbled", "hidden-text", "conflict-marker", "conflicted-copy", "secret"),
    *("frontmatter", "bulky-entry", "duplicate", "stale-path", "dead-link"),
    *("stale-session", "memory-size", "session-count", "session-disk", "session-folder"),
    *("orphan", "unindexed", "not-loaded", "file-too-long"),
)
_MOST_ROUNDS = 5
_MOVES_TEXT = ("not-loaded", "file-too-long", "memory-size", "session-count", "session-disk")


def rule_named(name: str) -> Rule:
    """Return the rule with this id. For an unknown id, raise an error that names the closest one."""
    if name.lower() not in RULES:
        raise GuardianError(
            f"There is no rule '{name}'; the nearest is '{nearest(name, RULES)}'.",
            "`guardian explain` lists them.",
        )
    return RULES[name.lower()]


def choose(select: Iterable[str] = (), ignore: Iterable[str] = ()) -> list[Rule]:
    """Return the rules chosen by --select and --ignore. Each value may be a comma-separated list of ids."""
    selected, ignored = (
        {rule_named(n) for text in names for n in text.replace(",", " ").split()}
        for names in (select, ignore)
    )
    return [rule for rule in RULES.values() if rule not in ignored and (rule in selected or not selected)]


def run(memory: Memory, rules: Iterable[Rule], *, with_a_fix: bool = False) -> Iterator[Finding]:
    """Run the rules and yield their findings at the configured level, except the silenced ones."""
    for rule in rules:
        level = memory.config.rules.get(rule.id)
        if level == "off":
            continue
        find = getattr(rule.module, "find_fixable", rule.module.find) if with_a_fix else rule.module.find
        for finding in find(memory):
            if (finding.fixable or finding.held_back) and memory.layout.is_hosts_own:
                finding = replace(
                    finding,
                    fixable=False,
                    held_back="",
                    hint=f"{memory.layout.name} writes this file itself: ask it to fix this.",
                )
            has_a_fix = finding.fixable or finding.held_back
            if (with_a_fix and not has_a_fix) or _is_silenced(memory, finding):
                continue
            if has_a_fix and not finding.remedy:
                # Suggest plain `fix` here: --select would also make the moves that are skipped by default.
                is_plain = finding.fixable and rule.id in _MOVES_TEXT
                finding = replace(
                    finding, remedy=guardian("fix", *([] if is_plain else ["--select", rule.id]))
                )
            yield replace(finding, severity=Severity(level)) if level else finding


def mend(
    draft: Draft,
    rules: Collection[Rule],
    obstacle: Callable[[Sequence[Change]], str] = lambda _: "",
    *,
    are_selected: bool = False,
) -> Counter[str]:
    """Apply these rules' fixes until nothing changes, and return how many findings each rule fixed.

    `obstacle` returns the reason why some changes must not be made. That fix is then skipped, with a remark.
    """
    mended: Counter[str] = Counter()
    chosen = [RULES[name] for name in _FIX_ORDER if RULES[name] in rules]
    idle = 0  # how many rules in a row have changed nothing
    for rule in islice(cycle(chosen), _MOST_ROUNDS * len(chosen)):
        trial = draft.copy()
        found = [f for f in run(draft.memory, [rule], with_a_fix=True) if f.fixable or are_selected]
        found = [finding for finding in found if finding.path not in draft.held]
        try:
            if found:
                rule.module.fix(trial, found)
            changed = trial.changed_since(draft)
            cause = obstacle(changed) if changed else ""
        except UnprotectedMoveError as error:
            changed, cause = [], str(error)
        if cause:
            draft.remarks.append(f"{rule.id} was not fixed: {cause}")
        elif changed:
            draft.adopt(trial)
            mended[rule.id] = mended[rule.id] or len(found)
            idle = -1
        if (idle := idle + 1) == len(chosen):
            break
    return mended


def _is_silenced(memory: Memory, finding: Finding) -> bool:
    patterns = memory.config.ignore.get(finding.rule, ())
    if finding.rule == "lost-content":  # the rule checks ignore comments itself, as of before the loss
        return matches(finding.path, patterns)
    # Silencing either of the two statements silences the finding.
    twins = finding.related if finding.rule in ("duplicate", "contradiction") else ()
    for place in (Location(finding.path, finding.line), *twins):
        note = memory.documents.get(place.path)
        if matches(place.path, patterns) or (note and note.silences(finding.rule, place.line)):
            return True
    return False
