"""Check an audit's answer against its brief. Invalid entries are rejected by id, and the rest are used."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache

from memory_guardian.analysis.links import Links
from memory_guardian.analysis.outline import (
    holds_standing_rules,
    is_directive,
    is_standing_heading,
    reads_as_an_order,
)
from memory_guardian.asking.brief import Answer, id_in
from memory_guardian.audit.ledger import Entry, Ledger
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.verdicts import Untrue, VerdictKind
from memory_guardian.text import markers
from memory_guardian.text.markdown import Block

_PERMISSION = re.compile(
    r"(?i)\b(?:allow\w*|permi\w+|approv\w+|authori[sz]\w+|forbid\w*|consent|may (?:not|only)|can(?:'t|not)"
    r"|only (?:if|when|with|\w+ (?:may|can))|(?:may|can) (?:see|read|send|use|access|delete|push|spend|run)"
    r"|without asking|ask (?:\w+ )?(?:first|before)|access|admin|privileges?|rights|confidential)\b"
    r"|授权|允许|批准|权限"
)
#: Evidence counts as older than a statement only if it is older by more than this.
_SAME_TIME = timedelta(days=2)
_FEWEST_QUOTED_CHARS = 4


def take(
    memory: Memory, entries: Sequence[Entry], answer: Answer, ledger: Ledger, read_only: Collection[str] = ()
) -> list[str]:
    """Record an answer's valid verdicts in the ledger, and return why each of the others was rejected.

    `read_only` has the paths of the files that Guardian cannot write to.
    """
    rejected, found = [], list[Untrue]()
    for given in answer["wrong"]:
        fields = given if isinstance(given, dict) else {"id": given}
        try:
            untrue = _checked(memory, entries, fields)
            if any(_overlap(memory, untrue, other) for other in found):
                raise ValueError("another entry already names those words")
            found.append(_with_its_reason_to_wait(memory, untrue, read_only))
        except ValueError as cause:
            name = "an entry with no id" if fields.get("id") is None else f"[{str(fields['id'])[:20]}]"
            rejected.append(f"Rejected {name}: {cause}.")
    named = {untrue.digest for untrue in found}
    ledger.verdicts = [one for one in ledger.verdicts if one.digest not in named]
    ledger.verdicts += (untrue for untrue in found if untrue.digest not in ledger.dismissed)
    is_same = cache(lambda entry: _is_unchanged(memory, entry))
    ledger.judged += (entry.digest for entry in entries if entry.digest and is_same(entry))
    return rejected


def spans_of(words: str, text: str) -> list[tuple[int, int]]:
    """Return each span of the text that has exactly these words, ignoring line wrapping."""
    parts = words.split()
    start, end = (r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])")
    pattern = r"\s+".join(map(re.escape, parts))
    pattern = (
        (start if words.strip()[:1].isalnum() else "")
        + pattern
        + (end if words.strip()[-1:].isalnum() else "")
    )
    return [match.span() for match in re.finditer(pattern, text)] if parts else []


def _checked(memory: Memory, entries: Sequence[Entry], fields: Mapping[str, object]) -> Untrue:
    """Return the verdict in one entry of an answer, or raise `ValueError` with why it is invalid."""
    number, other = (id_in(fields.get(key), len(entries)) for key in ("id", "evidence"))
    if number is None or not entries[number - 1].digest:
        raise ValueError("no statement has that id")
    if other is None or other == number:
        raise ValueError("its evidence is not the id of another item")
    if (kind := str(fields.get("verdict")).lower()) not in list(VerdictKind):
        raise ValueError(f"its verdict is none of {', '.join(VerdictKind)}")
    statement, evidence = entries[number - 1], entries[other - 1]
    words, quote = (" ".join(str(fields.get(key) or "").split()) for key in ("words", "quote"))
    if not _is_unchanged(memory, statement):
        raise ValueError(f"{statement.source} has changed since the brief")
    unstruck = re.sub(r"(?s)~~.*?~~", "\0", markers.OUTDATED.sub("", statement.text))
    if not any(map(str.isalnum, words)) or not spans_of(words, unstruck):
        raise ValueError("its words are not in that statement")
    if len(quote.encode(errors="replace")) < _FEWEST_QUOTED_CHARS or not spans_of(quote, evidence.text):
        raise ValueError(f"its quote is not in [{other}]")
    source = memory.documents.get(evidence.source)
    if evidence.source != "git" and not (
        source and spans_of(quote.removesuffix("..."), "\n".join(source.masked_lines))
    ):
        raise ValueError(f"{evidence.source} has changed since the brief")
    day = evidence.day or str(memory.today)
    return Untrue(statement.source, statement.digest, VerdictKind(kind), words, quote, evidence.source, day)


def _overlap(memory: Memory, one: Untrue, other: Untrue) -> bool:
    """Whether two verdicts name some of the same words of one statement."""
    note = memory.documents[one.path]
    block = one.block_in(note) if one.digest == other.digest else None
    text = note.text_of(block.line, block.end_line) if block else ""
    return any(a < d and c < b for a, b in spans_of(one.words, text) for c, d in spans_of(other.words, text))


def _is_unchanged(memory: Memory, statement: Entry) -> bool:
    note = memory.documents.get(statement.source)
    return note is not None and note.fingerprint == statement.fingerprint


def _with_its_reason_to_wait(memory: Memory, untrue: Untrue, read_only: Collection[str]) -> Untrue:
    """Return the verdict with the reason why it cannot be marked, or why a person must confirm it."""
    note = memory.documents[untrue.path]
    block = untrue.block_in(note)
    assert block
    if note.path in read_only:
        return replace(untrue, waits_because="it is in a file outside this memory", is_markable=False)
    if block.kind == "code":
        return replace(untrue, waits_because="it is in a code block", is_markable=False)
    if not spans_of(untrue.words, note.text_of(block.line, block.end_line)):
        return replace(untrue, waits_because="its words include a credential", is_markable=False)
    return replace(untrue, waits_because=_why_it_waits(memory, untrue, block))


def _why_it_waits(memory: Memory, untrue: Untrue, block: Block) -> str:
    """Return why a person must confirm the verdict, or the empty string."""
    note = memory.documents[untrue.path]
    # An open task is worded as an order too, but finishing it changes no rule.
    is_rule = is_directive if untrue.kind is VerdictKind.DONE else reads_as_an_order
    text, around = note.text_of(block.line, block.end_line), note.structure.blocks
    outer = next((one for one in around if block.line in one.numbers), block)
    linked = (path for r, own in memory.view(Links).edges(note) if r.line in block.numbers for path in own)
    if untrue.kind is VerdictKind.CONFLICT:
        return "it is a conflict"
    if note.role is Role.INSTRUCTIONS:
        return "it is in a file that you write"
    if (
        any(map(is_rule, (text, note.lines[outer.line - 1])))
        or any(is_standing_heading(heading.title) for heading in block.headings if heading.level > 1)
        or any(map(holds_standing_rules, filter(None, (note, *map(memory.notes.get, linked)))))
    ):
        return "it is a standing rule"
    if _PERMISSION.search(text):
        return "it is a permission"
    if spans_of(untrue.words, text)[1:]:
        return "those words occur twice in it"
    return "it was written after its evidence" if _is_newer_than_its_evidence(memory, untrue, block) else ""


def _is_newer_than_its_evidence(memory: Memory, untrue: Untrue, block: Block) -> bool:
    """Whether git shows that the statement was committed after the evidence was dated and last changed."""
    history = memory.tree.history
    changed = history.authored().get(untrue.source)
    written = history.committed_on(untrue.path, block.line, block.end_line) if changed else None
    return bool(
        changed and written and written - max(changed.date(), date.fromisoformat(untrue.day)) > _SAME_TIME
    )
