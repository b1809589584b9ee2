"""Hand a message to the command that the user gave with --notify."""

import os
import subprocess
from contextlib import suppress

_SECONDS = 30


def notify(command: str, message: str) -> str:
    """Why the message was not delivered, or the empty string.

    It goes on stdin, and never into the command line.
    """
    # A hook's variables would send any git in that command to the commit that is being made.
    variables = {
        name: value for name, value in os.environ.items() if name not in ("GIT_INDEX_FILE", "GIT_DIR")
    }
    with suppress(subprocess.TimeoutExpired):
        data = message.encode(errors="replace")
        code = subprocess.run(
            command, shell=True, input=data, stdout=2, env=variables, timeout=_SECONDS
        ).returncode
        return f"The --notify command ended with exit code {code}." if code else ""
    return f"The --notify command did not end within {_SECONDS} seconds."
