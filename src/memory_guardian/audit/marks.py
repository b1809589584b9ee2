"""Strike through words that are no longer true, and append the evidence to the line. Nothing is reworded."""

import posixpath
import re
import textwrap
from collections.abc import Iterable, MutableMapping, Sequence
from datetime import date

from memory_guardian.analysis.outline import introduces
from memory_guardian.audit.answer import spans_of
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.pieces import title_at
from memory_guardian.edits.relink import rebased
from memory_guardian.memory.cutting import with_spare_blanks
from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.memory.verdicts import Untrue, VerdictKind
from memory_guardian.text import markers, wording, words
from memory_guardian.text.markdown import Block
from memory_guardian.text.splice import raw_lines

_ARCHIVE_NOTE = "outdated.md"
_LONGEST_QUOTE = 240
#: A mark is tidied away this many days after an audit first saw it.
_TIDY_DAYS = 30
#: A strikethrough must not begin or end inside a code span, link, bold text, URL or comment.
_WHOLE = re.compile(r"`+[^`]+`+|!?\[[^\]]*\]\([^)]*\)|\[\[[^\]]*\]\]|\*\*.+?\*\*|\w+://\S+[\w/]|<[^>]*>")
_LINK = re.compile(r"\]\(|\]\[|\[\[|://|\.md\b|mem:|\[CREDENTIAL_")
#: A struck command may be true but for one argument, so it is never tidied away.
_COMMAND = re.compile(r"`[^`\s]+ [^`]+`")
_STRUCK = re.compile(r"~~.+?~~")
_LINE_START = re.compile(r"[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s+(?:\[[ xX]\] )?)?")
#: What must stay last on its line: a table's last bar, comments, and the spaces of a line break.
_LINE_END = re.compile(r"(?:\s*<!--[^>]*-->)*\s*$")


def mark(draft: Draft, verdicts: Sequence[Untrue]) -> None:
    """Apply the verdicts on one statement.

    A fully struck statement moves to the archive, unless it has a link or children.
    """
    note = draft.note(verdicts[0].path)
    block = verdicts[0].block_in(note)
    if block is None:
        return
    text = "\n".join(raw_lines(note.file.data)[block.line - 1 : block.end_line])
    spans = [span for untrue in verdicts for span in spans_of(untrue.words, text)[:1]]
    if len(spans) < len(verdicts) or note.path in draft.held:
        draft.remarks.append(f"{wording.place(note.path, block.line)} cannot be marked. Correct it by hand.")
        return
    struck = unstruck = text
    for start, end in reversed(_widened(text, spans)):
        struck = _struck(struck, start, end, is_row=block.kind == "row")
        unstruck = unstruck[:start] + unstruck[end:]
    evidence = " ".join(dict.fromkeys(_evidence(draft, untrue) for untrue in verdicts))
    lines = _with_evidence(struck.split("\n"), block, evidence)
    rest = words.plain(markers.without_sources(unstruck))
    stands_alone = block in note.structure.blocks and not introduces(note, block) and not text[:1].isdigit()
    if rest or _LINK.search(markers.without_sources(text)) or not stands_alone:
        draft.replace_lines(
            note.path, {n: [line] for n, line in zip(block.numbers, lines, strict=True)}, "marked"
        )
    else:
        _archive(draft, note, block, lines)
        draft.replace_lines(
            note.path, dict.fromkeys(with_spare_blanks(note, block.numbers), ()), "dead text out"
        )


def tidy(draft: Draft, notes: Iterable[Note], first_seen: MutableMapping[str, str]) -> None:
    """Remove the struck words from old marks, after copying each full line to the archive."""
    today = draft.start.today
    for note in (
        note for note in notes if note.role is not Role.INSTRUCTIONS and note.path not in draft.held
    ):
        for block in reversed(note.structure.statements) if "~~" in note.text else ():
            text = note.text_of(block.line, block.end_line)
            struck = "".join(_STRUCK.findall(text))
            rest = words.plain(_STRUCK.sub("", markers.OUTDATED.sub("", text)))
            must_stay = not rest or _LINK.search(struck) or _COMMAND.search(struck)
            if not struck or must_stay or not markers.OUTDATED.search(text):
                continue
            since = date.fromisoformat(first_seen.setdefault(note.statement_digests[block], str(today)))
            if (today - since).days >= _TIDY_DAYS:
                _archive(draft, note, block, text.split("\n"))
                tidied = _STRUCK.sub("…", markers.OUTDATED.sub(r" (since \2: \3)", text)).split("\n")
                lines = {n: [line] for n, line in zip(block.numbers, tidied, strict=True)}
                draft.replace_lines(note.path, lines, "old marks tidied")


def _widened(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the spans in order, widened so that none cuts markup in two. Spans that meet are joined."""
    found: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        for whole in _WHOLE.finditer(text):
            is_inside = whole[0].startswith("**") and whole.start() + 2 <= start and end <= whole.end() - 2
            if whole.start() < end and start < whole.end() and (not is_inside or "`" in whole[0]):
                start, end = min(start, whole.start()), max(end, whole.end())
        if found and start <= found[-1][1]:
            start, end = min(start, found[-1][0]), max(end, found.pop()[1])
        found.append((start, end))
    return found


def _struck(text: str, start: int, end: int, *, is_row: bool) -> str:
    """Return the text with this span struck through, separately in each line and table cell."""
    start -= len(text[:start]) - len(text[:start].rstrip("~")) == 1  # as in "~300"

    def strike(run: re.Match[str]) -> str:
        at = start + run.start()
        opening = _LINE_START.match(run[0]) if text[at - 1 : at] in ("", "\n") else None
        before, words = (opening[0], run[0][opening.end() :]) if opening else ("", run[0])
        # A third tilde would undo the strikethrough or, at the start of a line, open a code fence.
        return before + re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", re.sub(r"^~|~$", r"\\~", words), count=1)

    runs = r"(?:\\\||[^\n|])+" if is_row else r"[^\n]+"
    return text[:start] + re.sub(runs, strike, text[start:end]) + text[end:]


def _with_evidence(lines: list[str], block: Block, evidence: str) -> list[str]:
    ending = _LINE_END.search(lines[-1])
    at = ending.start() if ending else len(lines[-1])
    body, tail = lines[-1][:at], lines[-1][at:]
    if block.kind == "row" and body.endswith("|"):
        body, tail = body[:-1].rstrip(), f" |{tail}"
    return [*lines[:-1], f"{body} {evidence}{tail}"]


def _evidence(draft: Draft, untrue: Untrue) -> str:
    """Return the mark that cites the evidence. The quote cannot add a link, comment, import or table cell."""
    if untrue.source != "git":
        draft.require_same_filter(untrue.source, untrue.path)
    quote = re.sub(r"!?\[+([^\[\]]*)\]+(?:\([^()]*\))?", r"\1", wording.shorten(untrue.quote, _LONGEST_QUOTE))
    quote = re.sub(r"[<|]|(?<!\S)@", r"\\\g<0>", quote.replace("~~", "").replace("**", "").replace("`", ""))
    if draft.is_ignored(untrue.source) and not draft.is_ignored(untrue.path):
        quote = "see this note, which git ignores"
    kind = VerdictKind.DONE if untrue.kind is VerdictKind.DONE else VerdictKind.OUTDATED
    return f'({kind} {untrue.day}: "{quote}", {" ".join(untrue.source.split())})'


def _archive(draft: Draft, note: Note, block: Block, lines: Sequence[str]) -> None:
    target = posixpath.join(draft.start.layout.archive, _ARCHIVE_NOTE)
    heading = f"## From {note.path}" + (f": {title_at(note, block.headings[-1])}" if block.headings else "")
    last = [line for line in draft.note(target).lines if line.startswith("## ")][-1:]
    draft.protect_like(note.path, target)
    if not draft.file(target):
        draft.append(target, ["# Statements that are no longer true"])
    text = rebased(textwrap.dedent("\n".join(lines)).split("\n"), note.path, target, draft.start.tree.exists)
    draft.append(target, text if last == [heading] else [heading, "", *text], f"from {note.name}", gap=True)
