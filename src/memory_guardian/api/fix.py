"""`fix`: propose one plan that fixes every fixable finding, and predict the findings that will remain."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from memory_guardian import rules
from memory_guardian.api.check import Judged, Scope, Verdict, judge
from memory_guardian.api.judgements import Judgement, summary_lines
from memory_guardian.api.places import memories_at
from memory_guardian.api.proposals import Proposal, propose
from memory_guardian.api.report import Summary, summary_of
from memory_guardian.changes.finish import finish
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import Change
from memory_guardian.edits.staying import mark_to_keep
from memory_guardian.guard import upkeep
from memory_guardian.memory.config import CONFIG_FILE
from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.tree import File
from memory_guardian.recovery.undo import resume
from memory_guardian.store import journal
from memory_guardian.store.preconditions import obstacle
from memory_guardian.store.snapshots import store_of
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.strays import named_stray
from memory_guardian.workspace.workspace import Workspace, spelled_out

#: Their fix is the same as that of `stale-session`, so leaving that out leaves them out too.
_ALSO_ARCHIVE = ("memory-size", "session-count", "session-disk")

_SUMMARY = "Fix memory"


@dataclass(frozen=True)
class Mend:
    """One kind of fix: its rule, how many findings it fixes, and what it does."""

    rule: str
    findings: int
    does: str


@dataclass(frozen=True)
class Repair:
    proposal: Proposal
    mends: tuple[Mend, ...]
    before: Summary
    after: Summary
    #: The findings that will remain.
    left: tuple[Finding, ...]
    #: The sections that leave a loaded file, each as that file's path and the section's title.
    unloaded: tuple[tuple[str, str], ...] = ()
    #: A summary line for each step that a reviewer decided: promotion and audit.
    reviewed: tuple[str, ...] = ()

    @property
    def did(self) -> str:
        """A short summary of what the repair does."""
        fixes = ", ".join(f"{mend.findings:,} {mend.rule}" for mend in self.mends)
        return "; ".join(filter(None, (*self.reviewed, fixes and f"Fixed: {fixes}"))) or "Nothing to change"


@dataclass(frozen=True)
class Wishes:
    """The user's options for `fix`. A section is given as its file's path and its title."""

    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    #: The sections to mark with guardian-keep.
    keep: Sequence[tuple[str, str]] = ()
    #: What a reviewer has said about each memory, by its folder.
    judgements: Mapping[Path, Judgement] = field(default_factory=dict)
    commit: bool = False


def examine(place: Place, earlier: Path | None = None) -> Verdict:
    """Run every rule at a place, as the input to `propose_fix`. `earlier` is the folder given to --from."""
    verdict = judge(memories_at(replace(place, expects_memory=earlier is not None)), Scope())
    if earlier is None:
        return verdict
    # The memory that the host keeps for the project is the one that its agent loads.
    target = next((one for one in verdict.memories if one.workspace.project), verdict.memories[0])
    stray = named_stray(target.workspace, earlier)
    filled = replace(target, memory=replace(target.memory, strays=lambda: [stray]))
    others = (one for one in verdict.memories if one.workspace.folder != Path(stray.folder))
    return replace(verdict, memories=tuple(filled if one is target else one for one in others))


def propose_fix(verdict: Verdict, wishes: Wishes) -> Repair:
    """Propose the fixes of the chosen rules. The before and after figures count all rules."""
    chosen, unloaded = rules.choose(wishes.select, wishes.ignore), list[tuple[str, str]]()
    if not wishes.select and rules.RULES["stale-session"] not in chosen:
        chosen = [rule for rule in chosen if rule.id not in _ALSO_ARCHIVE]
    action = next(
        (repo.unfinished_action for one in verdict.memories if (repo := one.workspace.usable_repo)), ""
    )
    if action and any(finding.rule == "conflict-marker" for finding in verdict.findings):
        chosen = [rule for rule in chosen if rule.id == "conflict-marker"]
    parts, afterwards, mended = [], [], Counter[str]()
    reviewed = Counter[str]()
    # The memories at one root share its instruction files, so each starts from what the last one wrote.
    instructions: dict[Path, dict[str, File | None]] = {}
    for judged in verdict.memories:
        workspace = judged.workspace
        shared = instructions.setdefault(workspace.root, {})
        start = (
            replace(judged.memory.with_files(shared.items()), baselines=judged.memory.baselines)
            if shared
            else judged.memory
        )
        judgement = wishes.judgements.get(workspace.folder)
        draft = Draft(start, _held(judged), judgement.needed if judgement else ())
        reviewed += judgement.apply_to(draft) if judgement else Counter()
        killed = journal.unfinished(store_of(workspace))
        if killed and killed.summary.startswith(_SUMMARY):
            resume(workspace, draft, killed)
        for path, title in ((path.removeprefix(workspace.shown_as), title) for path, title in wishes.keep):
            if path in start.documents and path not in shared:
                mark_to_keep(draft, path, title)
        mended += rules.mend(draft, chosen, partial(_obstacle, workspace), are_selected=bool(wishes.select))
        unloaded += ((workspace.shown(path), title) for path, title in draft.unloaded)
        if action and mended:
            draft.remarks.append(f"Then `git add` the merged notes, and run: git {action} --continue")
        parts.append(finish(workspace, draft, _SUMMARY))
        plan = parts[-1].plan
        shared |= {path: file for path, file in plan.results if path in workspace.layout.instructions}
        afterwards.append(judged if plan.is_empty else _afterwards(judged, draft.memory))
    after = Verdict(verdict.scope, tuple(afterwards))
    mends = [Mend(rule, number, rules.RULES[rule].module.FIX) for rule, number in mended.items()]
    summary = f"{_SUMMARY}: {', '.join(mend.rule for mend in mends)}" if mends else _SUMMARY
    parts = [replace(part, plan=replace(part.plan, summary=summary)) for part in parts]
    return Repair(
        propose(parts, commit=wishes.commit),
        tuple(mends),
        summary_of(verdict.memories),
        summary_of(afterwards),
        tuple(after.findings),
        tuple(dict.fromkeys(unloaded)),
        tuple(summary_lines(reviewed, verdict.memories[0].workspace.command("audit", alone=False))),
    )


def close(repair: Repair, judgements: Iterable[Judgement]) -> None:
    """Record that a repair has been carried out."""
    for judgement in judgements:
        judgement.close()
    for workspace in (part.workspace for part in repair.proposal.parts):
        upkeep.update(workspace, last_ran=str(workspace.today), did=repair.did, failure="")


def _obstacle(workspace: Workspace, changes: Sequence[Change]) -> str:
    """Return why these changes must not be made, or "" if they may.

    The reasons are a path that cannot be written, and text that would move to a file that git ignores.
    """
    if cause := next(filter(None, (obstacle(workspace, change.path) for change in changes)), ""):
        return cause
    notes = [change for change in changes if is_markdown(change.path)]
    giving = {c.path for c in notes if c.before and (not c.after or c.after.size < c.before.size)}
    new = {change.path for change in notes if not change.before}
    ignored = workspace.repo.ignored_among(giving | new) if workspace.repo and giving and new else set()
    if giving - ignored and new & ignored:
        return (
            f"text would move from {min(giving - ignored)} to {min(new & ignored)}, which git ignores. "
            f"Have git track that folder, or name another under paths in {CONFIG_FILE}."
        )
    return ""


def _held(judged: Judged) -> set[str]:
    """Return the paths that `fix` must not change: notes that have just lost text, and symbolic links."""
    root = judged.workspace.root
    lost = {f.path for f in judged.findings if f.rule == "lost-content" and f.severity is Severity.ERROR}
    return lost | {f.path for f in judged.findings if f.fixable and (root / f.path).is_symlink()}


def _afterwards(judged: Judged, memory: Memory) -> Judged:
    """Return the findings for memory as it will be after the fix.

    The `lost-content` findings are carried over, since a fix neither loses nor restores text.
    """
    lost = [finding for finding in judged.findings if finding.rule == "lost-content"]
    found = rules.run(memory, rules.choose(ignore=["lost-content"]))
    return Judged(judged.workspace, memory, (*lost, *spelled_out(judged.workspace, found)))
