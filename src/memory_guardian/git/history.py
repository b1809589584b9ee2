"""Memory's commits, read in one pass of `git log`."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from memory_guardian.git.repo import Difference, Entry, Repo
from memory_guardian.memory.tree import Departure, File, blob_id
from memory_guardian.text.decoding import decode

TRAILER = "Guardian-Allow"
#: What `git revert` writes in its message. The lines that a revert removes were meant to go.
REVERT = "This reverts commit "
_RECENT_COMMITS = 5_000
_RECENT_ADDITIONS = 40
RECENT_VERSIONS = 9
_RECENT_MOVES = 1_000
_LOG = ("-c", "log.follow=false", "log", "--no-show-signature", "--no-color", "--encoding=UTF-8", "-z")


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    authored: datetime
    subject: str
    #: The rules that its Guardian-Allow trailers name.
    allows: frozenset[str]
    #: The changes compared with the first parent.
    differences: tuple[Difference, ...]
    author: str


def commits(repo: Repo, revisions: Sequence[str], paths: Sequence[str], *options: str) -> list[Commit]:
    """Return the commits that touch these paths, newest first.

    Only exact renames are detected, so that no blobs have to be read.
    """
    diff = ("--raw", "--root", "--no-abbrev", "-M100%", "--no-relative")
    pretty = "--format=%x01%H%x01%P%x01%aI%x01%aN%x01%B"
    fields = repo.git.fields(*_LOG, *diff, pretty, *options, *revisions, "--", *repo.specs(paths))
    return [_commit(repo, record) for record in _records(fields)]


def author_dates(repo: Repo, paths: Sequence[str]) -> dict[str, datetime]:
    """Return when each file's text last changed. A rename does not count as a change."""
    dates: dict[str, datetime] = {}
    for commit in reversed(commits(repo, ["HEAD"], paths) if repo.head else []):
        for path, _, _, source in commit.differences:
            dates[path] = dates.get(source, commit.authored)
    return dates


def last_version(repo: Repo, path: str) -> Entry | None:
    """A file as git last had it, even if it has been deleted since."""
    latest = commits(repo, ["HEAD"], [path], "-1") if repo.head else []
    return next((d.new or d.old for commit in latest for d in commit.differences if d.path == path), None)


def ever_held(repo: Repo, path: str, values: Sequence[str]) -> bool:
    """Return whether any committed version of a file has one of these values. Git is never given them."""
    log = commits(repo, ["--all"], [path], "--full-history") if repo.head else []
    blobs = dict.fromkeys(d.new.blob for commit in log for d in commit.differences if d.new)
    texts = (decode(repo.git.blob(blob))[0] for blob in blobs)
    return any(value in text for text in texts for value in values)


def known_versions(repo: Repo, files: Mapping[str, File]) -> set[str]:
    """Return the paths whose exact content has been committed on any branch, or is in the latest stash."""
    blobs = {path: blob_id(file.data, len(repo.empty_tree)) for path, file in files.items()}
    stored = repo.git.has_objects(set(blobs.values()))
    paths = [path for path, blob in blobs.items() if blob in stored]
    log = commits(repo, ["--all"], paths if len(paths) < 200 else [""]) if paths else []
    committed = {difference.new.blob for commit in log for difference in commit.differences if difference.new}
    stashes = ("refs/stash", "refs/stash^3") if paths and repo.commit_of("refs/stash") else ()
    committed |= {repo.git.blob_name(f"{stash}:{repo.full(path)}") for stash in stashes for path in paths}
    return {path for path in paths if blobs[path] in committed}


def commit_dates(repo: Repo, paths: Sequence[str], since: date) -> list[tuple[date, str]]:
    """Return (date, id) for the first-parent commits that changed these paths since a day, newest first.

    The last such commit before that day is included too.
    """
    rows = [
        row
        for limits in ([f"--since={since} 00:00"], [f"--until={since} 00:00", "-1"])
        for row in repo.git.fields(
            *_LOG, *limits, "--first-parent", "--format=%at %H", "HEAD", "--", *repo.specs(paths)
        )
    ]
    return [(date.fromtimestamp(int(row.split()[0])), row.split()[1]) for row in rows]


def allowed_rules(text: str) -> frozenset[str]:
    return frozenset(text.lower().replace(",", " ").split())


def _records(fields: Sequence[str]) -> Iterator[list[str]]:
    record: list[str] = []
    for field in fields:
        if re.match("\n?\x01[0-9a-f]{40,64}\x01", field) and record:
            yield record
            record = []
        record.append(field)
    if record:
        yield record


def _commit(repo: Repo, record: list[str]) -> Commit:
    _, name, parents, authored, author, message = record[0].split("\x01", 5)
    # A squash merge indents the messages that it gathers, so a trailer may stand anywhere.
    allows = allowed_rules(" ".join(re.findall(rf"(?im)^[ \t]{{0,8}}{TRAILER}:(.*)$", message)))
    allows |= {"lost-content"} if f"\n{REVERT}" in message else set()
    try:
        when = datetime.fromisoformat(authored)
    except ValueError:
        when = datetime.fromisoformat("1970-01-01T00:00:00+00:00")
    differences = tuple(repo.differences(field for field in record[1:] if field))
    subject = message.strip().partition("\n")[0]
    return Commit(name, tuple(parents.split()), when, subject, allows, differences, author)


def departures(repo: Repo) -> dict[str, Departure]:
    """Map each path that a recent commit deleted or renamed to the latest such event.

    Paths are relative to the repository root. Fetching is disabled, so a partial clone may raise `GitError`.
    """
    oldest = repo.commit_of(f"HEAD~{_RECENT_COMMITS}")
    options = ("-M", "--diff-filter=DR", "--name-status", "--no-relative", "--format=%x01%H %as")
    span = f"{oldest}..HEAD" if oldest else "HEAD"
    fields = iter(repo.git.fields("-c", "protocol.allow=never", *_LOG, *options, span, "--"))
    found: dict[str, Departure] = {}
    commit, day = "", date.min
    for field in fields:
        if "\x01" in field:
            commit, written = field.strip("\n\x01").split()
            day = date.fromisoformat(written)
            continue
        path = next(fields)
        renamed_to = next(fields) if field.strip().startswith("R") else None
        later = found.get(renamed_to or "")
        found.setdefault(path, Departure(commit, day, later.now_at if later else renamed_to))
    return found


def arrivals(repo: Repo, paths: Sequence[str]) -> dict[str, tuple[date, str]]:
    """The day and commit in which each file was added, for the last commits that added any."""
    adding = commits(repo, ["HEAD"], paths, "--diff-filter=A", f"-{_RECENT_ADDITIONS}") if repo.head else []
    return {d.path: (commit.authored.date(), commit.id) for commit in adding for d in commit.differences}


def versions(repo: Repo, commit: str, path: str) -> list[Entry]:
    """The last few versions of a file up to a commit, newest first."""
    log = commits(repo, [commit], [path], "--no-merges", f"-{RECENT_VERSIONS}")
    return [difference.new for one in log for difference in one.differences if difference.new]


def abandoned_tips(repo: Repo) -> list[tuple[str, str, date]]:
    """Return (old tip, new tip, date) for each reset or forced update of the branch, newest first."""
    branch = repo.branch
    options = ("-g", f"-{_RECENT_MOVES}", "--date=short", "--format=%H %gd")
    rows = (
        [row.split() for row in repo.git.fields(*_LOG, *options, branch, "--", ok=(0, 128))] if branch else []
    )
    request = "".join(f"{name}\n" for name, _ in rows).encode() + b"^HEAD\n"
    unreached = [
        row.split() for row in repo.git.text("rev-list", "--parents", "--stdin", stdin=request).split("\n")
    ]
    tips = {row[0] for row in unreached if row} - {parent for row in unreached for parent in row[1:]}
    moves = {
        old: (old, new, date.fromisoformat(when[-11:-1]))
        for (new, when), (old, _) in pairwise(rows)
        if old in tips
    }
    return list(moves.values())


def head_moves(repo: Repo, since: str) -> list[tuple[str, str, str]]:
    """Return (old id, new id, git command) for each move of HEAD since it was at `since`, newest first.

    The list is empty if the reflog does not reach back that far.
    """
    rows = repo.git.fields(*_LOG, "-g", f"-{_RECENT_MOVES}", "--format=%H %gs", "HEAD", "--", ok=(0, 128))
    moves = []
    for (new, command, *_), (old, *_) in pairwise(re.split("[ :]", row) for row in rows):
        moves.append((old, new, command))
        if old == since:
            return moves
    return []


def has_been_at(repo: Repo, commit: str) -> bool:
    """Whether the branch holds this commit, or did until it was amended or reset."""
    if repo.head and repo.merge_base(commit, repo.head) == commit:
        return True
    return any(repo.merge_base(commit, tip) == commit for tip, _, _ in abandoned_tips(repo))


def last_commit_until(repo: Repo, moment: datetime) -> tuple[str, datetime] | None:
    """Return the newest first-parent commit authored at or before `moment`, with its time."""
    rows = (row.split() for row in repo.git.fields(*_LOG, "--first-parent", "--format=%H %at", "HEAD", "--"))
    written = ((name, datetime.fromtimestamp(int(time)).astimezone()) for name, time in rows)
    return next((pair for pair in written if pair[1] <= moment), None)


def names_in_code(repo: Repo, commit: str, names: Collection[str]) -> set[str]:
    """Return the given names that appear as whole words in any non-Markdown file of a commit."""
    patterns = "".join(f"{name}\n" for name in names).encode()
    options = ("-I", "-h", "-o", "-w", "-F", "--no-color", "--no-line-number", "--no-column", "-f", "-")
    found = repo.git.text("grep", *options, commit, "--", ":(exclude,icase)*.md", stdin=patterns, ok=(0, 1))
    return set(found.split("\n")).intersection(names)


def first_commit_with(repo: Repo, path: str, text: str) -> str:
    """The commit that first wrote this text into a file, or the empty string."""
    return "".join(repo.git.fields(*_LOG, "--format=%H", f"-S{text}", "HEAD", "--", *repo.specs([path]))[-1:])


def commits_since_change(repo: Repo, paths: Sequence[str]) -> tuple[date, int] | None:
    """The day on which these paths last changed, and the number of commits since."""
    for commit in commits(repo, ["HEAD"], paths, "-1") if repo.head else ():
        return commit.authored.date(), int(
            repo.git.text("rev-list", "--count", "--no-merges", f"{commit.id}..HEAD")
        )
    return None
