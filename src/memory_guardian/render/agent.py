"""Messages for the agent. Each says what happened, then how to repair it, and only then how to override."""

from collections.abc import Sequence

from memory_guardian.memory.findings import Finding
from memory_guardian.render.terminal import as_text
from memory_guardian.text import wording

_MOST_FINDINGS = 5
_MOST_CHARS = 4_500  # two messages must fit into the 10,000 that a host passes on
_INSTEAD = {
    "lost-content": "To add or correct something, read the note and edit only that part. "
    "To move text, first write it to its new long-term note.",
    "secret": "Leave the value out, and note only what it is for and where it is kept.",
    "unreadable": "Keep data of that size in a file outside memory.",
}


def damage(findings: Sequence[Finding]) -> str:
    """Return the message that reports damage to the agent, or "" if there are no findings."""
    if not findings:
        return ""
    closing = "Repair this now (--yes skips Guardian's question), unless your user asked for exactly this."
    if any(finding.rule == "lost-content" for finding in findings):
        closing += " If so, run the same command with --accept in place of --lost."
    return _message("Memory Guardian found damage in your memory.", findings, [closing], with_hints=True)


def reminder(command: str) -> str:
    """Return the one-line reminder that upkeep is overdue, or "" if there is no command to suggest."""
    advice = f"Memory Guardian: upkeep is overdue. When you have a moment, follow its skill: run `{command}`."
    return as_text([advice]).rstrip() if command else ""


def refusal(findings: Sequence[Finding]) -> str:
    """Return the message that tells the agent why its write was refused."""
    advice = [*dict.fromkeys(_INSTEAD[finding.rule] for finding in findings)]
    if findings[0].rule != "unreadable":
        advice.append(
            "If your user asked for exactly this, make the same write again, and it will go through."
        )
    return _message(
        "Memory Guardian stopped this write, and nothing was changed. It would cause:", findings, advice
    )


def both_kept(findings: Sequence[Finding]) -> str:
    """Return the message that tells the agent its overwrite of a log was merged with the old entries."""
    closing = (
        "So the file now has both its earlier entries and yours. Append to a log from now on. If your user "
        "asked you to remove those lines, remove them again and add nothing, and that write will go through."
    )
    return _message("Memory Guardian altered that write, which would have caused:", findings, [closing])


def _message(
    opening: str, findings: Sequence[Finding], closing: Sequence[str], *, with_hints: bool = False
) -> str:
    lines = [
        f"- {f.rule} at {wording.place(f.path, f.line)}: {f.message}" + (f". {f.hint}" if with_hints else "")
        for f in findings[:_MOST_FINDINGS]
    ]
    if rest := findings[_MOST_FINDINGS:]:
        lines.append(f"- and {len(rest):,} more, which `guardian check` lists")
    return as_text([opening, *lines, *closing]).rstrip()[:_MOST_CHARS]
