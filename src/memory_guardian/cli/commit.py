"""What the installed git hooks call. It is apart from `hook.py` so that a commit does not import Typer."""

from pathlib import Path

from memory_guardian.api import hooks
from memory_guardian.cli.exits import FINDINGS, FINE
from memory_guardian.errors import GuardianError
from memory_guardian.render import terminal
from memory_guardian.render.findings import commit_lines
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place


def run_git_hook(hook: str, roots: str, message_file: str = "") -> int:
    """The exit code for git. The arguments are a stored format: `roots` is [LAYOUT:]DIR, parted by tabs."""
    place = Place(Path(), current_date(), Path.cwd())
    if hook in ("pre-commit", "pre-merge-commit"):
        verdict = hooks.judge_commit(place, roots.split("\t"))
        refused = hooks.refusal_of(verdict)
        terminal.show([*commit_lines(verdict, refused, verbose=False), *hooks.unseen_changes(verdict)])
        return FINDINGS if refused else FINE
    if hook != "commit-msg" or not message_file:
        raise GuardianError(
            f"'{hook}' is not a hook that Guardian runs this way.", "Run `guardian hook install` again."
        )
    hooks.record_allowed(place, roots.split("\t"), Path(message_file).resolve())
    return FINE
