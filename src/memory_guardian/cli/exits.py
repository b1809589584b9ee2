"""The one place where failures become exit codes."""

import gc
import io
import os
import sys
from collections.abc import Callable

from memory_guardian.errors import GuardianError, LossyPlanError
from memory_guardian.render.terminal import Styled, show

FINE, FINDINGS, COULD_NOT_RUN, BUG, INTERRUPTED = 0, 1, 2, 3, 130


def run(command: Callable[[], int]) -> int:
    """Run the command and return its exit code. An exception becomes a message and the matching code."""
    # A run builds many small objects and few cycles, so frequent collections would only cost time.
    gc.set_threshold(500_000, 50, 100)
    for stream in (sys.stdout, sys.stderr, sys.stdin):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would use its legacy code page for a pipe, where agents and scripts expect UTF-8.
            keeps_encoding = sys.platform != "win32" or stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="backslashreplace")
    try:
        return command()
    except LossyPlanError as error:
        return _fail(BUG, error.cause, error.hint)
    except GuardianError as error:
        return _fail(COULD_NOT_RUN, error.cause, error.hint)
    except KeyboardInterrupt:
        return _fail(INTERRUPTED, "Interrupted.")
    except MemoryError:
        return _fail(
            COULD_NOT_RUN,
            "There is not enough memory.",
            "List large files under paths.exclude in .guardian.yaml.",
        )
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        return _fail(COULD_NOT_RUN, f"{error.strerror or error}{place}.", "Fix that, then retry.")
    except Exception as error:
        if os.environ.get("GUARDIAN_DEBUG"):
            raise
        return _fail(
            BUG,
            f"This is a bug: {type(error).__name__}.",
            "Please report it, with the output of GUARDIAN_DEBUG=1.",
        )
    finally:
        gc.freeze()  # skip the garbage collection at exit, which would only cost time


def _fail(code: int, cause: str, hint: str = "") -> int:
    first, *rest = cause.split("\n")
    show([[Styled("guardian: ", "red"), first], *rest, *filter(None, [hint])], err=True)
    return code
