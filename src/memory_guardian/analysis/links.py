"""Resolve references: which notes each one points to, which are dead, and which notes are reachable."""

import fnmatch
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

from memory_guardian.analysis import references
from memory_guardian.analysis.loss import successor
from memory_guardian.analysis.references import Kind, Reference
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note
from memory_guardian.text.markdown import LIST_ITEM
from memory_guardian.text.paths import folders_above, inner_path, is_markdown, is_within
from memory_guardian.text.words import UNSPACED_CHAR, plain, plain_lines

_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,5}(?::\d+)?$")
_NEEDS_NO_REFERENCE = re.compile(r"(?i)(?:^|/)readme\.md$|(?:^|[/_.-])templates?[/_.-]")
_WRITTEN_PATH = re.compile(r"(?<![\w.-])\.?\w[\w.-]{0,80}+(?:/[\w.-]{1,80}+){1,8}(?<=\.md)")
_SAYS_SEE = r"(?i)\b(?:see|read|details?(?: in)?):?\s[*_`]{0,3}$"
_POINTS_AT = _SAYS_SEE + r"|(?:→|->)\s[*_`]{0,3}$"


def _fold(path: str) -> str:
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()


def _stem(path: str) -> str:
    return _fold(path.rpartition("/")[2]).removesuffix(".md")


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key, path in pairs:
        groups.setdefault(key, []).append(path)
    return groups


class Links:
    """Look-up tables over one state of memory, each built on first use. Get it with `memory.view(Links)`."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.paths = {_fold(path): path for path in memory.tree.files}
        self.by_stem = _grouped((_stem(path), path) for path in memory.tree.files if is_markdown(path))
        self._edges: dict[str, list[tuple[Reference, Collection[str]]]] = {}

    @cached_property
    def _by_slug(self) -> dict[str, list[str]]:
        stems = "\n".join(note.stem.replace("\n", " ") for note in self.memory.notes.values())
        return _grouped(zip(plain_lines(stems), self.memory.notes, strict=False))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(
            (plain(name), path) for path, note in self.memory.notes.items() for name in names_of(note)
        )

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return _grouped((_fold(folder), path) for path in self.memory.notes for folder in folders_above(path))

    @cached_property
    def _names_come_last(self) -> bool:
        """Whether the index is written as "- Topic: note.md"."""
        index = self.memory.notes.get(self.memory.layout.index)
        return index is not None and any(
            targets and references.closes_entry(index, reference) for reference, targets in self.edges(index)
        )

    @cached_property
    def _outside_by_stem(self) -> dict[str, list[str]]:
        return _grouped((_stem(path), path) for path in self.memory.tree.outside())

    def targets(self, note: Note, reference: Reference) -> Collection[str]:
        """The notes that a reference names."""
        target = _clean(reference)
        if reference.kind is Kind.WIKILINK:
            return self._by_wikilink(note, target) if self.memory.layout.is_wikilink(target) else ()
        if "*" in target:
            return self._by_glob(note, target)
        for path in map(_fold, self._readings(note, target, reference.kind)):
            if found := self.paths.get(path) or self.paths.get(path + ".md"):
                return (found,)
            is_folder = not is_markdown(path) and path in self._by_folder
            if is_folder and (reference.kind is Kind.LINK or self._points_at_folder(note, reference)):
                # A reference to the whole memory folder ("My notes are in memory/") reaches no note.
                return () if path == _fold(self.memory.layout.folder) else self._by_folder[path]
        is_exact = reference.kind in (Kind.LINK, Kind.MEM) and not target.startswith(("/", "~"))
        # A vault finds a note by its name, wherever it lies.
        is_exact = is_exact and not (self.memory.layout.is_vault and "/" not in target)
        if is_exact and reference.line not in note.promoted_lines:
            return ()
        return self._by_ending(target) or self._after_unspaced_text(target)

    def edges(self, note: Note) -> list[tuple[Reference, Collection[str]]]:
        """Each reference that a note makes, with the notes that it names."""
        if note.path not in self._edges:
            found = (*references.links(note), *references.mentions(note))
            self._edges[note.path] = [(reference, self.targets(note, reference)) for reference in found]
        return self._edges[note.path]

    def dead(self, note: Note) -> Iterator[Reference]:
        """Return the references that are clearly meant to point to a note but do not resolve.

        Bare paths in a log are not checked, since they describe the past.
        """
        found = list(references.links(note))
        if note.is_long_term and self._may_mention_a_note(note):
            found += references.paths(note)
        dead: dict[tuple[int, str], Reference] = {}
        for reference in sorted(found, key=lambda reference: reference.line):
            if self._is_firm(note, reference) and not self._leads_somewhere(note, reference):
                dead.setdefault((reference.line, _stem(_clean(reference))), reference)
        return iter(dead.values())

    def is_entry(self, note: Note, reference: Reference) -> bool:
        """Return whether a reference is formatted as an index entry.

        It must come first in its line, or last if the index is written as "- Topic: note.md".
        """
        if references.opens_entry(note, reference):
            return True
        return note.role is Role.INDEX and references.closes_entry(note, reference) and self._names_come_last

    def readings_of(self, note: Note, reference: Reference) -> list[str]:
        """The paths that a reference could mean."""
        target = _clean(reference)
        return list(self._readings(note, target if is_markdown(target) else f"{target}.md"))

    def likely_places(self, reference: Reference) -> list[str]:
        """Return where a missing note may be now: files with the same name in other folders."""
        stem = _stem(_clean(reference))
        if stem in ("readme", "index", "skill", "memory"):
            return []
        return (
            self.by_stem.get(stem) or self._by_slug.get(plain(stem)) or self._outside_by_stem.get(stem) or []
        )

    def listed(self, skip: Collection[int] = ()) -> set[str]:
        """Return the paths that the main file refers to directly, ignoring the line numbers in `skip`."""
        main = self.memory.notes.get(self.memory.layout.main)
        edges = self.edges(main) if main else []
        return {path for reference, targets in edges if reference.line not in skip for path in targets}

    def reachable(self, skip: Collection[int] = (), wanted: Collection[str] = ()) -> set[str]:
        """Return the paths that the agent can reach by following references from the files it is given.

        The main file's line numbers in `skip` are ignored. If `wanted` is given, the search stops once all of
        it is found.
        """
        starts = (path for path in self.memory.layout.single_files if path in self.memory.documents)
        return self._reached_from(starts, skip, wanted)

    def _reached_from(
        self, starts: Iterable[str], skip: Collection[int] = (), wanted: Collection[str] = ()
    ) -> set[str]:
        documents, main = self.memory.documents, self.memory.layout.main
        queue = list(starts)
        found = set(queue)
        while queue and not (wanted and found.issuperset(wanted)):
            note = documents[queue.pop()]
            for reference, targets in self.edges(note):
                if not (note.path == main and reference.line in skip):
                    new = [path for path in targets if path not in found and path in documents]
                    found.update(new)
                    queue += new
        return found

    @cached_property
    def unreachable(self) -> dict[str, str | None]:
        """Each long-term note that cannot be reached, with a note that refers to it if there is one."""
        wanted = [note for note in self.memory.long_term if not _NEEDS_NO_REFERENCE.search(note.path)]
        reached = self.reachable(wanted={note.path for note in wanted}) if wanted else set()
        reached |= self._reached_from(self._named_by_neighbours({note.path for note in wanted} - reached))
        result: dict[str, str | None] = {note.path: None for note in wanted if note.path not in reached}
        waiting = set(result)
        for note in sorted(self.memory.notes.values(), key=lambda note: not note.is_long_term):
            if not waiting:
                break
            # There are many logs, so parse one only if it might name a note that has no referrer yet.
            if note.is_long_term or len(waiting) >= 50 or "[[" in note.text or _may_name(note, waiting):
                edges = (targets for _, targets in self.edges(note) if len(targets) == 1 or note.is_long_term)
                named = waiting.intersection(path for targets in edges for path in targets) - {note.path}
                result.update(dict.fromkeys(named, note.path))
                waiting -= named
        return result

    def _named_by_neighbours(self, paths: Collection[str]) -> list[str]:
        """Return the given paths that are mentioned in a file next to memory, such as a root GOALS.md."""
        files = self.memory.tree.neighbours() if paths else {}
        named = {
            path for name, file in files.items() for path in _WRITTEN_PATH.findall(Note(name, file).text)
        }
        return [path for path in paths if "/" in path and path in named]

    def _points_at_folder(self, note: Note, reference: Reference) -> bool:
        """Return whether naming a folder counts as a reference to the notes in it.

        It counts only in a file that the host loads, and only in a list item, a table row or backticks.
        """
        layout, line = self.memory.layout, note.lines[reference.line - 1]
        is_set_out = LIST_ITEM.match(line) or line.startswith("|") or f"`{reference.target}" in line
        return "/" in reference.target and note.family in layout.single_files and bool(is_set_out)

    def _readings(self, note: Note, target: str, kind: Kind = Kind.PATH) -> Iterator[str]:
        """Yield the target resolved against the note's folder, the root and the memory folder.

        Agents use all three. A relative Markdown link is resolved against the first two only.
        """
        loose = (self.memory.layout.folder,) if kind is not Kind.LINK or target.startswith("/") else ()
        for base in dict.fromkeys((note.path.rpartition("/")[0], "", *loose)):
            yield posixpath.normpath(f"./{base}/{target}")

    def _by_ending(self, target: str) -> list[str]:
        """Notes whose path ends with the target, or with which an absolute target ends."""
        wanted = "/" + _fold(target).removesuffix(".md").lstrip("./~")
        is_absolute = target.startswith(("/", "~"))
        named = (("/" + _fold(path)[:-3], path) for path in self.by_stem.get(_stem(target), ()))
        return [path for own, path in named if own.endswith(wanted) or (is_absolute and wanted.endswith(own))]

    def _after_unspaced_text(self, target: str) -> list[str]:
        """Resolve a file name that follows Chinese or Japanese text with no space before it."""
        if target.isascii():
            return []
        end = _fold(target[-60:]).removesuffix(".md")
        tails = (end[match.end() :] for match in UNSPACED_CHAR.finditer(end))
        return next((self._by_ending(tail) for tail in tails if tail.rpartition("/")[2] in self.by_stem), [])

    def _by_wikilink(self, note: Note, target: str) -> Collection[str]:
        beside = self.paths.get(_fold(next(self._readings(note, target))).removesuffix(".md") + ".md")
        slug = plain(target.removesuffix(".md"))
        last = plain(_stem(target))
        return (
            ([beside] if beside else self._by_ending(target))
            or self._by_slug.get(slug)
            or self._by_name.get(slug)
            or self._by_slug.get(last)
            or ()
        )

    def _by_glob(self, note: Note, target: str) -> list[str]:
        found: list[str] = []
        if "/" not in target:  # a pattern for names, wherever they lie
            name = _fold(target).removesuffix(".md")
            stems = fnmatch.filter(self.by_stem, name) if sum(map(str.isalnum, name)) > 1 else []
            return [path for stem in stems for path in self.by_stem[stem]]
        for pattern in map(_fold, self._readings(note, target)):
            folder = posixpath.dirname(pattern.partition("*")[0])
            names_nothing = not pattern.removeprefix(folder).removesuffix(".md").strip("/*")
            if names_nothing and folder == self.memory.layout.folder and note.role is not Role.INDEX:
                continue
            for path in self._by_folder.get(folder, ()) if folder else self.memory.notes:
                own = _fold(path)
                in_depth = "**" in pattern or own.count("/") == pattern.count("/")
                if in_depth and any(
                    fnmatch.fnmatchcase(name, pattern.replace("**/", "*")) for name in (own, own[:-3])
                ):
                    found.append(path)
        return found

    def _may_mention_a_note(self, note: Note) -> bool:
        """Return whether the note might mention a note's path. This fast check skips most notes."""
        folders = (
            place.rpartition("/")[2] + "/" for place in (*self.memory.layout.places, "permanent") if place
        )
        return note.role is Role.INDEX or (
            ".md" in note.text and any(s in note.text for s in ("@", *folders))
        )

    def _is_firm(self, note: Note, reference: Reference) -> bool:
        if not reference.in_prose or reference.kind is Kind.NAME:
            return False
        target, layout = _clean(reference), self.memory.layout
        if not target or reference.is_placeholder:
            return False
        if reference.line in note.promoted_lines or reference.line in note.managed_lines:
            return False
        if target.startswith(("/", "~")) or (_EXTENSION.search(target) and not is_markdown(target)):
            return False
        if reference.kind is Kind.WIKILINK:
            is_name = reference.target[0] not in " :-\"'" and any(map(str.isalpha, target))
            return layout.is_wikilink(target) and is_name and (note.is_long_term or layout.is_vault)
        if reference.kind is Kind.MEM:
            return layout.is_mem_reference(target)
        if reference.kind is Kind.LINK:
            return is_markdown(target) or (note.role is Role.INDEX and "/" not in target and len(target) > 1)
        return reference.kind is Kind.IMPORT or self._is_firm_path(note, reference, target)

    def _is_firm_path(self, note: Note, reference: Reference, target: str) -> bool:
        """Return whether a bare path must resolve: it points into memory and is formatted as a reference."""
        layout = self.memory.layout
        is_entry = self.is_entry(note, reference)
        lead = note.lines[reference.line - 1].partition(reference.target)[0][-30:]
        if "/" not in target:
            is_pointer = is_entry or bool(re.search(_SAYS_SEE, lead))
            return note.role is Role.INDEX and is_pointer and not target[:-3].isupper()
        in_memory = any(is_within(target, place) for place in (*layout.places, "permanent") if place)
        folders = (_fold(posixpath.dirname(path)) for path in self._readings(note, target))
        if not in_memory and not (
            note.role is Role.INDEX and any(folder in self._by_folder for folder in folders)
        ):
            return False
        return is_entry or lead.endswith(("`", "*", "_")) or bool(re.search(_POINTS_AT, lead))

    def _leads_somewhere(self, note: Note, reference: Reference) -> bool:
        target = _clean(reference)
        if self.targets(note, reference):
            return True
        readings = list(self._readings(note, target, reference.kind))
        endings = ("",) if is_markdown(target) else ("", ".md")
        if any(self.memory.tree.exists(path + ending) for path in readings for ending in endings):
            return True
        by_name = reference.kind is Kind.WIKILINK or (reference.kind is Kind.PATH and "/" not in target)
        return by_name and _stem(target) in self._outside_by_stem


def indexed_folders(memory: Memory) -> set[str]:
    """Return the index's own folder, the folders that it links into, and those of permanent notes."""
    if not memory.layout.index:
        return set()
    unreachable = memory.view(Links).unreachable
    covered = (
        n.path
        for n in memory.long_term
        if n.role is Role.PERMANENT or (n.path not in unreachable and not _NEEDS_NO_REFERENCE.search(n.path))
    )
    return {posixpath.dirname(path) for path in (memory.layout.index, *covered)}


def new_place(memory: Memory, note: Note, reference: Reference, *, ask_git: bool = True) -> str | None:
    """Return a dead reference's new target, found by a unique name, a git rename or the old text, or None."""
    links = memory.view(Links)
    if len(places := links.likely_places(reference)) == 1 and (
        places[0] in memory.notes or "/" in reference.target
    ):
        return places[0]
    departures = map(memory.tree.history.departure, links.readings_of(note, reference) if ask_git else ())
    renamed = (gone.now_at for gone in departures if gone and gone.now_at)
    place = next((path for path in renamed if path in memory.tree.files or memory.tree.exists(path)), None)
    if place or not ask_git or note.role is not Role.INDEX:
        return place
    paths = filter(inner_path, links.readings_of(note, reference))
    olds = (Note(path, file) for path in paths if (file := memory.tree.history.last_version(path)))
    heirs = (successor(old, (other for other in memory.notes.values() if other is not note)) for old in olds)
    return next((heir.path for heir in heirs if heir), None)


def names_of(note: Note) -> set[str]:
    """What a wikilink may call this note, apart from its file name."""
    fields = note.frontmatter.fields
    names = {
        name
        for key in ("name", "title", "permalink", "alias", "aliases", "slug")
        for name in fields.get(key, ())
    }
    names |= {name.rpartition("/")[2] for name in fields.get("permalink", ())}
    body = note.lines[note.frontmatter_lines : note.frontmatter_lines + 5]
    return (names | {line[2:] for line in body if line.startswith("# ")}) - {""}


def _may_name(note: Note, paths: Iterable[str]) -> bool:
    text = _fold(note.text)
    is_escaped = "%" in text and ".md)" in text
    return is_escaped or any(_stem(path) in text for path in paths)


def _clean(reference: Reference) -> str:
    target = reference.target.partition("#")[0].strip().replace("\\", "/")
    if reference.kind is Kind.LINK and ("%" in target or "?" in target or ":" in target):
        return re.sub(
            r"(?i)(?<=\.md):\d{1,6}(?:-\d{1,6})?$",
            "",
            unquote(target.partition("?")[0], errors="surrogateescape"),
        )
    return target
