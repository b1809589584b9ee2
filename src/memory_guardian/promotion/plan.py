"""Put a whole promotion together: credentials, facts, the index, the record of reviews, and removals last."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_guardian.model import reviewed, wording
from memory_guardian.model.errors import GuardianError
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note
from memory_guardian.model.plan import Change, Plan, combined, rewrite
from memory_guardian.promotion import removal
from memory_guardian.promotion.facts import plan_facts
from memory_guardian.promotion.review import Review, digest, review_of
from memory_guardian.promotion.vault import Vault
from memory_guardian.storage import history
from memory_guardian.storage.workspace import Workspace


def plan_promotion(workspace: Workspace, memory: Memory, reviews: Sequence[Review], fate: str) -> Plan:
    """`fate` is what happens to the sessions: "keep", "archive" or "delete"."""
    sessions = [_unchanged(memory, review) for review in reviews]
    vault, layout = Vault(memory), memory.layout
    # Whatever was chosen, a credential is stored with the words that say what it is for.
    reviews = [
        _with_credentials(memory, review, note) for review, note in zip(reviews, sessions, strict=True)
    ]
    facts = plan_facts(memory, reviews, vault)
    for note in sessions:
        for secret in note.secrets:
            vault.pointer(secret, note.path)
    changes, remarks = (
        list(facts.changes),
        [*facts.remarks, *_about_credentials(workspace, memory, sessions, fate)],
    )
    ignored = memory.tree.ignored()
    if shared := [
        review.path for review in reviews if review.kept and review.path in ignored and facts.count
    ]:
        remarks.append(f"Git ignores {wording.listed(shared)}, but not the facts that are taken from there.")
    places = removal.archive_places(memory, sessions, vault) if fate == "archive" else {}
    if fate == "keep" and not all(map(memory.is_reviewed, sessions)):
        record = memory.tree.files.get(layout.reviewed_file)
        changes.append(
            rewrite(
                layout.reviewed_file,
                record,
                reviewed.with_sessions(record, sessions),
                "so they are not offered again",
            )
        )
    elif fate != "keep":
        after = memory.with_files((change.path, change.after) for change in changes)
        mended, left = removal.references_mended(
            after, {note.path: places.get(note.path) for note in sessions}
        )
        removed = [Change(note.path, note.file, None, is_copy=bool(places)) for note in sessions]
        changes = list(combined(changes, removal.archived(memory, places, ignored, vault), mended, removed))
        remarks += [*left, *window_warning(memory, sessions)]
    ending = {"keep": "", "archive": ", and archive them", "delete": ", and delete them"}[fate]
    summary = (
        f"Promote {wording.count(facts.count, 'fact')} from {wording.count(len(sessions), 'session')}{ending}"
    )
    return Plan(
        summary,
        (*vault.changes(), *changes),
        private=(layout.credentials_file,),
        ignored=tuple(place for path, place in places.items() if path in ignored),
        remarks=tuple(remarks),
    )


def window_warning(memory: Memory, sessions: Sequence[Note]) -> Iterator[str]:
    days = memory.layout.window_days
    if recent := [note.name for note in sessions if days and memory.age_of(note) <= days]:
        missed = wording.listed(recent)
        yield f"Warning: the host goes on promoting from a note for {days} days, and will miss {missed}."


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
