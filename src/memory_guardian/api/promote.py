"""`promote`: find the sessions that wait for review, have them judged, and propose saving their facts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from memory_guardian.api.places import memories_holding
from memory_guardian.api.proposals import Proposal, propose
from memory_guardian.asking.brief import Answer, answer_in
from memory_guardian.asking.reviewer import Reviewer
from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.promotion import brief, progress
from memory_guardian.promotion.board import Board
from memory_guardian.promotion.brief import Batch
from memory_guardian.promotion.document import listing_of, reviews_in
from memory_guardian.promotion.plan import plan_promotion
from memory_guardian.promotion.policy import Fate
from memory_guardian.promotion.progress import Progress
from memory_guardian.promotion.review import Review, digest, review_of, sessions_to_review
from memory_guardian.text.decoding import decode
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Backlog:
    workspace: Workspace
    memory: Memory
    waiting: tuple[Note, ...]
    #: Reviewed before and kept. They are not offered again, but can still be archived or deleted.
    settled: tuple[Note, ...]
    notices: tuple[str, ...]
    #: What an earlier, unfinished review decided.
    progress: Progress

    def board(self, fate: Fate | None = None) -> Board:
        """Return a new review of the waiting sessions. It suggests more facts if they are to be deleted."""
        return Board(
            self.memory, self.waiting, is_generous=fate == Fate.DELETE, choices=self.progress.choices
        )


def backlog_at(place: Place, typed: Sequence[str] = (), *, removes: bool = False) -> Backlog:
    """Return the sessions that wait for review, or the `typed` ones. An unreadable one gets a notice."""
    backlogs = (backlog_of(one, paths, removes=removes) for one, paths in memories_holding(place, typed))
    first = next(backlogs)
    # One memory is reviewed at a time. The next run goes on to the next one that has sessions waiting.
    return first if first.waiting else next((backlog for backlog in backlogs if backlog.waiting), first)


def backlog_of(workspace: Workspace, paths: Sequence[str] = (), *, removes: bool = False) -> Backlog:
    """Return one memory's sessions that wait for review, or those at these paths."""
    memory = workspace.on_disk()
    sessions = sessions_to_review(memory, paths)
    saved = progress.load(workspace)
    sound = [note for note in sessions if not note.flaw]
    settled = {note for note in sound if memory.is_reviewed(note) and (removes or not paths)}
    waiting = [note for note in sound if note not in settled]
    notices = [f"{note.path} {note.flaw.cause}, so it stays as it is." for note in sessions if note.flaw]
    notices += [
        f"{path} is misdated (session-date), and counts as of {day}." for path, day in memory.misdated.items()
    ]
    if saved.choices and any(digest(note) in saved.choices for note in waiting):
        notices.append("Resuming an unfinished review, with its choices.")
    return Backlog(
        workspace,
        memory,
        tuple(waiting),
        tuple(note for note in sound if note in settled),
        tuple(notices),
        saved,
    )


def require_writable(backlog: Backlog) -> None:
    """Raise if a git operation is in progress, so that the user does not find out only after the review."""
    if backlog.workspace.repo:
        backlog.workspace.repo.require_no_git_operation()


def save_progress(backlog: Backlog, finished: Iterable[Review] = ()) -> None:
    """Save the choices made so far, except those for the sessions in `finished` that are complete."""
    progress.save(
        backlog.workspace, backlog.progress, {review.sha256 for review in finished if review.is_complete}
    )


def listing(backlog: Backlog, fate: Fate | None) -> list[dict[str, object]]:
    """Return every block of every waiting session, with the suggestions marked."""
    return [
        listing_of(review, backlog.memory) for review in backlog.board(fate).all_suggested(backlog.waiting)
    ]


def next_brief(backlog: Backlog) -> Batch | None:
    """Return the next batch for an agent to judge, and save its token. None means that no session waits."""
    if not backlog.waiting:
        return None
    reviews = (review_of(backlog.memory, note) for note in backlog.waiting)
    batch = next(brief.batches(backlog.memory, reviews, backlog.progress.choices), Batch(backlog.memory, ()))
    backlog.progress.batches[batch.token] = batch.places
    save_progress(backlog)
    return batch


def reviews_from(backlog: Backlog, data: bytes, source: str) -> list[Review]:
    """Parse an edited JSON document, or an answer to a brief, into reviews."""
    text = decode(data)[0]
    answer = None if '"sessions"' in text else answer_in(text, Batch.key)
    if answer is None:
        return reviews_in(data, source, backlog.memory)
    again = f"Answer the batch that `{backlog.workspace.command('promote', '--format', 'brief')}` prints."
    places = backlog.progress.batches.get(str(answer.get("review")))
    if places is None:
        raise GuardianError(f'{source} has no "review" token of a batch that was handed out.', again)
    notes = {path: backlog.memory.notes.get(path) for path, _, _ in places}
    for path, session, _ in places:
        if (note := notes[path]) is None or digest(note) != session:
            raise GuardianError(f"{path} has changed or moved since that batch was handed out.", again)
    brief.record(answer, places, backlog.progress.choices, source)
    # Sessions that come before the batch's last one, and had no block to judge, are finished too.
    last = max(
        (index for index, note in enumerate(backlog.waiting) if note.path in notes),
        default=len(backlog.waiting),
    )
    earlier = (
        note for note in backlog.waiting[:last] if note.path not in notes and _is_judged(backlog, note)
    )
    return _as_judged(backlog, [*earlier, *filter(None, notes.values())])


def judged_by(backlog: Backlog, reviewer: Reviewer) -> tuple[Backlog, GuardianError | None]:
    """Have a reviewer judge the backlog. Return a backlog of the sessions it finished, and any failure.

    Each answer is saved as it arrives. A failure is returned, not raised, so that those answers can be used.
    """
    reviews = [review_of(backlog.memory, note) for note in backlog.waiting]
    waiting = list(brief.batches(backlog.memory, reviews, backlog.progress.choices))

    def take(batch: Batch, answer: Answer) -> None:
        brief.record(answer, batch.places, backlog.progress.choices, "The reviewer")
        if reviewer.saves_answers:
            save_progress(backlog)

    done, failure = reviewer.ask_all(waiting, take)
    unjudged = {path for later in waiting[done:] for path, _, _ in later.places}
    return replace(backlog, waiting=tuple(n for n in backlog.waiting if n.path not in unjudged)), failure


def read_again(backlog: Backlog) -> Backlog:
    """Return the backlog with memory reread from disk, since an agent may have written during the review."""
    workspace = backlog.workspace.reopened()
    now = workspace.on_disk()
    is_unchanged = now.tree.files.keys() == backlog.memory.tree.files.keys() and not now.differs_from(
        backlog.memory
    )
    return replace(backlog, workspace=workspace, memory=backlog.memory if is_unchanged else now)


def propose_promotion(
    backlog: Backlog, reviews: Sequence[Review], fate: Fate, *, commit: bool = False
) -> Proposal:
    """Propose to save the facts that the reviews keep, and to keep, archive or delete their sessions."""
    return propose([plan_promotion(backlog.workspace, backlog.memory, reviews, fate)], commit=commit)


def _is_judged(backlog: Backlog, note: Note) -> bool:
    return (
        next(brief.batches(backlog.memory, [review_of(backlog.memory, note)], backlog.progress.choices), None)
        is None
    )


def _as_judged(backlog: Backlog, sessions: Sequence[Note]) -> list[Review]:
    """Return reviews that keep only the chosen blocks and any credentials, not the scorer's suggestions."""
    board, reviews = backlog.board(), []
    for note in sessions:
        review = board.suggested(note)
        chosen = backlog.progress.choices.get(review.sha256, {})
        candidates = (
            c if c.line in chosen or c.unit.has_secret else replace(c, keep=False) for c in review.candidates
        )
        reviews.append(replace(review, candidates=tuple(candidates), is_complete=_is_judged(backlog, note)))
    return reviews
