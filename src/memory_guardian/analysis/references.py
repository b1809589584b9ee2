"""The references that a note makes, as written. `links.py` finds where they lead."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{1,30}:|//")
_MD_END = re.compile(r"\.[mM][dD](?![A-Za-z0-9]|\.\w)")
# Matched against the reversed text before ".md", which keeps the search linear on a long line.
_PATH_BACKWARDS = re.compile(r"[\w./\\*?~<>{}$%+@:-]{1,250}")
_SPACED_LINK = re.compile(r"\]\(([^()<>\"\n]{1,200}\.[mM][dD])(?:#[^()\n]{0,100})?\)")
_MEM = re.compile(r"mem:(?<![\w/-]mem:)([A-Za-z0-9_/-]{1,200})(?![<{\w*])")
_IMPORT = re.compile(r"@(?<!\S@)([\w./~-]{1,200})")
_FOLDER = re.compile(r"(?<![\w./:-])((?:[\w.-]{1,80}+/){1,12}+)\*{0,2}(?![\w*<{])")
_WIKILINK = re.compile(r"\[\[([^\[\]\n|]{1,200})(?:\|[^\[\]\n]{0,200})?\]\]")
# Match only names of several words, since a single word is as likely to be ordinary prose.
_BARE_STEM = re.compile(r"(?<![\w./-])[^\W_]{1,60}+(?:[-_][^\W_]{1,60}+){1,12}+(?![\w/-]|\.\w)")
_SPAN = re.compile(r"[\w./*?-]{3,200}")
_ENTRY_START = re.compile(r"\s{0,20}(?:[-*+|]|\d{1,3}[.)])\s{0,8}[*_`]{0,3}")
_AFTER_A_NAME = re.compile(r"[*_`]|\s*(?:$|[:：|(（—–→]|-+[ >])")
_PLACEHOLDER = re.compile(
    r"YYYY|yyyy|MM-DD|NNN|XX|xxx|[<>{}$*]|\.\.\.|…|path/to"
    r"|(?:^|/)(?i:foo|bar|file|filename|name|slug|url|link|path|example|wiki-?links?|date|today)(?:\.md)?$"
)


class Kind(Enum):
    LINK = auto()
    WIKILINK = auto()
    MEM = auto()
    IMPORT = auto()
    #: A path that ends in .md, or a glob, in running text or in backticks.
    PATH = auto()
    #: A file name without its extension, or a folder. It counts if it resolves, and is never reported as
    #: dead.
    NAME = auto()


class Reference(NamedTuple):
    line: int
    target: str
    kind: Kind
    #: False in a fence, a comment or frontmatter, where a reference may be only an example.
    in_prose: bool = True

    @property
    def is_placeholder(self) -> bool:
        return bool(_PLACEHOLDER.search(self.target))


def links(note: Note) -> Iterator[Reference]:
    """Yield the references written with link syntax, which are expected to resolve."""
    text = note.text
    if "](" in text or "[[" in text or "]:" in text:
        for line, target, is_wiki in note.structure.links:
            if is_wiki:
                yield Reference(line, target.rstrip("\\"), Kind.WIKILINK)
            elif target.startswith("memory://"):
                yield Reference(line, target.removeprefix("memory://"), Kind.LINK)
            elif target and target[0] != "#" and not _SCHEME.match(target) and "@" not in target:
                yield Reference(line, target, Kind.LINK)
    # A space ends a CommonMark destination, but agents write such links all the same.
    for line, match in _matches(note, _SPACED_LINK):
        if " " in match[1].strip() and not _SCHEME.match(match[1]):
            before = text[max(0, match.start() - 2_000) : match.start()].rpartition("\n")[2]
            quoted = before.count("`") % 2
            yield Reference(line, match[1], Kind.LINK, _in_prose(note, line) and not quoted)
    for line, match in _matches(note, _MEM):
        yield Reference(line, match[1], Kind.MEM, _in_prose(note, line))


def mentions(note: Note) -> Iterator[Reference]:
    """Paths, stems, globs and folders that are named without link syntax."""
    for line, span in note.structure.code_spans:
        if (span[-3:].lower() == ".md" and " " in span) or (
            _SPAN.fullmatch(span) and span[-3:].lower() != ".md"
        ):
            yield Reference(line, span, Kind.NAME)
    yield from paths(note)
    for number, text in enumerate(note.lines, 1):
        if "/" in text:
            yield from (Reference(number, match[1], Kind.NAME) for match in _FOLDER.finditer(text))
        if number <= note.frontmatter_lines:
            yield from (
                Reference(number, match[1], Kind.WIKILINK, False) for match in _WIKILINK.finditer(text)
            )
    if note.family.lower().endswith("memory.md") or note.role is Role.INDEX:
        yield from (Reference(line, match[0], Kind.NAME) for line, match in _matches(note, _BARE_STEM))
    for line, match in _matches(note, _IMPORT):
        yield Reference(line, match[1].rstrip("."), Kind.NAME)


def paths(note: Note) -> Iterator[Reference]:
    """Yield the mentions that end in .md, the only mentions that can be reported as dead."""
    linked = {(line, target.partition("#")[0]) for line, target, _ in note.structure.links}
    for line, match in _matches(note, _MD_END):
        before = note.text[max(0, match.start() - 250) : match.start()]
        found = _PATH_BACKWARDS.match(before[::-1])
        if not found:
            continue
        path, lead = found[0][::-1] + match[0], before[: -len(found[0])]
        if "://" in path or lead.endswith(("](", "[[")) or (line, path) in linked:
            if not _in_prose(note, line) and "://" not in path:
                yield Reference(line, path, Kind.PATH, in_prose=False)
            continue
        after = note.text[match.end() : match.end() + 2]
        if after[:1] in ("*", "_"):  # Markdown emphasis, not a glob
            path = path.lstrip(after[0])
        path = path.rpartition(":")[2].lstrip(">")
        is_import = path.startswith("@") and not lead.endswith("`")
        in_prose = _in_prose(note, line) and not after.startswith("]")
        yield Reference(line, path.removeprefix("@"), Kind.IMPORT if is_import else Kind.PATH, in_prose)


def opens_entry(note: Note, reference: Reference) -> bool:
    """Whether the reference is the first thing in a list item or a table row, as in an index entry."""
    line = note.lines[reference.line - 1]
    start = _ENTRY_START.match(line)
    if not start:
        return False
    rest = line[start.end() : start.end() + 500]
    if reference.kind in (Kind.LINK, Kind.WIKILINK):
        return rest.startswith("[") and not re.match(r"\[[ xX]\] ", rest)
    rest = rest.removeprefix("@").removeprefix("mem:")
    # A bare name that continues as a sentence starts a fact, not an entry.
    is_set_off = "/" in reference.target or _AFTER_A_NAME.match(rest, len(reference.target))
    return rest.startswith(reference.target) and bool(is_set_off)


def closes_entry(note: Note, reference: Reference) -> bool:
    """Whether the reference is all that follows a label, as in "- Topic: note.md" or in a row's last cell."""
    before, _, after = note.lines[reference.line - 1][-500:].rpartition(reference.target)
    is_labelled = before.rstrip(" *_`").endswith((":", "：", "→", "->", "|", "—"))
    return reference.kind is Kind.PATH and is_labelled and not after.strip(" *_`|.")


def _in_prose(note: Note, line: int) -> bool:
    is_comment = note.lines[line - 1].lstrip().startswith("<!--")
    return line > note.frontmatter_lines and line not in note.code_lines and not is_comment


def _matches(note: Note, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
    line, counted = 1, 0
    for match in pattern.finditer(note.text):
        line += note.text.count("\n", counted, match.start())
        counted = match.start()
        yield line, match
