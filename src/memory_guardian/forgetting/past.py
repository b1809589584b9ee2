"""Search commits and snapshots for a query's words."""

import stat
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from memory_guardian.forgetting.mentions import Mention, Why, mentions_in
from memory_guardian.forgetting.query import Query
from memory_guardian.git import history
from memory_guardian.git.repo import Entry
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.store.snapshots import PARTS, store_of
from memory_guardian.text.paths import is_markdown
from memory_guardian.workspace.workspace import Workspace


@dataclass(frozen=True)
class Past:
    #: The matching statements that are no longer in memory.
    mentions: tuple[Mention, ...]
    #: The commits that added a matching statement, newest first, each with that statement's lines.
    commits: Mapping[str, frozenset[str]]


def past_of(workspace: Workspace, now: Memory, query: Query) -> Past:
    """Search every version of every note, on all branches and in all snapshots."""

    @cache
    def found(path: str, blob: str) -> list[Mention]:
        mentions = mentions_in(Note(path, files[path, blob], known=now.known_secrets), now.layout, query)
        listed = [replace(one, line=None, numbers=range(0)) for one in mentions if one.why is not Why.NAME]
        files[path, blob].forget()
        return listed

    def lines(path: str, entry: Entry | None) -> set[str]:
        if entry is None or not stat.S_ISREG(entry.mode):
            return set()
        files.setdefault((path, entry.blob), workspace.site.file_in_git(path, entry))
        return {plain for mention in found(path, entry.blob) for plain in mention.plain if plain}

    store, repo, layout = store_of(workspace), workspace.usable_repo, workspace.layout
    files = {
        (path, file.blob): file
        for snapshot in store.snapshots()
        for part in PARTS
        for path, file in store.files(snapshot.id, part).items()
        if is_markdown(path) and not file.is_link
    }
    commits = {}
    for commit in (
        history.commits(repo, ["--all"], layout.scope, "--full-history", "-m") if repo and repo.head else ()
    ):
        notes = (d for d in commit.differences if is_markdown(d.path) and layout.watches(d.path))
        if written := [line for d in notes for line in lines(d.path, d.new) - lines(d.path, d.old)]:
            commits[commit.id] = frozenset(written)
    present = frozenset().union(*(note.plain_set for note in now.documents.values()))
    gone = {one.plain: one for key in list(files) for one in found(*key) if not present.issuperset(one.plain)}
    return Past(tuple(gone.values()), commits)
