"""Put a whole promotion together: credentials, facts, the index, the record of reviews, and removals last."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_guardian.edits.archive import archive, delete, window_warning
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.plan import Plan
from memory_guardian.edits.vault import move_out, pointer_to
from memory_guardian.errors import GuardianError
from memory_guardian.git import history
from memory_guardian.memory import reviewed
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion.facts import write_facts
from memory_guardian.promotion.review import Review, digest, review_of
from memory_guardian.text import wording
from memory_guardian.workspace.discovery import keep_layout
from memory_guardian.workspace.workspace import Workspace


def plan_promotion(workspace: Workspace, memory: Memory, reviews: Sequence[Review], fate: str) -> Plan:
    """`fate` is what happens to the sessions: "keep", "archive" or "delete"."""
    sessions = [_unchanged(memory, review) for review in reviews]
    draft, layout = Draft(memory), memory.layout
    # Whatever was chosen, a credential is stored with the words that say what it is for.
    reviews = [
        _with_credentials(memory, review, note) for review, note in zip(reviews, sessions, strict=True)
    ]
    for note in sessions:
        for secret in note.secrets:
            pointer_to(draft, secret, note.path)
    facts = write_facts(draft, reviews)
    draft.remarks += _about_credentials(workspace, memory, sessions, fate)
    if shared := [
        review.path for review in reviews if review.kept and draft.is_ignored(review.path) and facts
    ]:
        draft.remarks.append(
            f"Git ignores {wording.listed(shared)}, but not the facts that are taken from there."
        )
    paths = [note.path for note in sessions]
    if fate == "archive":
        for note in sessions:
            move_out(draft, note.path, note.secrets)
        archive(draft, paths)
    elif fate == "delete":
        delete(draft, paths)
    elif not all(map(memory.is_reviewed, sessions)):
        record = reviewed.with_sessions(draft.file(layout.reviewed_file), sessions)
        draft.write(layout.reviewed_file, record, "so they are not offered again")
    if fate != "keep":
        draft.remarks += window_warning(memory, sessions)
    keep_layout(workspace, draft)
    ending = {"keep": "", "archive": ", and archive them", "delete": ", and delete them"}[fate]
    return draft.plan(
        f"Promote {wording.count(facts, 'fact')} from {wording.count(len(sessions), 'session')}{ending}"
    )


def _unchanged(memory: Memory, review: Review) -> Note:
    note = memory.notes.get(review.path)
    if note is None or digest(note) != review.sha256:
        raise GuardianError(
            f"{review.path} changed while it was being reviewed, so nothing was done.",
            "Run the command again.",
        )
    return note


def _with_credentials(memory: Memory, review: Review, note: Note) -> Review:
    if not note.secrets or memory.is_reviewed(note):
        return review
    kept = {candidate.line for candidate in review.kept}
    missed = [c for c in review_of(memory, note, {}).candidates if c.unit.has_secret and c.line not in kept]
    return replace(review, candidates=(*review.kept, *missed))


def _about_credentials(
    workspace: Workspace, memory: Memory, sessions: Sequence[Note], fate: str
) -> Iterator[str]:
    holding, repo = [note for note in sessions if note.secrets], workspace.repo
    if repo and holding and repo.listed([memory.layout.credentials_file]):
        path = memory.layout.credentials_file
        raise GuardianError(
            f"Git tracks {path}, so no credential can be kept there.", f"Run: git rm --cached {path}"
        )
    if exposed := [
        n.path for n in holding if repo and history.ever_held(repo, n.path, [s.value for s in n.secrets])
    ]:
        yield f"A credential in {wording.listed(exposed)} is already in git history, and should be rotated."
    if holding and fate == "keep":
        yield f"A kept session still holds its credential: {wording.listed(note.path for note in holding)}"
