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
USUAL_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "GEMINI.md")


class Role(StrEnum):
    INDEX = "index"
    PERMANENT = "permanent"
    TOPIC = "topic"
    SESSION = "session"
    ARCHIVE = "archive"
    GENERATED = "generated"
    #: AGENTS.md and similar files. They refer to notes and count toward the host's caps, but are not memory.
    INSTRUCTIONS = "instructions"


#: Given a note's name and text, the numbers of the lines that the host writes and drops by itself.
HostLines = Callable[[str, str], Iterable[int]]


def no_host_lines(name: str, text: str) -> Iterable[int]:
    """Return no lines. This is the default, for a host that writes no text of its own in notes."""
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

    #: Whether this host treats the text in `[[double brackets]]`, or after `mem:`, as a note's name.
    is_wikilink: Callable[[str], bool] = lambda _: True
    is_mem_reference: Callable[[str], bool] = lambda _: False
    #: True where the host reads a fixed set of files, so that text moved to a new note would be unread.
    reads_fixed_files: bool = False
    #: True for a personal notes folder, in which every Markdown file is a note.
    is_vault: bool = False
    #: True if the layout was detected only from a MEMORY.md, which is weak evidence.
    is_marked_by_index: bool = False
    #: True where the root is the agent's own working folder, and every dated note in memory is a daily log.
    is_agents_workspace: bool = False
    session_names_matter: bool = False
    #: True if memory is at the root of a code project, whose subfolders are then not memory.
    shares_root: bool = False
    instructions: tuple[str, ...] = USUAL_INSTRUCTIONS
    #: Instruction files that are meant to be emptied or removed.
    passing_instructions: tuple[str, ...] = ()

    #: Instruction files of other hosts, which this one does not load.
    unloaded_instructions: tuple[str, ...] = ()
    #: Patterns for the notes that the host loads besides its main file.
    loaded: tuple[str, ...] = ()
    #: The folder that the owner's instructions name for long-term notes, if they name one.
    owners_folder: str = ""
    #: The prefix for paths written in notes, if the agent's working folder is not the workspace root.
    path_prefix: str = ""
    #: The caps of the files that the host loads, in load order.
    caps: tuple[Cap, ...] = ()
    total_chars: int = 0
    #: True if the host generates all of this memory and may reset its git history. Guardian then moves
    #: nothing.
    is_hosts_own: bool = False
    #: False if the host controls the folder's structure, so that `init` adds nothing to it.
    takes_layers: bool = True
    #: The fields of frontmatter without which the host rejects a note.
    required_fields: tuple[str, ...] = ()
    #: (category, note) pairs for where the host looks for new facts. The category "" covers all others. The
    #: default is the permanent folder. {day} stands for today's date.
    fact_notes: tuple[tuple[str, str], ...] = ()
    #: The notes and folders that the host skips, each with a phrase that says what the host does not do.
    unread: tuple[tuple[str, str], ...] = ()
    #: Notes outside the note folders: those that a loaded file links to, and its conflicted copies.
    loose_notes: tuple[str, ...] = ()
    #: For how many days the host keeps loading a session log.
    window_days: int = 0
    working_state: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()
    #: Patterns for files outside the archive folder that count as archived.
    archived: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    host_lines: HostLines = no_host_lines
    #: A regular expression for the start of a block that the host, and not the agent, put into a log.
    boilerplate: str = ""

    @property
    def index(self) -> str:
        """The main file if this layout requires it to list the notes, or else ""."""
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
        """The main file and the instruction files, which are read even outside the note folders."""
        return (*filter(None, [self.main]), *self.instructions)

    @cached_property
    def stray_notes(self) -> tuple[str, ...]:
        """The notes outside the note folders, other than the main file."""
        unread = (path for path, _ in self.unread if is_markdown(path))
        return tuple(path for path in (*unread, *self.loose_notes) if path not in self.single_files)

    @property
    def scope(self) -> list[str]:
        """The paths to pass to git. Git tries the last one first, so the main folder comes last."""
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
        """Return whether this file is memory: a note, or any other file in a folder used only for memory."""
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
        """Return the role to assume for a file outside memory when text is moved to it."""
        return Role.GENERATED if matches(path, self.generated) else Role.TOPIC

    @property
    def filing_folder(self) -> str:
        """Where new long-term notes go."""
        return self.owners_folder or self.permanent

    def folder_for_parts(self, path: str) -> str:
        """Return the folder for text moved out of this file: its own, or else `filing_folder`."""
        folder = posixpath.dirname(path)
        return folder if self.holds(posixpath.join(folder, "part.md")) else self.filing_folder

    def archive_path(self, path: str) -> str:
        """Where a session goes when it is archived."""
        return posixpath.join(
            self.archive, path.removeprefix(self.sessions + "/").removeprefix(self.folder + "/")
        )

    def is_working_state(self, path: str) -> bool:
        """Return whether the file's name marks it as working state, which is routinely rewritten."""
        # The built-in patterns can be wrong (advisory-board.md), so do not apply them to logs or permanent
        # notes.
        is_kept = is_within(path, self.permanent) or date_of_path(path) is not None
        return matches(path, self.working_state) or (not is_kept and matches(path, _WORKING_STATE))
