"""The failures that a user can do something about."""

import sys
from importlib.util import find_spec

from memory_guardian import shell


class GuardianError(Exception):
    """Guardian could not run. `cause` says why and `hint` says what to do next."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(f"{cause} {hint}".strip())
        self.cause = cause
        self.hint = hint


class NoMemoryError(GuardianError):
    """No agent memory was found."""


class BusyError(GuardianError):
    """Someone else is writing just now, so the same command may work in a moment."""


class GitError(GuardianError):
    """Git is missing, or refused a command."""


class UnreadableError(GuardianError):
    """One file's bytes cannot be had."""


class UnprotectedMoveError(GuardianError):
    """Text would move to where git does not protect it as it does now."""


class LossyPlanError(GuardianError):
    """A plan would lose text that it did not declare. That is a bug, and nothing is written."""


def missing_extra(what: str, extra: str, *packages: str) -> GuardianError:
    """The error for a feature whose packages are not installed, with the command that suits this install."""
    if "pipx" in sys.prefix:
        command = ["pipx", "inject", "memory-guardian", *packages]
    elif find_spec("pip") is None:  # as in a tool that uv has installed
        command = ["uv", "pip", "install", "--python", sys.executable, *packages]
    else:
        command = [sys.executable, "-m", "pip", "install", *packages]
    return GuardianError(f"{what} needs the extra memory-guardian[{extra}].", f"Run: {shell.join(*command)}")
