"""Questions. They go to stderr, and their answers may be typed or piped in."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from memory_guardian.errors import GuardianError
from memory_guardian.render import terminal
from memory_guardian.text.decoding import decode

_TRIES = 3


def is_interactive() -> bool:
    """Return whether a person is there to answer."""
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def has_screen() -> bool:
    """Return whether a full-screen program can run here."""
    return is_interactive() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def ask(question: str) -> str:
    """Ask a question and return one line of answer. End of input is an error, never a yes."""
    terminal.write(f"{question} ", sys.stderr)
    try:
        answer = sys.stdin.readline() if sys.stdin else ""
    except KeyboardInterrupt:
        terminal.show(["", "Interrupted, so no note was changed."], err=True)
        raise
    if not answer or not sys.stdin.isatty():
        terminal.write("\n", sys.stderr)
    if not answer:
        raise GuardianError(
            "The input ended before an answer, so nothing was written.",
            "Pass --yes to go ahead without asking.",
        )
    return answer.strip()


def confirm(question: str, *, default: bool = False) -> bool:
    """Ask a yes-or-no question, and return whether the answer is yes."""
    answer = ask(f"{question} {'[Y/n]' if default else '[y/N]'}").lower()
    return answer in ("y", "yes") if answer else default


def require_consent(question: str) -> None:
    """Ask, and end the command unless the answer is yes."""
    if not confirm(question):
        raise GuardianError("Declined. Nothing was written.")


def choose(question: str, choices: Mapping[str, str], default: str) -> str:
    """Ask a multiple-choice question, and return the chosen value.

    `choices` maps each key to its value. The user may type the key, the value, or the start of the value.
    """
    for _ in range(_TRIES):
        answer = ask(question).lower()
        meant = {meaning for meaning in choices.values() if meaning.startswith(answer)}
        if not answer or answer in choices:
            return choices.get(answer, default)
        if len(meant) == 1:
            return meant.pop()
        terminal.show(
            [f"Please answer {', '.join(choices)}, or press Enter{default and f' for {default}'}."], err=True
        )
    return default


def numbers_in(answer: str, most: int) -> list[int]:
    """Return the numbers in an answer such as "2 5-7", or none at all if one is not from 1 to `most`."""
    spans = [
        (int(first), int(last or first)) for first, last in re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", answer)
    ]
    is_valid = all(1 <= first <= last <= most for first, last in spans)
    return [number for first, last in spans for number in range(first, last + 1)] if is_valid else []


def edit(text: str) -> str:
    """Let the user edit the text, in their editor or else at a prompt. An empty answer changes nothing."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor or not is_interactive():
        terminal.show(text.split("\n"), err=True)
        typed = ask("New text (Enter leaves it):")
        return (
            text
            if not typed
            else f"- {typed}"
            if text.startswith("- ") and not typed.startswith("- ")
            else typed
        )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "fact.md")
        file.write_text(text + "\n", encoding="utf-8")
        saved = subprocess.run(f'{editor} "{file}"', shell=True, check=False).returncode == 0
        if not saved:
            terminal.show([f"{editor} failed, so the text is as it was."], err=True)
        return (saved and decode(file.read_bytes())[0].strip("\n")) or text
