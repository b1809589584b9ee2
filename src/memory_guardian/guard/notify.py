"""Hand a message to the command that the user gave with --notify."""

import os
import subprocess
from contextlib import suppress

_SECONDS = 30


def notify(command: str, message: str) -> str:
    """Run the command with the message on stdin, and return why it failed, or the empty string.

    The message never goes into the command line.
    """
    # Drop the variables that git sets for a hook, or any git in the command would act on this commit.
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
