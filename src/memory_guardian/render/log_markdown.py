"""The log as Markdown, for a pull request's comment or a job summary.

Text from a note, a path or a commit is formatted as code, so that no @mention, link or HTML in it is active.
"""

import re
from collections.abc import Iterator, Sequence

from memory_guardian.api.log import Log
from memory_guardian.recovery.log import NoteChange
from memory_guardian.render.changes import (
    Entry,
    by_change,
    by_note,
    by_weight,
    figures,
    remark,
    short_rev,
    shortened,
    totals,
)
from memory_guardian.render.terminal import safe
from memory_guardian.text import wording

_MOST_RULES, _MOST_LINES, _MOST_NOTES = 20, 8, 10
_WIDTH = 200


def log_markdown(log: Log, *, verbose: bool) -> str:
    """Return a summary with the changes to rules first. Unless `verbose`, each part has only a few."""
    if not log.changes:
        return f"Nothing has changed in memory since {_code(log.since)}.\n"
    entries, notes = by_weight(log.changes), by_note(log.changes)
    rules = [entry for entry in entries if entry.line.rule]
    loaded = [entry for entry in entries if entry.change.loaded and not entry.line.rule]
    others = [e for e in entries if not (e.change.loaded or e.line.rule) and e.line.old and e.line.new]
    blocks = [
        f"### Memory since {_code(log.since)}",
        f"{wording.count(len(notes), 'note')} changed. Lines: {figures(totals(log.changes)) or 'none'}.",
        *_part("Standing rules", rules, None if verbose else _MOST_RULES),
        *_part("Loaded in every session", loaded, None if verbose else _MOST_LINES),
        *_part("Corrected in other notes", others, None if verbose else _MOST_LINES),
        *_notes(notes, None if verbose else _MOST_NOTES),
    ]
    return "\n\n".join(blocks) + "\n"


def _part(title: str, entries: Sequence[Entry], most: int | None) -> Iterator[str]:
    if entries:
        yield f"#### {title}"
    for change, lines in by_change(entries[:most]):
        who = f", by {_code(change.author)}" if change.author else ""
        yield f"{_code(change.path)}{' (loaded)' * change.loaded}: {short_rev(change.rev)}{who}"
        # Each row opens with a sign, so no text of a note can close the fence.
        rows = []
        for line in lines:
            old, new = map(wording.without_list_mark, shortened(line, _WIDTH))
            signed = (("-", old if old != new else ""), ("+", new), ("#", remark(line)))
            rows += [f"{sign} {safe(text)}" for sign, text in signed if text]
        yield "\n".join(["```diff", *rows, "```"])
    if rest := len(entries) - len(entries[:most]):
        yield f"And {wording.count(rest, 'more line')}, which `--verbose` shows."


def _notes(notes: Sequence[Sequence[NoteChange]], most: int | None) -> Iterator[str]:
    rows = []
    for own in sorted(notes, key=lambda own: not any(change.loaded for change in own))[:most]:
        marks = [f"from {_code(change.moved_from)}" for change in own if change.moved_from][-1:]
        marks += ["loaded"] if any(change.loaded for change in own) else []
        about = f" ({', '.join(marks)})" if marks else ""
        rows.append(f"- {_code(own[0].path)}{about}: {figures(totals(own)) or 'renamed'}")
    rest = [f"- and {len(notes) - len(rows):,} more"] if notes[len(rows) :] else []
    yield from ("#### Notes", "\n".join([*rows, *rest]))


def _code(text: str) -> str:
    """Return the text as a code span that nothing in it can close."""
    text = wording.shorten(safe(text), _WIDTH)
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"
