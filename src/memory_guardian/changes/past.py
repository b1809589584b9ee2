"""Memory's past as a list of steps, newest first: uncommitted work, commits and snapshots alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from enum import Enum, auto
from functools import partial
from itertools import pairwise

from memory_guardian.changes.judge import removed_between
from memory_guardian.changes.moments import moment_of
from memory_guardian.errors import GuardianError
from memory_guardian.git import history
from memory_guardian.git.repo import SUBMODULE, Entry
from memory_guardian.memory.memory import Baseline, Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import File, Tree, blob_id, same_bytes
from memory_guardian.store import journal
from memory_guardian.store.snapshots import Snapshot, store_of
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace.workspace import Workspace

UNCOMMITTED = "uncommitted"
Progress = Callable[[Sequence["Step"]], Iterable["Step"]]


class Kind(Enum):
    #: A commit, or what is not committed yet.
    WORK = auto()
    MERGE = auto()
    #: What happened between two snapshots. Commits may record the same changes.
    SEEN = auto()
    #: What a Guardian command did, which the user confirmed.
    OPERATION = auto()
    #: A jump between non-adjacent states: from one that is no longer on the branch, or across a whole range.
    LEAP = auto()


@dataclass(frozen=True)
class Step:
    kind: Kind
    rev: str
    date: date
    subject: str
    #: The previous state, as an argument for `recover --to`, and whether that state is a commit.
    previous: str
    follows_commit: bool
    #: The old and new versions of the changed notes only.
    before: Mapping[str, File]
    after: Mapping[str, File]
    #: All of memory after the step. It is read only when the notes that differ do not explain a loss.
    whole: Callable[[], Tree]
    allows_loss: bool = False
    #: Builds the baseline from the old notes. For a merge, it takes the other side into account.
    baseline: Callable[[Memory], Baseline] = lambda before: Baseline(before, "")
    #: Empty where nothing records who made it.
    author: str = ""


def steps_of(
    workspace: Workspace,
    now: Memory,
    since: str | None,
    most_commits: int | None = None,
    *,
    resets: bool = True,
) -> list[Step]:
    """Return all steps, or those after `since` followed by one LEAP step from `since` to now.

    Without `resets`, the commits that were taken off the branch are left out.
    """
    repo, store = workspace.repo, store_of(workspace)
    snapshots = journal.past_states(store)
    moment = moment_of(workspace, since, time.min) if since else None
    named = store.find(since) if since and not moment else None
    if named or repo is None or (repo.head is None and (moment or not since)):
        if since and not named and not moment:
            listing = workspace.command("snapshot", "list")
            raise GuardianError(
                f"'{since}' is neither a snapshot nor a date.", f"`{listing}` shows the snapshots."
            )
        snapshots = snapshots[snapshots.index(named) :] if named in snapshots else _from(snapshots, moment)
        steps = list(_between_snapshots(workspace, now, snapshots))
        return [*steps, *(_leap_to_now(now, s.id, Tree(store.texts(s.id))) for s in snapshots[:1] if since)]
    if moment:
        start = (history.last_commit_until(repo, moment) or ("",))[0]
    else:
        start = repo.require_commit(since) if since else ""
        made = start and repo.git.text("log", "-1", "--no-show-signature", "--format=%ct", start, "--")
        moment = datetime.fromtimestamp(int(made)).astimezone() if made else None
    seen = _between_snapshots(workspace, now, _from(snapshots, moment))
    # With --topo-order, git reads all of history, however few commits are asked for.
    limits = [*([f"^{start}"] if start else []), f"-{most_commits}" if most_commits else "--topo-order"]
    abandoned = _abandoned(workspace) if resets else ()
    steps = [
        *_uncommitted(workspace, now),
        *(_beyond_git(workspace, step) for step in seen),
        *_committed(workspace, ["HEAD", *limits]),
        *(step for step in abandoned if not moment or step.date >= moment.date()),
    ]
    return [*steps, _leap_to_now(now, start, workspace.at_commit(start).tree)] if start else steps


def each_with_its_notes(
    steps: Sequence[Step], now: Memory, progress: Progress = iter
) -> Iterator[tuple[Step, Memory, Memory]]:
    """Yield each step with the old and new versions of the notes that it changed.

    Versions are released after use, so that a long history fits in RAM.
    """
    reader = replace(now, parsed={} if now.forgotten else dict(now.view(by_blob)), hides_forgotten=True)
    reviewed = {path: file for path, file in now.tree.files.items() if path == now.layout.reviewed_file}
    versions: dict[str, list[File]] = {}
    for step in (step for step in steps if step.kind in (Kind.WORK, Kind.SEEN)):
        for path, file in step.before.items():
            versions.setdefault(path, []).append(file)
    past = replace(now.tree.history, versions=lambda path: versions.get(path, [])[: history.RECENT_VERSIONS])
    for step in progress(steps):
        before = Tree(step.before, history=past, commit=step.previous if step.follows_commit else "")
        yield step, reader.at(before), reader.at(Tree({**step.after, **reviewed}))
        for path, file in step.after.items():
            reader.parsed.pop((path, file.blob or file), None)
            file.forget()


def by_blob(now: Memory) -> dict[tuple[str, str | File], Note]:
    """Return today's notes by path and blob, so that the same version in a commit need not be read again."""
    readable = (note for note in now.documents.values() if note.file.is_readable)
    return {(note.path, blob_id(note.file.data)): note for note in readable}


def renames_in(step: Step) -> dict[str, str]:
    """Map old path to new path for each file that the step renamed without changing it."""
    gone = {file.blob: path for path, file in step.before.items() if path not in step.after}
    if not gone:
        return {}
    length = len(next(iter(gone)))
    new = {path: file for path, file in step.after.items() if path not in step.before}
    blobs = {
        path: file.blob or blob_id(file.data, length)
        for path, file in new.items()
        if file.blob or file.is_readable
    }
    return {gone[blob]: path for path, blob in blobs.items() if blob in gone}


def _from(snapshots: list[Snapshot], moment: datetime | None) -> list[Snapshot]:
    """Return the snapshots since `moment`, and the last one before it."""
    older = sum(snapshot.taken < moment for snapshot in snapshots) if moment else 0
    return snapshots[max(0, older - 1) :]


def _leap_to_now(now: Memory, start: str, then: Tree) -> Step:
    before, after = _differing(then.files, now.tree.files)
    subject = f"little by little, since {start[:12]}"
    return Step(
        Kind.LEAP, UNCOMMITTED, now.today, subject, start, bool(then.commit), before, after, lambda: now.tree
    )


def _uncommitted(workspace: Workspace, now: Memory) -> Iterator[Step]:
    repo = workspace.require_repo("Reading history")
    sparse = [(path, None) for path in workspace.trees.out_of_sight.sparse]
    head, staged = workspace.at_commit(repo.head).with_files(sparse), workspace.staged().with_files(sparse)
    only_staged = {
        path: staged.tree.files[path] for path in staged.differs_from(head) if path in staged.documents
    }
    for kind, subject, files in (
        (Kind.WORK, "not committed yet", head.tree.files),
        (Kind.LEAP, "staged, then overwritten", only_staged),
    ):
        before, after = _differing(files, now.tree.files) if files or kind is Kind.WORK else ({}, {})
        yield Step(
            kind, UNCOMMITTED, now.today, subject, repo.head or "", True, before, after, lambda: now.tree
        )


def _committed(workspace: Workspace, revisions: list[str]) -> Iterator[Step]:
    repo = workspace.require_repo("Reading history")

    def files(entries: Iterator[tuple[str, Entry | None]]) -> dict[str, File]:
        return {
            path: workspace.site.file_in_git(path, entry)
            for path, entry in entries
            if entry and entry.mode != SUBMODULE and is_markdown(path) and workspace.layout.watches(path)
        }

    # With -m, a merge is listed once for each parent that it differs from.
    for commit in history.commits(repo, revisions, workspace.layout.scope, "--full-history", "-m"):
        before = files((d.source or d.path, d.old) for d in commit.differences)
        step = Step(
            Kind.MERGE if commit.parents[1:] else Kind.WORK,
            commit.id,
            commit.authored.date(),
            commit.subject,
            next(iter(commit.parents), ""),
            True,
            before,
            files((d.path, d.new) for d in commit.differences),
            partial(_tree_of, workspace, commit.id),
            "lost-content" in commit.allows,
            author=commit.author,
        )
        if step.kind is Kind.MERGE and before:
            path, file = next(iter(before.items()))
            holding = (p for p in commit.parents if repo.git.blob_name(f"{p}:{repo.full(path)}") == file.blob)
            parent = next(holding, step.previous)
            other = next(other for other in commit.parents if other != parent)
            step = replace(step, previous=parent, baseline=partial(_one_side, workspace, parent, other))
        yield step


def _one_side(workspace: Workspace, parent: str, other: str, before: Memory) -> Baseline:
    """Return the baseline for one parent of a merge.

    Lines that the other side removed count as lost in that side's own commit, not in the merge.
    """
    repo = workspace.require_repo("Reading history")

    def notes_at(commit: str | None) -> Memory:
        entries = repo.entries(commit, list(before.documents)) if commit else {}
        return before.at(
            Tree({path: workspace.site.file_in_git(path, entry) for path, entry in entries.items()})
        )

    parted = notes_at(repo.merge_base(parent, other))
    return Baseline(before, "", removed_between(parted, notes_at(other)), parted)


def _abandoned(workspace: Workspace) -> Iterator[Step]:
    """Yield a step for each branch tip that a reset or forced update left only in the reflog."""
    for old, new, day in history.abandoned_tips(workspace.require_repo("Reading history")):
        before, after = _differing(_tree_of(workspace, old).files, _tree_of(workspace, new).files)
        subject = "the branch was reset or replaced (from the reflog)"
        yield Step(Kind.LEAP, new, day, subject, old, True, before, after, partial(_tree_of, workspace, new))


def _tree_of(workspace: Workspace, commit: str) -> Tree:
    return workspace.at_commit(commit).tree


def _between_snapshots(workspace: Workspace, now: Memory, snapshots: list[Snapshot]) -> Iterator[Step]:
    store = store_of(workspace)
    operations = {(operation.before, operation.after) for operation in journal.operations(store)}
    states = [*map(store.texts, (snapshot.id for snapshot in snapshots)), dict(now.tree.files)]
    ends = zip(snapshots, [*snapshots[1:], None], strict=False)
    for (earlier, later), (old, new) in reversed(list(zip(ends, pairwise(states), strict=True))):
        is_operation = later is not None and (earlier.id, later.id) in operations
        yield Step(
            Kind.OPERATION if is_operation else Kind.SEEN,
            later.id if later else UNCOMMITTED,
            min(later.taken.date(), now.today) if later else now.today,
            earlier.summary if is_operation else f"after snapshot {earlier.short}",
            earlier.id,
            False,
            *_differing(old, new),
            partial(Tree, new),
            author="Guardian" if is_operation else "",
        )


def _beyond_git(workspace: Workspace, step: Step) -> Step:
    """Return a snapshot step without the old versions that git has.

    Those are judged in git's history. Between snapshots, such a version may vanish just because another
    branch was checked out.
    """
    at_risk = {p: file for p, file in step.before.items() if not only_grew(file, step.after.get(p))}
    committed = (
        history.known_versions(workspace.require_repo("Reading history"), at_risk) if at_risk else set()
    )
    return replace(step, before={path: file for path, file in step.before.items() if path not in committed})


def only_grew(old: File, new: File | None) -> bool:
    """Whether the new version is the old one with something appended."""
    return new is not None and new.is_readable and new.data.startswith(old.data)


def _differing(old: Mapping[str, File], new: Mapping[str, File]) -> tuple[dict[str, File], dict[str, File]]:
    paths = [
        path for path in {*old, *new} if is_markdown(path) and not same_bytes(old.get(path), new.get(path))
    ]
    before, after = ({path: files[path] for path in paths if path in files} for files in (old, new))
    return before, after
