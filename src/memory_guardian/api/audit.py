"""`audit`: choose the statements to check, have them judged, and propose marking the untrue ones."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from memory_guardian import rules
from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.evidence import Excerpt, words_of
from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.api.places import memories_at, memories_holding
from memory_guardian.api.proposals import Proposal, propose
from memory_guardian.asking.brief import Answer, answer_in, why_no_answer
from memory_guardian.asking.reviewer import Reviewer
from memory_guardian.audit import ledger
from memory_guardian.audit.answer import take
from memory_guardian.audit.brief import AuditBrief, brief_for, in_batches, statements_in
from memory_guardian.audit.ledger import Ledger, with_project_instructions
from memory_guardian.audit.marks import mark, tidy
from memory_guardian.changes.finish import finish
from memory_guardian.edits.draft import Draft
from memory_guardian.errors import GuardianError
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.verdicts import Untrue
from memory_guardian.rules import RULES
from memory_guardian.text import wording
from memory_guardian.text.paths import is_within
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Audit:
    """The audit of one memory."""

    workspace: Workspace
    memory: Memory
    notes: tuple[Note, ...]
    ledger: Ledger

    @property
    def verdicts(self) -> list[Untrue]:
        """The verdicts that are open, and whose statements have not changed."""
        known = self.memory.documents
        return [one for one in self.ledger.verdicts if one.path in known and one.block_in(known[one.path])]

    @cached_property
    def evidence(self) -> Memory:
        """The memory, plus the notes of the other memories at its root, such as other subagents'."""
        others = [one.on_disk() for one in self.workspace.with_siblings()[1:]]
        if not others:
            return self.memory
        tree = self.memory.with_files((n.path, n.file) for one in others for n in one.notes.values()).tree
        dates = {
            path: day for one in (*others, self.memory) for path, day in one.tree.history.authored().items()
        }
        return self.memory.at(replace(tree, history=replace(tree.history, authored=lambda: dates)))

    def batches(self) -> list[list[Excerpt]]:
        """Return the statements that are not judged yet, in batches."""
        judged = set(self.ledger.judged)
        return in_batches(
            [one for one in statements_in(self.notes) if one.note.statement_digests[one.block] not in judged]
        )

    def briefs(self, elsewhere: int = 0) -> Iterator[AuditBrief]:
        """Yield a brief for each batch. `elsewhere` is how many statements wait in other memories."""
        batches = self.batches()
        for number, batch in enumerate(batches, 1):
            yield brief_for(self.evidence, batch, elsewhere + sum(map(len, batches[number:])))

    def statement_of(self, untrue: Untrue) -> str:
        """Return the words of the statement that an open verdict is about."""
        note = self.memory.documents[untrue.path]
        block = untrue.block_in(note)
        return words_of(Excerpt(note, block)) if block else ""

    @cached_property
    def read_only(self) -> Collection[str]:
        """The paths of the project's instruction files, which are audited but are not part of this memory."""
        return self.workspace.project_instructions().keys()

    def file_of(self, note: Note) -> Path:
        """Return where one of the notes is on the disk."""
        project = self.workspace.project if note.path in self.read_only else None
        return (project or self.workspace.root) / note.path

    def save(self) -> None:
        ledger.save(self.workspace, self.ledger)


def audits_at(place: Place, typed: Sequence[str] = ()) -> list[Audit]:
    """Return an audit for each memory at a place: of the `typed` paths, or else of the loaded files."""
    found, seen = [], set[Path]()
    for workspace, paths in _chosen(place, typed):
        audit = audit_of(workspace, workspace.on_disk(), paths)
        own = tuple(note for note in audit.notes if audit.file_of(note) not in seen)
        seen.update(map(audit.file_of, own))
        found.append(replace(audit, notes=own))
    return found


def _chosen(place: Place, typed: Sequence[str]) -> list[tuple[Workspace, list[str]]]:
    """Return each memory with its typed paths, which may name the instruction files of its project."""
    instructions = {
        (workspace.project / path).resolve(): (workspace, path)
        for workspace in (memories_at(place) if typed else ())
        for path in workspace.project_instructions()
        if workspace.project
    }
    named = {text: instructions.get((place.folder / text).resolve()) for text in typed}
    notes = [text for text in typed if not named[text]]
    chosen = dict(memories_holding(place, notes)) if notes or not typed else {}
    for workspace, path in filter(None, named.values()):
        chosen.setdefault(workspace, []).append(path)
    return list(chosen.items())


def audit_of(workspace: Workspace, memory: Memory, paths: Sequence[str] = ()) -> Audit:
    """Return an audit of these notes and folders or, if none are given, of the files that the host loads."""
    memory = with_project_instructions(workspace, memory)
    notes = sorted(memory.view(loaded_files), key=lambda note: note.role is Role.INSTRUCTIONS)
    if paths:
        current = (n for n in memory.documents.values() if n.is_long_term or n.role is Role.INSTRUCTIONS)
        notes = [note for note in current if any(is_within(note.path, path) for path in paths)]
    for path in (path for path in paths if not any(is_within(note.path, path) for note in notes)):
        if not any(is_within(known, path) for known in memory.documents):
            raise GuardianError(f"There is no note at {path}.", "With no path, it audits the loaded files.")
        raise GuardianError(
            f"{path} is not a long-term note.", "Logs and the archive are history, and are never edited."
        )
    sound = (note for note in notes if not note.why_unreadable and note.role is not Role.GENERATED)
    return Audit(workspace, memory, tuple(sound), ledger.load(workspace))


def next_brief(audits: Sequence[Audit]) -> AuditBrief | None:
    """Return the next brief for an agent to answer, and save its token. None means nothing to audit."""
    if not any(audit.batches() for audit in audits):
        start_afresh(audits)
    waiting = [sum(map(len, audit.batches())) for audit in audits]
    for audit, own in zip(audits, waiting, strict=True):
        for brief in islice(audit.briefs(sum(waiting) - own), 1):
            audit.ledger.briefs[brief.token] = list(brief.entries)
            audit.save()
            return brief
    return None


def take_answer(audits: Sequence[Audit], text: str, source: str) -> list[str]:
    """Record an agent's answer to a brief, and return the reason for each entry that is rejected."""
    again = f"Answer the brief that `{audits[0].workspace.command('audit', '--format', 'brief')}` prints."
    answer = answer_in(text, AuditBrief.key)
    if answer is None:
        raise GuardianError(f"{source} {why_no_answer(text, AuditBrief.key)}.", again)
    for audit in audits:
        if (entries := audit.ledger.briefs.get(str(answer.get("review")))) is not None:
            return take(audit.evidence, entries, answer, audit.ledger, audit.read_only)
    raise GuardianError(f'{source} has no "review" token of a brief that was handed out.', again)


def judged_by(audits: Sequence[Audit], reviewer: Reviewer) -> tuple[list[str], GuardianError | None]:
    """Have a reviewer judge the remaining statements. Return the rejections, and any failure."""
    owners = {brief: audit for audit in audits for brief in audit.briefs()}
    rejected: list[str] = []

    def take_and_save(brief: AuditBrief, answer: Answer) -> None:
        audit = owners[brief]
        rejected.extend(
            take(read_again(audit).evidence, brief.entries, answer, audit.ledger, audit.read_only)
        )
        if reviewer.saves_answers:
            audit.save()

    return rejected, reviewer.ask_all(list(owners), take_and_save)[1]


def read_again(audit: Audit) -> Audit:
    """Return the audit with memory reread from disk, since an agent may have written meanwhile."""
    workspace = audit.workspace.reopened()
    memory = with_project_instructions(workspace, workspace.on_disk())
    notes = filter(None, (memory.documents.get(note.path) for note in audit.notes))
    return Audit(workspace, memory, tuple(notes), audit.ledger)


def mark_into(draft: Draft, audit: Audit, confirmed: Collection[Untrue]) -> None:
    """Mark the confirmed verdicts in the draft, and clean up the marks of earlier audits."""
    paths = [note.path for note in audit.notes if note.path not in audit.read_only]
    own = [untrue for untrue in audit.verdicts if untrue in confirmed]
    # Of identical statements the last goes first, since a mark changes the ids of the copies below it.
    own.sort(key=lambda untrue: -untrue.copies_above)
    for digest in dict.fromkeys(untrue.digest for untrue in own):
        mark(draft, [untrue for untrue in own if untrue.digest == digest])
    tidy(draft, map(draft.note, paths), audit.ledger.marked)


def propose_marks(
    audits: Sequence[Audit], confirmed: Collection[Untrue], *, commit: bool = False
) -> Proposal:
    """Propose to mark the confirmed verdicts, keeping each file within its host's cap."""
    parts, summary = [], f"Audit: mark {wording.count(len(confirmed), 'statement')}"
    for audit in audits:
        links = {note.path for note in audit.notes if (audit.workspace.root / note.path).is_symlink()}
        draft = Draft(audit.memory.with_files((path, None) for path in audit.read_only), links)
        mark_into(draft, audit, confirmed)
        touched = {change.path for change in draft.plan("").changes}
        were_cut = {load.path for load in loads(audit.memory) if load.cut}
        if any(load.cut and load.path in touched - were_cut for load in loads(draft.memory)):
            rules.mend(draft, [RULES["not-loaded"]])
        parts.append(finish(audit.workspace, draft, summary))
    return propose(parts, commit=commit)


def close(audits: Sequence[Audit], confirmed: Collection[Untrue], dismissed: Collection[Untrue] = ()) -> int:
    """Record what was answered, and return how many statements have yet to be judged."""
    left = 0
    for audit in audits:
        left += sum(map(len, audit.batches()))
        audit.ledger.dismissed += (untrue.digest for untrue in audit.verdicts if untrue in dismissed)
        audit.ledger.verdicts = [one for one in audit.verdicts if one not in (*confirmed, *dismissed)]
        audit.save()
    if not left:
        start_afresh(audits)
    return left


def discard_unapplied(audits: Sequence[Audit]) -> None:
    """Forget what an earlier reviewer said, except the verdicts that wait for a person."""
    for audit in audits:
        audit.ledger.judged = []
        audit.ledger.verdicts = [untrue for untrue in audit.ledger.verdicts if untrue.waits_because]


def start_afresh(audits: Sequence[Audit]) -> None:
    """End the audit in progress, so that the next one looks at every statement again."""
    for audit in audits:
        audit.ledger.judged = []
        audit.save()
