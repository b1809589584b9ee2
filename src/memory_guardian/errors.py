"""The failures that a user can do something about."""


class GuardianError(Exception):
    """Guardian could not run. `cause` says why and `hint` says what to do next."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(f"{cause} {hint}".strip())
        self.cause = cause
        self.hint = hint


class NoMemoryError(GuardianError):
    """No agent memory was found."""


class GitError(GuardianError):
    """Git is missing, or refused a command."""


class UnreadableError(GuardianError):
    """One file's bytes cannot be had."""


class LossyPlanError(GuardianError):
    """A plan would lose text that it did not declare. That is a bug, and nothing is written."""
