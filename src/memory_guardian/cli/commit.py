"""The entry point of the git hooks. It is separate from `hook.py` so that a commit does not import Typer."""

import os
from pathlib import Path

from memory_guardian import INSIDE_A_REVIEWER
from memory_guardian.analysis.caps import cut_paths
from memory_guardian.api import hooks
from memory_guardian.api.check import Verdict
from memory_guardian.cli.exits import FINDINGS, FINE
from memory_guardian.errors import GuardianError
from memory_guardian.guard.install import HookOptions
from memory_guardian.guard.notify import notify
from memory_guardian.render import terminal
from memory_guardian.render.findings import commit_lines
from memory_guardian.render.terminal import Line
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place


def run_git_hook(hook: str, roots: str, message_file: str = "") -> int:
    """Run a git hook, and return its exit code.

    Installed hooks pass these arguments, so their format must not change. `roots` is a tab-separated list of
    [LAYOUT:]DIR.
    """
    if os.environ.get(INSIDE_A_REVIEWER):
        return FINE
    place = Place(Path(), current_date(), Path.cwd())
    if hook in ("pre-commit", "pre-merge-commit"):
        return _judge(hooks.judge_commit(place, roots.split("\t")), HookOptions.from_environment())
    if hook != "commit-msg" or not message_file:
        raise GuardianError(
            f"'{hook}' is not a hook that Guardian runs this way.", "Run `guardian hook install` again."
        )
    hooks.record_allowed(place, roots.split("\t"), Path(message_file).resolve())
    return FINE


def _judge(verdict: Verdict, options: HookOptions) -> int:
    failing, lines, is_routine, is_settled = verdict.failing(), list[Line](), False, False
    if options.mend and (failing or any(cut_paths(judged.memory) for judged in verdict.memories)):
        from memory_guardian.api.unattended import mend_commit
        from memory_guardian.render.guards import mended_lines

        mended = mend_commit(verdict)
        failing, lines = list(mended.refusing), list(mended_lines(mended))
        is_routine = not (mended.done or mended.committed or mended.refusing or mended.troubles)
        is_settled = is_routine and bool(verdict.failing())
    refused = hooks.refusal_of(verdict, failing)
    if refused or not (lines or is_settled):
        lines += commit_lines(verdict, refused, verbose=False)
    terminal.show([*lines, *hooks.unseen_changes(verdict)])
    if options.notify and verdict.failing() and not is_routine:
        where = f"Memory Guardian, in {verdict.memories[0].workspace.root}:"
        terminal.show(filter(None, [notify(options.notify, terminal.as_text([where, *lines]))]), err=True)
    return FINDINGS if refused else FINE
