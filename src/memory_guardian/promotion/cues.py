"""Look up the cue words of cues.toml in a text."""

import tomllib
from functools import cache
from pathlib import Path

from memory_guardian.text.words import plain


def cues_in(words: str) -> dict[str, str]:
    """Return the first cue of each group, such as `strong.decision`, that occurs in this plain text."""
    table, padded = _table(), words + " "
    found: dict[str, str] = {}
    at = 0
    for word in words.split():
        for cue, group, written in table.get(word[:3], ()):
            if padded.startswith(cue, at):
                found.setdefault(
                    group, word if written.endswith("*") and " " not in written else written.rstrip("*")
                )
        at += len(word) + 1
    return found


@cache
def _table() -> dict[str, list[tuple[str, str, str]]]:
    """Return the cues, keyed by the first three letters of their first word."""
    table: dict[str, list[tuple[str, str, str]]] = {}
    data = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))
    for strength, groups in data.items():
        for group, languages in groups.items():
            for written in ", ".join(languages.values()).split(", "):
                cue = plain(written) + ("" if written.endswith("*") else " ")
                table.setdefault(cue.split()[0][:3], []).append((cue, f"{strength}.{group}", written))
    return table
