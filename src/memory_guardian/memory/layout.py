"""Where a host keeps its notes, what each path is for, and what the host loads."""

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from memory_guardian.memory.caps import Cap
from memory_guardian.text.copy_names import original_of
from memory_guardian.text.dates import date_of_path
from memory_guardian.text.entries import EntryFormat
from memory_guardian.text.paths import is_markdown, is_within, matches

#: Folders that never hold notes, however much Markdown is in them.
SKIPPED_FOLDERS = frozenset({".git", ".guardian-tmp", "node_modules", "__pycache__", "site-packages"})
PROJECT_FILES = ("readme", "changelog", "contributing", "license", "security", "code_of_conduct")
_ARCHIVE_FOLDER = re.compile(r"[._]?(?:archive[sd]?|pruned|trash|backups?)(?:[-_].*)?|.*[-_]archive")
_SESSION_FOLDERS = frozenset({"sessions", "daily", "journal", "logs"})
_WORKING_STATE = (
    *("task.md", "tasks.md", "todo.md", "todos.md", "backlog.md", "kanban*.md", "now.md", "status.md"),
    *("board.md", "*[-_]board.md", "taskboard.md", "queue.md", "*[-_]queue.md", "*[-_]state.md"),
    *("active[-_]tasks.md", "current[-_]*.md", "working[-_]*.md", "activecontext.md", "active[-_]context.md"),
    *(
        "scratch*.md",
        "active.md",
        "heartbeat*.md",
        "pending*.md",
        "*[-_]pending*.md",
        "*handoff*.md",
        "inbox.md",
    ),
    *("*latest*.md", "last[-_]*.md", "today.md", "今日.md", "*this[-_]week*.md", "drafts"),
)
_USUAL_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "GEMINI.md")


class Role(StrEnum):
    INDEX = "index"
    PERMANENT = "permanent"
    TOPIC = "topic"
    SESSION = "session"
    ARCHIVE = "archive"
    GENERATED = "generated"
    #: AGENTS.md and its kin. They refer to notes and use up the host's caps, but are not memory.
    INSTRUCTIONS = "instructions"


#: Given a note's name and text, the numbers of the lines that the host writes and drops by itself.
HostLines = Callable[[str, str], Iterable[int]]


def no_host_lines(name: str, text: str) -> Iterable[int]:
    """For a host that leaves no text of its own in a note."""
    return ()


@dataclass(frozen=True)
class Layout:
    name: str
    #: The memory folder. Paths are relative to the workspace root, which is the empty string.
    folder: str
    #: Every folder that is searched for notes.
    places: tuple[str, ...]
    sessions: str
    permanent: str
    archive: str
    #: The file that the agent reads first, whether or not it is an index.
    main: str = ""
    needs_index: bool = False
    #: False where the agent finds its notes by name or by search, so that nothing has to refer to them.
    finds_orphans: bool = True

    #: Whether the text in `[[double brackets]]`, and that after `mem:`, is the name of a note to this host.
    is_wikilink: Callable[[str], bool] = lambda _: True
    is_mem_reference: Callable[[str], bool] = lambda _: False
    #: True where the host reads a fixed set of files, so that text moved to a new note would be unread.
    reads_fixed_files: bool = False
    #: True for a person's own folder of notes, where every Markdown file is one.
    is_vault: bool = False
    #: True where a MEMORY.md is all that marks the layout, which is weak evidence.
    is_marked_by_index: bool = False
    #: True where the root is the agent's own working folder, and every dated note in memory is a daily log.
    is_agents_workspace: bool = False
    session_names_matter: bool = False
    #: At the root of a code project, subfolders are the project's and not memory.
    shares_root: bool = False
    instructions: tuple[str, ...] = _USUAL_INSTRUCTIONS
    #: Instruction files that are meant to be emptied or removed.
    passing_instructions: tuple[str, ...] = ()

    #: Instruction files of other hosts, which this one does not load.
    unloaded_instructions: tuple[str, ...] = ()
    #: Patterns for the notes that the host loads besides its main file.
    loaded: tuple[str, ...] = ()
    #: The folder that the owner's instructions name for long-term notes, if they name one.
    owners_folder: str = ""
    #: What must stand before a path in a note, where the agent does not work in the workspace root.
    path_prefix: str = ""
    #: In the order in which they are loaded.
    caps: tuple[Cap, ...] = ()
    total_chars: int = 0
    #: True where the host generates all of it, and may reset its git history too. Nothing is rearranged
    #: there.
    is_hosts_own: bool = False
    #: False where the folder is the host's to lay out, so that `init` adds nothing to it.
    takes_layers: bool = True
    #: The fields of frontmatter without which the host rejects a note.
    required_fields: tuple[str, ...] = ()
    #: Where the host would look for a new fact: each category's note, and under "" any other's. By default,
    #: in the permanent folder. {day} is today.
    fact_notes: tuple[tuple[str, str], ...] = ()
    #: The notes and folders that the host passes over, each with what it does not do.
    unread: tuple[tuple[str, str], ...] = ()
    #: Notes that lie in no folder of notes: those that a loaded file links to, and its conflicted copies.
    loose_notes: tuple[str, ...] = ()
    #: For how many days the host goes on reading a session.
    window_days: int = 0
    working_state: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()
    #: Patterns for what counts as archive although it lies outside that folder.
    archived: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    host_lines: HostLines = no_host_lines
    #: A regular expression for the start of a block that the host, and not the agent, put into a log.
    boilerplate: str = ""

    @property
    def index(self) -> str:
        """The main file where it must list the notes, else the empty string."""
        return self.main if self.needs_index else ""

    @property
    def reviewed_file(self) -> str:
        return posixpath.join(self.permanent, ".reviewed")

    @property
    def forgotten_file(self) -> str:
        return posixpath.join(self.permanent, ".forgotten")

    @property
    def unreviewed_file(self) -> str:
        return posixpath.join(self.archive, ".unreviewed")

    @cached_property
    def credentials_file(self) -> str:
        return posixpath.join(self.permanent, "credentials.env")

    @property
    def single_files(self) -> tuple[str, ...]:
        """The files that are read although they lie in no folder of notes."""
        return (*filter(None, [self.main]), *self.instructions)

    @cached_property
    def stray_notes(self) -> tuple[str, ...]:
        """The notes that lie in no folder of notes, apart from the main file."""
        unread = (path for path, _ in self.unread if is_markdown(path))
        return tuple(path for path in (*unread, *self.loose_notes) if path not in self.single_files)

    @property
    def scope(self) -> list[str]:
        """The paths to ask git about. It tries the last one first, so the main folder goes there."""
        return [*self.single_files, *self.stray_notes, *reversed(self.places)]

    def entries_of(self, path: str) -> EntryFormat | None:
        """The format of this file, if the host keeps it as a list of entries."""
        return next((cap.entries for cap in self.caps if cap.path == path), None)

    def enters(self, folder: str) -> bool:
        """Whether notes can lie in this folder."""
        if folder in self.places:
            return True
        if not SKIPPED_FOLDERS.isdisjoint(folder.split("/")) or matches(folder, self.excluded):
            return False
        if any(is_within(folder, place) for place in self.places if place):
            return True
        return "" in self.places and not self.shares_root and "/." not in "/" + folder

    def holds(self, path: str) -> bool:
        """Whether this file is memory: a note, or any other file in a folder that is memory's alone."""
        if path in (self.main, self.credentials_file) or path in self.stray_notes:
            return True
        folder, _, name = path.rpartition("/")
        if path in self.instructions or not self.enters(folder):
            return False
        if name == ".gitignore":  # a plan may have to add to it
            return True
        if matches(path, self.excluded):
            return False
        if any(is_within(path, place) for place in (*self.places, self.permanent, self.archive) if place):
            return True
        return is_markdown(path) and (self.is_vault or path[:-3].lower() not in PROJECT_FILES)

    def watches(self, path: str) -> bool:
        """Whether this file is memory or an instruction file."""
        return path in self.instructions or self.holds(path)

    def role_of(self, path: str) -> Role:
        """What a file is for, going by its path alone."""
        if path in self.instructions:
            return Role.INSTRUCTIONS
        if path == self.main:
            return Role.INDEX if self.needs_index else Role.PERMANENT
        *folders, name = path.removeprefix(self.folder + "/").lower().split("/")
        if self.is_hosts_own:
            return Role.GENERATED
        if original_of(name):
            return Role.ARCHIVE
        if is_within(path, self.permanent) or is_within(path, self.filing_folder):
            return Role.PERMANENT
        if (
            is_within(path, self.archive)
            or matches(path, self.archived)
            or any(_ARCHIVE_FOLDER.fullmatch(folder) for folder in folders)
        ):
            return Role.ARCHIVE
        if matches(path, self.generated) or "checkpoints" in folders:
            return Role.GENERATED
        if self.sessions != self.folder and is_within(path, self.sessions):
            return Role.GENERATED if name == "readme.md" else Role.SESSION
        in_logs = self.is_agents_workspace or not _SESSION_FOLDERS.isdisjoint(folders)
        return (
            Role.SESSION
            if (in_logs or re.fullmatch(r"[\d_.-]+md", name)) and date_of_path(path)
            else Role.TOPIC
        )

    def role_outside(self, path: str) -> Role:
        """What a file that is not memory is taken for when text is moved to it."""
        return Role.GENERATED if matches(path, self.generated) else Role.TOPIC

    @property
    def filing_folder(self) -> str:
        """Where new long-term notes go."""
        return self.owners_folder or self.permanent

    def folder_for_parts(self, path: str) -> str:
        """Where text that leaves this file goes: beside it, unless it lies outside the folders of notes."""
        folder = posixpath.dirname(path)
        return folder if self.holds(posixpath.join(folder, "part.md")) else self.filing_folder

    def archive_path(self, path: str) -> str:
        """Where a session goes when it is archived."""
        return posixpath.join(
            self.archive, path.removeprefix(self.sessions + "/").removeprefix(self.folder + "/")
        )

    def is_working_state(self, path: str) -> bool:
        """Whether its name says that the file is rewritten as routine."""
        # A name such as advisory-board.md is only a guess, and never about a log or a permanent note.
        is_kept = is_within(path, self.permanent) or date_of_path(path) is not None
        return matches(path, self.working_state) or (not is_kept and matches(path, _WORKING_STATE))
