"""One Markdown file. Each derived value is computed on first use and cached."""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from memory_guardian.errors import UnreadableError
from memory_guardian.memory.known_secrets import NONE_KNOWN, KnownSecrets
from memory_guardian.memory.layout import HostLines, Role, no_host_lines
from memory_guardian.memory.tree import File
from memory_guardian.text import frontmatter, markdown, markers, words
from memory_guardian.text.dates import find_date
from memory_guardian.text.decoding import STRAY_BYTE, Flaw, decode, readable, utf8
from memory_guardian.text.hidden import may_hide, visible
from memory_guardian.text.secrets import MASK, find_secrets, mask, with_repeats
from memory_guardian.text.secrets.values import Secret
from memory_guardian.text.wording import shorten, without_list_mark

_SAYS_GENERATED = re.compile(r"(?im)^\W{0,8}(?:this file is )?auto-?generated\b|<!--[^>\n]{0,60}do not edit")


@dataclass(frozen=True, eq=False)
class Note:
    path: str
    file: File
    role_by_path: Role = Role.TOPIC
    #: Credentials known from elsewhere, which are recognised in this note even without a label.
    known: KnownSecrets = NONE_KNOWN
    host_lines: HostLines = no_host_lines
    #: If forgotten lines were removed from this note: the unmodified note.
    original: "Note | None" = None

    @cached_property
    def role(self) -> Role:
        """The role implied by its path, or GENERATED if its first lines say that a program writes it."""
        if self.role_by_path is Role.TOPIC and _SAYS_GENERATED.search(self.text, 0, 200):
            return Role.GENERATED
        return self.role_by_path

    @property
    def is_long_term(self) -> bool:
        return self.role in (Role.INDEX, Role.PERMANENT, Role.TOPIC)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0]

    @cached_property
    def _decoded(self) -> tuple[str, Flaw | None]:
        try:
            return decode(self.file.data)
        except UnreadableError as error:
            return "", Flaw(error.cause, severe=True)

    @property
    def text(self) -> str:
        return self._decoded[0]

    @property
    def flaw(self) -> Flaw | None:
        return self._decoded[1]

    @property
    def why_unreadable(self) -> str:
        """The reason that the note cannot be read, or "" if it can."""
        return self.flaw.cause if self.flaw and self.flaw.severe else ""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @property
    def line_count(self) -> int:
        has_open_end = bool(self.text) and not self.text.endswith("\n")
        return self.text.count("\n") + int(has_open_end)

    @cached_property
    def plain_lines(self) -> list[str]:
        """Each line normalised to lower-case words, the form in which lines are compared."""
        return words.plain_lines(markers.without_sources(self.text))

    @cached_property
    def plain_set(self) -> frozenset[str]:
        return frozenset(self.plain_lines)

    @cached_property
    def own_set(self) -> frozenset[str]:
        """The set of normalised lines, without the lines that the host manages."""
        if not self.managed_lines:
            return self.plain_set
        return frozenset(plain for n, plain in enumerate(self.plain_lines, 1) if n not in self.managed_lines)

    @cached_property
    def terms(self) -> frozenset[str]:
        """The note's word stems, without stop words."""
        return words.terms(" ".join(self.plain_lines))

    @cached_property
    def lines_by_term(self) -> dict[str, list[int]]:
        """For each term, the indexes of the plain lines that hold it."""
        found: dict[str, list[int]] = {}
        for index, line in enumerate(self.plain_lines):
            for term in words.terms(line):
                found.setdefault(term, []).append(index)
        return found

    @cached_property
    def statement_digests(self) -> dict[markdown.Block, str]:
        """For each statement, an id that does not depend on its line number.

        It is a hash of the path, headings and text, then the number of identical statements above it.
        """
        digests, seen = {}, Counter[str]()
        for block in self.structure.statements:
            titles = (heading.title for heading in block.headings)
            text = " ".join([self.path, *titles, *self.text_of(block.line, block.end_line).split()])
            digest = hashlib.sha256(utf8(text)).hexdigest()[:20]
            digests[block] = f"{digest}-{seen[digest]}"
            seen[digest] += 1
        return digests

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the text that ignores encoding and line endings.

        The record of reviewed sessions stores it, and that format reads invalid bytes as Windows-1252.
        """
        if self.original:
            return self.original.fingerprint
        text = STRAY_BYTE.sub(lambda stray: utf8(stray[0]).decode("cp1252", "replace"), self.text)
        return hashlib.sha256(text.encode()).hexdigest()

    @cached_property
    def frontmatter_lines(self) -> int:
        """How many lines the frontmatter takes."""
        return frontmatter.extent(self.lines)

    @cached_property
    def frontmatter(self) -> frontmatter.Frontmatter:
        return frontmatter.parse(self.lines)

    @cached_property
    def structure(self) -> markdown.Structure:
        return markdown.parse(self.lines, self.frontmatter_lines)

    @property
    def title(self) -> str:
        """The title from the frontmatter or the first heading, or else the file name."""
        heading = self.structure.title
        return (
            self.frontmatter.first("title")
            or (heading and heading.title)
            or self.frontmatter.first("name")
            or self.stem
        )

    @cached_property
    def family(self) -> str:
        """The path of the note that this was split from, or else its own. Parts count as one note."""
        first = (
            self.lines[self.frontmatter_lines : self.frontmatter_lines + 1]
            if "Part of [" in self.text
            else []
        )
        link = markers.PART_OF.match("".join(first))
        if link is None:
            return self.path
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.path), unquote(link[1])))

    @cached_property
    def code_lines(self) -> frozenset[int]:
        return frozenset(
            n for block in self.structure.statements if block.kind == "code" for n in block.numbers
        )

    @cached_property
    def promoted_lines(self) -> dict[int, str]:
        """The lines that `promote` wrote, each with the date of its fact."""
        dates: dict[int, str] = {}
        if "guardian:promoted" in self.text:
            for entry in markers.entries_of_format_1(self.lines):
                day = find_date(self.lines[entry[-1] - 2][-10:]) or find_date(
                    self.text_of(entry[0], entry[0] + 1)
                )
                dates |= dict.fromkeys(entry, str(day or ""))
        if "(from " in self.text and markers.SOURCE.search(self.text):
            lead = ""  # a table or code block has its source mark on the line above
            for block in self.structure.statements:
                source = markers.SOURCE.search(self.text_of(block.line, block.end_line))
                if source:
                    lead = source[2] or str(find_date(source[1]) or "")
                elif block.kind not in ("code", "header", "row"):
                    lead = ""
                if lead:
                    dates |= dict.fromkeys(block.numbers, lead)
        return dates

    @cached_property
    def managed_lines(self) -> frozenset[int]:
        """The lines that the host writes, and later drops, by itself."""
        return frozenset(self.host_lines(self.name, self.text))

    @cached_property
    def conflicts(self) -> list[tuple[int, int]]:
        """The first and last line of each unresolved merge."""
        marked = "<<<<<<<" in self.text or ">>>>>>>" in self.text
        return list(markers.conflicts(self.lines, self.code_lines)) if marked else []

    @cached_property
    def own_secrets(self) -> list[Secret]:
        """The credentials that can be detected from this note's text alone."""
        return find_secrets(self.text)

    @cached_property
    def secrets(self) -> list[Secret]:
        """This note's credentials, including values that are labelled only in other notes."""
        return with_repeats(self.text, self.own_secrets, self.known.all)

    @property
    def unsilenced_secrets(self) -> list[Secret]:
        """This note's credentials, except those that a comment marks as false positives."""
        return [secret for line, secret in self.with_lines(self.secrets) if not self.silences("secret", line)]

    def with_lines(self, secrets: Iterable[Secret]) -> Iterator[tuple[int, Secret]]:
        """Yield each of these credentials, which must be in text order, with its starting line number."""
        line, counted = 1, 0
        for secret in secrets:
            line += self.text.count("\n", counted, secret.start)
            counted = secret.start
            yield line, secret

    @cached_property
    def masked_lines(self) -> list[str]:
        """The lines as they may be shown: every credential masked, and no hidden text.

        Masking the whole note catches keys that span lines.
        """
        if not self.secrets and not may_hide(self.text):
            return self.lines
        masked = mask(self.text, self.secrets, lambda secret: MASK + "\n" * secret.value.count("\n"))
        return visible(masked).split("\n")[: len(self.lines)]

    def masked(self, text: str) -> str:
        """Text taken from this note, with its credentials hidden even where they stand without a label."""
        return mask(text, (*self.secrets, *self.known.all))

    @cached_property
    def _silenced(self) -> dict[int, set[str]]:
        return markers.silenced(self.lines, self.structure) if "guardian" in self.text else {}

    def silences(self, rule: str, line: int | None) -> bool:
        """Whether a comment turns this rule off for this line, or for the whole note."""
        return any(self._silenced.get(number, set()) & {rule, "*"} for number in (0, line or 0))

    def plain_of(self, numbers: Iterable[int]) -> set[str]:
        """Return the normalised text of the lines with these numbers."""
        return {self.plain_lines[number - 1] for number in numbers}

    def text_of(self, line: int, end_line: int) -> str:
        """These lines, counted from 1, with both ends included."""
        return "\n".join(self.lines[line - 1 : end_line])

    def lines_of(self, heading: markdown.Heading) -> tuple[int, ...]:
        """Return the number of a heading's line, and that of its underline if it has one."""
        is_underlined = not self.lines[heading.line - 1].lstrip().startswith("#")
        return (heading.line, heading.line + 1) if is_underlined else (heading.line,)

    def excerpt(self, line: int, end_line: int = 0, width: int = 60) -> str:
        """The first words of these lines, safe to print between double quotes."""
        lines = self.masked_lines[line - 1 : min(end_line or line, line + 10)]
        return shorten(
            readable(without_list_mark(" ".join(lines)[: width * 4])).lstrip("# ").replace('"', "'"), width
        )
