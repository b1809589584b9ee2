"""Check, protect and restore the Markdown memory of AI agents.

`check` and `status`, with the types that they return and raise, are the Python interface.
The rest is internal.
"""

__version__ = "0.3.0"
__all__ = ["CheckReport", "Finding", "GuardianError", "Severity", "StatusReport", "check", "status"]

#: The environment variable that is set for a reviewer. Under it, hooks are silent and nothing is written.
INSIDE_A_REVIEWER = "GUARDIAN_REVIEWER"

#: The most that is read from a hook's payload or from a file given to --apply.
MOST_PIPED_BYTES = 64 * 1024 * 1024

# The agent hook has milliseconds, so importing the package loads nothing, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_guardian.api.public import (
        CheckReport,
        Finding,
        GuardianError,
        Severity,
        StatusReport,
        check,
        status,
    )
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from memory_guardian.api import public

        return getattr(public, name)
