"""`check`: run the rules on each memory. Text, JSON, SARIF and the exit code all come from one `Verdict`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby

from memory_guardian import rules
from memory_guardian.api.places import memories_at, memory_in_home
from memory_guardian.api.second_core import start_views
from memory_guardian.audit import ledger
from memory_guardian.changes import commit_context
from memory_guardian.changes.commits import committed_change, disk_change, staged_change
from memory_guardian.changes.judge import all_findings, new_findings
from memory_guardian.changes.uncommitted import with_baselines
from memory_guardian.errors import GuardianError, NoMemoryError
from memory_guardian.git.repo import is_in_hook
from memory_guardian.guard.trailers import allowed_by_environment
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.rules import Rule
from memory_guardian.store.snapshots import former_credentials
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace import discovery
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.strays import strays_of
from memory_guardian.workspace.workspace import Workspace, spelled_out

_LOSS = rules.RULES["lost-content"]


@dataclass(frozen=True)
class Scope:
    """Which state of memory is judged, and by which rules. By default: the disk, by every rule."""

    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    staged: bool = False
    rev: str | None = None
    #: Report only what is new since this commit.
    base: str | None = None
    #: For a commit: leave out the upkeep rules that read all of memory. They cannot change the verdict.
    quick: bool = False
    #: Whether slow work may run in forked processes. Safe only in a program without threads.
    may_fork: bool = False

    @property
    def only_new(self) -> bool:
        return self.staged or self.base is not None


@dataclass(frozen=True)
class Judged:
    workspace: Workspace
    memory: Memory
    #: The findings, with paths relative to this memory's own root.
    findings: tuple[Finding, ...]

    @property
    def shown(self) -> Sequence[Finding]:
        """The findings, with their paths as reports display them."""
        if not self.workspace.shown_as:
            return self.findings
        shown = self.workspace.shown
        return [
            replace(f, path=shown(f.path), related=tuple(replace(r, path=shown(r.path)) for r in f.related))
            for f in self.findings
        ]


@dataclass(frozen=True)
class Verdict:
    scope: Scope
    memories: tuple[Judged, ...]

    @property
    def findings(self) -> list[Finding]:
        """The findings of all the memories, sorted by rule, with their paths as reports display them."""
        order = {rule: position for position, rule in enumerate(rules.RULES)}
        return sorted((f for judged in self.memories for f in judged.shown), key=lambda f: order[f.rule])

    def failing(self, fail_on: Severity = Severity.ERROR) -> list[Finding]:
        """Return the findings that fail the check. With --staged or --base, only damage can fail it."""
        counted = (f for f in self.findings if not self.scope.only_new or rules.RULES[f.rule].is_damage)
        return [finding for finding in counted if finding.severity.rank >= fail_on.rank]


def judge(workspaces: Sequence[Workspace], scope: Scope) -> Verdict:
    """Return the verdict on these memories, in their order."""
    by_root = groupby(workspaces, key=lambda workspace: workspace.root)
    return Verdict(scope, tuple(one for _, siblings in by_root for one in _judge_root(list(siblings), scope)))


def _judge_root(workspaces: Sequence[Workspace], scope: Scope) -> list[Judged]:
    """Judge the memories at one root. A fault in an instruction file, which they share, is reported once."""
    chosen = rules.choose(scope.select, scope.ignore)
    earlier = _as_set_before(workspaces, scope) if _LOSS in chosen else []
    rest = [rule for rule in chosen if not earlier or rule is not _LOSS]
    judged, seen = dict[str, Judged](), set[tuple[str, str, int | None]]()
    for workspace, own in (*((one, rest) for one in workspaces), *((one, [_LOSS]) for one in earlier)):
        if scope.staged and scope.quick and not scope.base and not commit_context.touches_memory(workspace):
            continue
        memory, found = _findings(workspace, scope, own)
        new = [finding for finding in found if (finding.rule, finding.path, finding.line) not in seen]
        seen.update((f.rule, f.path, f.line) for f in new if f.path in workspace.layout.instructions)
        so_far = judged.get(workspace.layout.folder) or Judged(workspace, memory, ())
        judged[workspace.layout.folder] = replace(
            so_far, findings=(*so_far.findings, *spelled_out(workspace, new))
        )
    return list(judged.values())


def _as_set_before(workspaces: Sequence[Workspace], scope: Scope) -> list[Workspace]:
    """Return the workspaces with the settings from before the change, if the change alters them.

    Losses are judged by the old settings, so that a change cannot silence its own loss.
    """
    repo = workspaces[0].usable_repo if workspaces and (scope.only_new or scope.rev) else None
    if repo is None or repo.head is None:
        return []
    if scope.staged and not scope.base and not any(is_markdown(d.path) for d in repo.staged_differences):
        return []
    tip = repo.require_commit(scope.rev) if scope.rev else None
    base = (
        repo.merge_base(repo.require_commit(scope.base), tip or repo.head)
        if scope.base
        else tip and f"{tip}^"
    )
    return discovery.as_set_before(workspaces[0], base or repo.head, tip)


def check(place: Place, scope: Scope) -> Verdict:
    """Check the memories at a place, and return the verdict."""
    try:
        return judge(memories_at(place, scope.rev, in_git_only=scope.only_new or bool(scope.rev)), scope)
    except NoMemoryError:
        if scope.staged and is_in_hook():  # another tool's hook also runs on branches that have no memory
            return Verdict(scope, ())
        raise


def check_all(place: Place, scope: Scope) -> tuple[list[Verdict], list[str]]:
    """Check every memory of this user. Return the verdicts, and an error for each that cannot be checked."""
    verdicts, failures = [], []
    rules.choose(scope.select, scope.ignore)
    for root, layout in discovery.all_of_user().items():
        try:
            verdicts.append(judge([memory_in_home(place, root, layout)], scope))
        except GuardianError as error:
            failures.append(f"{root}: {error}")
    if not verdicts and not failures:
        raise NoMemoryError(
            "No host keeps memory in this user's home folder.", "Name a folder: guardian check DIR"
        )
    return verdicts, failures


def _findings(workspace: Workspace, scope: Scope, chosen: Sequence[Rule]) -> tuple[Memory, list[Finding]]:
    if scope.staged:
        change = staged_change(workspace, scope.base)
        chosen = [rule for rule in chosen if rule.id not in allowed_by_environment()]
    elif scope.rev is not None:
        change = committed_change(workspace, scope.rev, scope.base)
    elif scope.base is not None:
        change = disk_change(workspace, scope.base)
    else:
        memory = _on_disk(workspace, chosen, may_fork=scope.may_fork)
        # Rules that may have to wait for a forked process go last.
        return memory, list(rules.run(memory, sorted(chosen, key=lambda rule: bool(rule.costly_views))))
    found = (
        new_findings(change, chosen, quick=scope.quick) if scope.only_new else all_findings(change, chosen)
    )
    return change.memory, found


def _on_disk(workspace: Workspace, chosen: Sequence[Rule], *, may_fork: bool) -> Memory:
    former, strays = cache(partial(former_credentials, workspace)), cache(partial(strays_of, workspace))
    memory = replace(workspace.on_disk(), former_credentials=former, strays=strays)
    memory = replace(memory, open_verdicts=partial(ledger.open_verdicts, workspace, memory))
    switched_on = (rule for rule in chosen if memory.config.rules.get(rule.id) != "off")
    views = dict.fromkeys(view for rule in switched_on for view in rule.costly_views)
    awaited = start_views(memory, views) if may_fork else {}
    if _LOSS in chosen or not memory.notes:
        memory = with_baselines(workspace, memory)
    memory.expect(awaited)
    folder = workspace.config.paths.memory
    had_notes = any(baseline.memory.notes for baseline in memory.baselines)
    if folder and not memory.tree.exists(folder) and not had_notes:
        raise NoMemoryError(
            f"paths.memory names {folder}, which does not exist.", f"Fix it in {CONFIG_FILE}."
        )
    return memory
