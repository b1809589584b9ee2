"""The table of rules. Each is one pure function, and its module's docstring is its page in the manual."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType

from memory_guardian.errors import GuardianError
from memory_guardian.memory.findings import Finding, Location, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text.paths import matches
from memory_guardian.text.wording import nearest


@dataclass(frozen=True)
class Rule:
    id: str
    #: Only damage can stop a commit. The rest is upkeep.
    is_damage: bool
    #: Whether its work follows the size of a change, which is what lets it run in the hook.
    is_quick: bool

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.id.replace('-', '_')}")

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
        Rule("dead-link", is_damage=True, is_quick=True),
        Rule("not-loaded", is_damage=True, is_quick=True),
        Rule("orphan", is_damage=False, is_quick=False),
        Rule("unindexed", is_damage=False, is_quick=False),
        Rule("duplicate", is_damage=False, is_quick=False),
        Rule("contradiction", is_damage=False, is_quick=False),
        Rule("file-too-long", is_damage=False, is_quick=True),
        Rule("memory-size", is_damage=False, is_quick=False),
        Rule("stale-session", is_damage=False, is_quick=False),
        Rule("frontmatter", is_damage=False, is_quick=True),
        Rule("session-name", is_damage=False, is_quick=False),
        Rule("session-folder", is_damage=False, is_quick=False),
        Rule("session-count", is_damage=False, is_quick=False),
        Rule("session-disk", is_damage=False, is_quick=False),
    )
}
DAMAGE = tuple(rule for rule in RULES.values() if rule.is_damage)


def rule_named(name: str) -> Rule:
    """The rule with this id. For an unknown one, the error names the nearest."""
    if name.lower() not in RULES:
        raise GuardianError(
            f"There is no rule '{name}'; the nearest is '{nearest(name, RULES)}'.",
            "`guardian explain` lists them.",
        )
    return RULES[name.lower()]


def choose(select: Iterable[str] = (), ignore: Iterable[str] = ()) -> list[Rule]:
    """The rules that --select and --ignore leave. Each value may hold several ids, with commas between."""
    selected, ignored = (
        {rule_named(n) for text in names for n in text.replace(",", " ").split()}
        for names in (select, ignore)
    )
    return [rule for rule in RULES.values() if rule not in ignored and (rule in selected or not selected)]


def run(memory: Memory, rules: Iterable[Rule]) -> Iterator[Finding]:
    """Findings at the level that the settings give them, without those that were silenced."""
    for rule in rules:
        level = memory.config.rules.get(rule.id)
        if level == "off":
            continue
        for finding in rule.module.find(memory):
            if not _is_silenced(memory, finding):
                yield replace(finding, severity=Severity(level)) if level else finding


def _is_silenced(memory: Memory, finding: Finding) -> bool:
    patterns = memory.config.ignore.get(finding.rule, ())
    # Either of two statements can speak for the pair.
    twins = finding.related if finding.rule in ("duplicate", "contradiction") else ()
    for place in (Location(finding.path, finding.line), *twins):
        note = memory.documents.get(place.path)
        if matches(place.path, patterns) or (note and note.silences(finding.rule, place.line)):
            return True
    return False
