"""Plan a promotion: save credentials and facts, update the index and review record, then remove sessions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_guardian import shell
from memory_guardian.analysis.health.size import active_lines, zone_of
from memory_guardian.changes.finish import Finished, finish
from memory_guardian.edits.archive import archive, delete, window_warning
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.vault import move_out, pointer_to
from memory_guardian.errors import BusyError, GuardianError
from memory_guardian.git import history
from memory_guardian.memory import reviewed
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.board import likely_facts_left
from memory_guardian.promotion.facts import store_facts
from memory_guardian.promotion.policy import Fate
from memory_guardian.promotion.review import Review, digest
from memory_guardian.text import wording
from memory_guardian.workspace.workspace import Workspace


class Promoted(NamedTuple):
    facts: int
    summary: str


def plan_promotion(workspace: Workspace, memory: Memory, reviews: Sequence[Review], fate: Fate) -> Finished:
    """Plan to save the kept facts, then keep, archive or delete the sessions. Archived ones always stay."""
    draft = Draft(memory)
    summary = promote_into(draft, workspace, reviews, fate).summary
    draft.remarks.append(_size_afterwards(memory, draft.memory))
    return finish(workspace, draft, summary)


def promote_into(draft: Draft, workspace: Workspace, reviews: Sequence[Review], fate: Fate) -> Promoted:
    """Make a promotion the first step of a draft, and return what it does."""
    memory = draft.start
    sessions = [_unchanged(memory, review) for review in reviews]
    for note in sessions:
        for secret in note.secrets:
            pointer_to(draft, secret, note.path)
    facts = store_facts(draft, reviews)
    draft.remarks += _about_credentials(workspace, memory, sessions, fate)
    destinations = {candidate.destination(memory) for review in reviews for candidate in review.kept}
    is_tracked = facts and workspace.repo and destinations - workspace.repo.ignored_among(destinations)
    if shared := [
        review.path for review in reviews if review.kept and draft.is_ignored(review.path) and is_tracked
    ]:
        draft.remarks.append(
            f"Git ignores {wording.listed(shared)}, but facts promoted from there can be committed."
        )
    finished = [note for note, review in zip(sessions, reviews, strict=True) if review.is_complete]
    going = [note for note in finished if fate != Fate.KEEP and note.role_by_path is not Role.ARCHIVE]
    _record_reviewed(draft, [note for note in finished if note not in going])
    if going and fate == Fate.ARCHIVE:
        for note in going:
            move_out(draft, note.path, note.unsilenced_secrets)
        archive(draft, [note.path for note in going])
    elif going:
        delete(draft, [note.path for note in going])
        paths = {note.path for note in going}
        draft.remarks += deletion_warning([review for review in reviews if review.path in paths])
    draft.remarks += window_warning(memory, going)
    ending = f", and {fate} {'them' if len(going) == len(sessions) else len(going)}" if going else ""
    summary = f"Promote {wording.count(facts, 'fact')} from {wording.count(len(sessions), 'session')}{ending}"
    return Promoted(facts, summary)


def deletion_warning(reviews: Sequence[Review]) -> Iterator[str]:
    """Yield a warning if deleting these sessions would drop likely facts."""
    if left := likely_facts_left(reviews):
        yield (
            f"Deleting drops {wording.count(left, 'likely fact')} that you did not keep. "
            "Archiving keeps them."
        )


def _record_reviewed(draft: Draft, sessions: Sequence[Note]) -> None:
    if new := [note for note in sessions if not draft.start.is_reviewed(note)]:
        path = draft.start.layout.reviewed_file
        draft.write(path, reviewed.with_sessions(draft.file(path), new), "so they are not offered again")


def _size_afterwards(before: Memory, after: Memory) -> str:
    now, then = (
        f"{wording.count(active_lines(m), 'line')}, zone {zone_of(active_lines(m), m.config)}"
        for m in (before, after)
    )
    return f"Memory afterwards: {then} (now {now})."


def _unchanged(memory: Memory, review: Review) -> Note:
    note = memory.notes.get(review.path)
    if note is None or digest(note) != review.sha256:
        raise BusyError(
            f"{review.path} changed while it was being reviewed, so nothing was done.",
            "Run the command again.",
        )
    return note


def _about_credentials(
    workspace: Workspace, memory: Memory, sessions: Sequence[Note], fate: Fate
) -> Iterator[str]:
    holding, repo = [note for note in sessions if note.secrets], workspace.repo
    if repo and holding and repo.listed([memory.layout.credentials_file]):
        path = memory.layout.credentials_file
        raise GuardianError(
            f"Git tracks {path}, so no credential can be kept there.",
            f"Run: git rm --cached {shell.quote(path)}",
        )
    if exposed := [
        n.path for n in holding if repo and history.ever_held(repo, n.path, [s.value for s in n.secrets])
    ]:
        yield f"A credential in {wording.listed(exposed)} is already in git history, and should be rotated."
    if holding and fate == Fate.KEEP:
        yield f"A kept session still holds its credential: {wording.listed(note.path for note in holding)}"
