"""`forget`: find the statements with some words, propose to remove them, and say where copies remain."""

import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from memory_guardian.api.places import memories_here_and_everywhere
from memory_guardian.api.proposals import Proposal, propose
from memory_guardian.audit import ledger
from memory_guardian.changes.finish import Finished, finish
from memory_guardian.edits.draft import Draft
from memory_guardian.errors import GuardianError
from memory_guardian.forgetting.mentions import Mention, Why, mentions_in
from memory_guardian.forgetting.past import Past, past_of
from memory_guardian.forgetting.plan import forget_into
from memory_guardian.forgetting.purge import Purge, purge_store, rename_in_records
from memory_guardian.forgetting.query import Query, query_of
from memory_guardian.guard.gate import gates_folder
from memory_guardian.hosts import HOSTS
from memory_guardian.memory.forgotten import Forgotten
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.memory.reviewed import is_record
from memory_guardian.promotion import progress
from memory_guardian.search import keyword
from memory_guardian.store.preconditions import obstacle
from memory_guardian.store.snapshots import stores_around
from memory_guardian.sync.mirror import discard_mirrors, mirrors_folder
from memory_guardian.sync.settings import read_sync_settings
from memory_guardian.text import credentials_file, wording
from memory_guardian.text.paths import is_binary, is_markdown
from memory_guardian.workspace import disk
from memory_guardian.workspace.discovery import Place
from memory_guardian.workspace.workspace import Workspace

#: Without confirmation, a query may remove at most _MOST statements. If it removes more than _FEW, they may
#: be at most _LARGEST_SHARE of memory.
_FEW, _MOST, _LARGEST_SHARE = 5, 500, 0.25


@dataclass(frozen=True)
class Searched:
    """A query's matches in one memory, in its current notes and in its history."""

    workspace: Workspace
    memory: Memory
    mentions: tuple[Mention, ...]
    past: Past


@dataclass(frozen=True)
class Search:
    query: Query
    memories: tuple[Searched, ...]

    @property
    def listed(self) -> list[Mention]:
        """Every mention, with its path as reports display it. They are numbered from 1 in this order."""
        return [replace(m, path=one.workspace.shown(m.path)) for one in self.memories for m in one.mentions]


@dataclass(frozen=True)
class Remains:
    """Where forgotten text still is, beyond Guardian's reach."""

    #: Files in memory that are not notes, or that could not be read or written.
    files: tuple[str, ...]
    #: The commits that added the text, keyed by their repository's top folder.
    commits: Mapping[str, tuple[str, ...]]
    sync_remote: str
    #: A sentence on each host's transcripts and index.
    hosts: tuple[str, ...]
    #: An expression for `git filter-repo --replace-text` that empties each line with the words. It is empty
    #: if the words are part of a credential.
    replacement: str
    #: Markdown files that have the words and are not memory: the project's own, and the user's instructions.
    outside: tuple[str, ...] = ()
    #: The saved credentials that a forgotten statement pointed to, each as its pointer.
    credentials: tuple[str, ...] = ()


@dataclass(frozen=True)
class Forgetting:
    search: Search
    proposal: Proposal
    #: For each memory of the search, the record of what is forgotten.
    records: tuple[Forgotten, ...]
    remains: Remains


def search(place: Place, typed: str) -> Search:
    """Find the words in every memory at a place. With --all, also search the user's other memories."""
    query, found, seen = query_of(typed), [], set[Path]()
    for workspace in memories_here_and_everywhere(place):
        memory = workspace.on_disk()
        # The memories at one root share its instruction files.
        notes = [note for path, note in memory.documents.items() if workspace.root / path not in seen]
        seen.update(workspace.root / note.path for note in notes)
        mentions = [one for note in notes for one in mentions_in(note, memory.layout, query)]
        past = past_of(workspace, memory, query)
        found.append(Searched(workspace, memory, (*mentions, *past.mentions), past))
    return Search(query, tuple(found))


def require_narrow(found: Search, kept: Collection[int] = ()) -> None:
    """Raise if the query matches too much of memory to be forgotten without confirmation."""
    going = sum(one.line is not None for number, one in enumerate(found.listed, 1) if number not in kept)
    total = sum(len(n.structure.statements) for one in found.memories for n in one.memory.documents.values())
    if going > _MOST or going > max(_FEW, total * _LARGEST_SHARE):
        raise GuardianError(
            f"That would forget {going:,} statements, of {max(total, going):,} in all, so nothing was done.",
            "Add words to narrow it, or run `guardian forget` without --yes and confirm the list.",
        )


def propose_forgetting(found: Search, kept: Collection[int] = (), *, commit: bool = False) -> Forgetting:
    """Propose to forget every listed mention, except those whose numbers are in `kept`."""
    numbers, parts, records, files = count(1), [], [], list[str]()
    summary = f"Forget {wording.count(len(found.listed) - len(kept), 'statement')}"
    for one in found.memories:
        workspace, draft = one.workspace, Draft(one.memory)
        chosen = [mention for mention in one.mentions if next(numbers) not in kept]
        blocked = {m.path for m in chosen if not m.is_past and obstacle(workspace, m.path)}
        records.append(forget_into(draft, found.query, [m for m in chosen if m.path not in blocked]))
        parts.append(_with_staging(finish(workspace, draft, summary)))
        files += map(workspace.shown, sorted({*blocked, *_other_files(one.memory, found.query)}))
    remains = _remains(found, records, files)
    return Forgetting(found, propose(parts, commit=commit), tuple(records), remains)


def drop_from_reviews(forgetting: Forgetting) -> None:
    """Drop saved audit briefs, and open verdicts with the words, so that no audit writes the text back."""
    query = forgetting.search.query
    for one in forgetting.search.memories:
        saved = ledger.load(one.workspace)
        verdicts = [
            v for v in saved.verdicts if not query.matches(f"{v.path} {v.words} {v.quote} {v.source}")
        ]
        if saved.briefs or verdicts != saved.verdicts:
            ledger.save(one.workspace, replace(saved, verdicts=verdicts, briefs={}))


def purge(forgetting: Forgetting) -> None:
    """Remove the text from all of Guardian's stores. Call this after the proposal has been written."""
    query = forgetting.search.query
    for one, record in zip(forgetting.search.memories, forgetting.records, strict=True):
        workspace = one.workspace.reopened()
        job = Purge(query, record, workspace.on_disk().documents.keys())
        progress.drop_edits(workspace, query.matches)
        for store in stores_around(workspace):
            purge_store(store, job)
        rename_in_records(workspace.state_folder.glob("*.json"), job.paths)
        rename_in_records(mirrors_folder().glob("*/bases.json"), job.paths)
        keyword.discard_index(workspace)
    shutil.rmtree(gates_folder(), ignore_errors=True)
    discard_mirrors()


def _with_staging(finished: Finished) -> Finished:
    """Make the plan stage the `.forgotten` file, and each changed note that already has staged changes."""
    repo, plan, record = finished.workspace.repo, finished.plan, finished.workspace.layout.forgotten_file
    if repo is None or finished.workspace.layout.is_hosts_own:
        return finished
    is_in_git = repo.listed(finished.workspace.layout.scope) and not repo.ignored_among([record])
    wanted = {difference.path for difference in repo.staged_differences} | ({record} if is_in_git else set())
    stage = {path: file for path, file in plan.results if path in wanted}
    return replace(finished, plan=replace(plan, stage=stage))


def _other_files(memory: Memory, query: Query) -> Iterator[str]:
    """Yield the files other than notes that contain the words, and the notes that could not be searched."""
    for path, file in memory.tree.files.items():
        if not is_record(path) and not file.is_link and not is_binary(path):
            note = memory.note_of(path, file)
            if note.why_unreadable if is_markdown(path) else query.matches(f"{note.name} {note.text}"):
                yield path


def _remains(found: Search, records: Sequence[Forgotten], files: Sequence[str]) -> Remains:
    commits: dict[str, dict[str, None]] = {}
    for one, record in zip(found.memories, records, strict=True):
        for commit, lines in one.past.commits.items():
            if any(record.holds("", line) for line in lines) and (repo := one.workspace.usable_repo):
                commits.setdefault(str(repo.git.folder), {})[commit[:12]] = None
    touched = [one.workspace for one, record in zip(found.memories, records, strict=True) if record]
    is_synced = any(workspace.usable_repo is None for workspace in touched)
    forgotten = [
        mention.text
        for one, record in zip(found.memories, records, strict=True)
        for mention in one.mentions
        if any(record.holds(mention.path, plain) for plain in mention.plain)
    ]
    return Remains(
        tuple(files),
        {top: tuple(own) for top, own in commits.items()},
        read_sync_settings().remote if is_synced else "",
        tuple(dict.fromkeys(HOSTS[workspace.layout.name].other_copies for workspace in touched)),
        _replacement(found),
        tuple(_outside_memory(found)),
        tuple(dict.fromkeys(credentials_file.POINTER.findall("\n".join(forgotten)))),
    )


def _replacement(found: Search) -> str:
    matched = (mention for mention in found.listed if mention.why is Why.WORDS)
    if not all(found.query.matches(mention.text) for mention in matched):  # their credentials are masked
        return ""
    spelled = (".?".join(map(re.escape, phrase.split())) for phrase in found.query.phrases)
    needed = "".join(rf"(?=.*(?<![a-z0-9]){phrase}(?:'?s)?(?![a-z0-9]))" for phrase in spelled)
    return f"regex:(?im)^{needed}.*$==>"


def _outside_memory(found: Search) -> Iterator[str]:
    """Yield the Markdown files that have the words in one line, and that `forget` does not edit."""
    workspaces = [one.workspace for one in found.memories]
    sites = {
        one.project or one.root: replace(one.site, root=one.project) if one.project else one.site
        for one in workspaces
    }
    files = {root / path for root, site in sites.items() for path in site.markdown_files}
    files |= {file for host in HOSTS.values() for file in host.user_instructions()}
    files -= {one.workspace.root / path for one in found.memories for path in one.memory.tree.files}
    for path in sorted(files):
        note = Note(path.name, file) if (file := disk.lazy_file(path, workspaces[0].config)) else None
        if note and found.query.matches(note.text) and any(map(found.query.matches, note.lines)):
            yield str(path)
